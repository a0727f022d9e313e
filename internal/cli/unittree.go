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
	for _, u := range units {
		children[u.Parent] = append(children[u.Parent], u)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var draw func(u *kply.Unit, branch, trunk string)
	draw = func(u *kply.Unit, branch, trunk string) {
		fmt.Fprintf(table, "%s%s\t%s\n", branch, onOneLine(u.String()), unitState(u))
		below := children[u.String()]
		for i, child := range below {
			if i < len(below)-1 {
				draw(child, trunk+"├── ", trunk+"│   ")
			} else {
				draw(child, trunk+"└── ", trunk+"    ")
			}
		}
	}
	for _, root := range children[""] {
		draw(root, "", "")
	}
	_ = table.Flush() // A Builder takes every write.
	return text.String()
}

func unitState(u *kply.Unit) string {
	switch {
	case u.State != kply.UnitRendered:
		message, _, _ := strings.Cut(u.Errors[0].Message, "\n")
		return string(u.State) + ": " + onOneLine(message)
	case u.Objects == 1:
		return "1 object"
	}
	return fmt.Sprintf("%d objects", u.Objects)
}
