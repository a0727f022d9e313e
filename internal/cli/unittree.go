package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/kply/kply"
)

// unitTree draws each unit below the one that renders it.
func unitTree(units []*kply.Unit) string {
	children := map[string][]*kply.Unit{}
	isShown := map[string]bool{}
	for _, u := range units {
		parent := u.Parent
		if !isShown[parent] {
			parent = ""
		}
		children[parent] = append(children[parent], u)
		isShown[u.String()] = true
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, root := range children[""] {
		drawBranches(root, func(drawing string, u *kply.Unit) []*kply.Unit {
			fmt.Fprintf(table, "%s%s\t%s\n", drawing, onOneLine(u.String()), unitState(u))
			return children[u.String()]
		})
	}
	_ = table.Flush() // A Builder takes every write.
	return text.String()
}

func unitState(u *kply.Unit) string {
	if u.State == kply.UnitRendered {
		return counted(u.Objects, "object")
	}
	message, _, _ := strings.Cut(u.Errors[0].Message, "\n")
	return string(u.State) + ": " + onOneLine(message)
}
