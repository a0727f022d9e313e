package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// Units is those of a cluster, each after its parent.
type Units []Unit

// Unit is what is drawn of one.
type Unit struct {
	// Name, Parent and WaitsFor are KIND/NAMESPACE/NAME.
	Name, Parent string
	WaitsFor     []string
	State        workspace.State
	Objects      int
	// Errors says why it is not rendered.
	Errors []diag.Diagnostic
}

// Write takes Tree, DOT and Mermaid.
func (units Units) Write(w io.Writer, format Format) error {
	switch format {
	case Tree:
		return write(w, units.tree())
	case DOT:
		return write(w, units.graph().dot())
	case Mermaid:
		return write(w, units.graph().mermaid())
	}
	return unsupported("units", format)
}

// tree draws each unit below the one that renders it.
func (units Units) tree() string {
	children := map[string][]Unit{}
	isShown := map[string]bool{}
	for _, u := range units {
		parent := u.Parent
		if !isShown[parent] {
			parent = ""
		}
		children[parent] = append(children[parent], u)
		isShown[u.Name] = true
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, root := range children[""] {
		drawBranches(root, func(drawing string, u Unit) []Unit {
			fmt.Fprintf(table, "%s%s\t%s\n", drawing, OneLine(u.Name), u.outcome())
			return children[u.Name]
		})
	}
	_ = table.Flush() // A Builder takes every write.
	return text.String()
}

func (u Unit) outcome() string {
	if len(u.Errors) == 0 {
		return Counted(u.Objects, "object")
	}
	message, _, _ := strings.Cut(u.Errors[0].Message, "\n")
	return string(u.State) + ": " + OneLine(message)
}

// graph has a solid arrow from a unit to one that it defines, and a dotted one to one that it waits for.
func (units Units) graph() *graph {
	g := new(graph)
	for _, u := range units {
		if u.State == workspace.StateRendered {
			g.add(u.Name, "")
		} else {
			g.add(u.Name, string(u.State))
		}
	}
	boxOf := func(name string) int { return g.add(name, "not shown") }
	for _, u := range units {
		if u.Parent != "" {
			g.connect(boxOf(u.Parent), boxOf(u.Name), "")
		}
		for _, other := range u.WaitsFor {
			g.connect(boxOf(u.Name), boxOf(other), "waits for")
		}
	}
	return g
}
