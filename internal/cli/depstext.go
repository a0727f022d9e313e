package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/kply/kply"
)

func listFiles(deps *kply.Dependencies) string { return oneALine(deps.AllFiles()) }

// drawTree unfolds a shared base only once, so that the drawing grows no faster than the tree.
func drawTree(root *kply.Dependencies) string {
	var out strings.Builder
	drawn := map[*kply.Dependencies]bool{}
	drawBranches(root, func(drawing string, d *kply.Dependencies) []*kply.Dependencies {
		out.WriteString(drawing + onOneLine(d.Dir))
		if drawn[d] && len(d.Includes) > 0 {
			out.WriteString(" (see above)\n")
			return nil
		}
		out.WriteString("\n")
		drawn[d] = true
		return d.Includes
	})
	return out.String()
}

// drawGraph numbers the folders, so that a path is only ever a label. node takes a
// number and a label, and edge two numbers.
func drawGraph(root *kply.Dependencies, node, edge string, escape func(string) string) string {
	var nodes, edges strings.Builder
	numbers := map[*kply.Dependencies]int{root: 0}
	for queue := []*kply.Dependencies{root}; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		fmt.Fprintf(&nodes, node, numbers[d], escape(onOneLine(d.Dir)))
		for _, included := range d.Includes {
			if _, known := numbers[included]; !known {
				numbers[included], queue = len(numbers), append(queue, included)
			}
			fmt.Fprintf(&edges, edge, numbers[d], numbers[included])
		}
	}
	return nodes.String() + edges.String()
}

func drawDOT(root *kply.Dependencies) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	return "digraph {\n  rankdir=LR\n  node [shape=box]\n" + drawGraph(root, "  n%d [label=\"%s\"]\n", "  n%d -> n%d\n", escape) + "}\n"
}

func drawMermaid(root *kply.Dependencies) string {
	// Mermaid reads HTML, Markdown and directives in a label, so only the plainest signs stay.
	escape := func(text string) string {
		var out strings.Builder
		for _, r := range text {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.-", r) {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, "#%d;", r)
			}
		}
		return out.String()
	}
	return "flowchart LR\n" + drawGraph(root, "  n%d[\"%s\"]\n", "  n%d --> n%d\n", escape)
}
