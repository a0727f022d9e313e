package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/kply/kply"
)

// unitGraph draws units as a Mermaid flowchart. A solid arrow leads from a unit to one that
// it defines, and a dotted one from a unit to one that it waits for.
func unitGraph(units []*kply.Unit) string {
	var nodes, edges strings.Builder
	ids := map[string]string{}
	declare := func(name, state string) string {
		ids[name] = fmt.Sprintf("u%d", len(ids))
		label := mermaidText(name)
		if state != "" {
			label += "<br>" + state
		}
		fmt.Fprintf(&nodes, "  %s[\"%s\"]\n", ids[name], label)
		return ids[name]
	}
	for _, u := range units {
		if u.State == kply.UnitRendered {
			declare(u.String(), "")
		} else {
			declare(u.String(), string(u.State))
		}
	}
	idOf := func(name string) string {
		if id, known := ids[name]; known {
			return id
		}
		return declare(name, "not shown")
	}

	for _, u := range units {
		if u.Parent != "" {
			fmt.Fprintf(&edges, "  %s --> %s\n", idOf(u.Parent), ids[u.String()])
		}
		for _, other := range u.WaitsFor {
			fmt.Fprintf(&edges, "  %s -.->|waits for| %s\n", ids[u.String()], idOf(other))
		}
	}
	return "flowchart LR\n" + nodes.String() + edges.String()
}

// mermaidText writes as entity codes all that could end a label, or be taken for markup.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/-._ ", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
