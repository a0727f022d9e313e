package report

import (
	"fmt"
	"strings"
	"unicode"
)

// graph is boxes and arrows. The boxes are numbered, so that users' text is only ever a label.
type graph struct {
	boxes   []box
	arrows  []arrow
	numbers map[string]int
}

// box has a name, and under it a remark that holds no text of the user's.
type box struct{ name, remark string }

// arrow is solid, or if it has a label dotted.
type arrow struct {
	from, to int
	label    string
}

// add returns the number of the box with a name. Only a new box takes the remark.
func (g *graph) add(name, remark string) int {
	if number, known := g.numbers[name]; known {
		return number
	}
	if g.numbers == nil {
		g.numbers = map[string]int{}
	}
	g.numbers[name] = len(g.boxes)
	g.boxes = append(g.boxes, box{name, remark})
	return g.numbers[name]
}

func (g *graph) connect(from, to int, label string) {
	g.arrows = append(g.arrows, arrow{from, to, label})
}

func (g *graph) dot() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	var text strings.Builder
	text.WriteString("digraph {\n  rankdir=LR\n  node [shape=box]\n")
	for i, b := range g.boxes {
		label := escape(OneLine(b.name))
		if b.remark != "" {
			label += `\n` + b.remark
		}
		fmt.Fprintf(&text, "  n%d [label=\"%s\"]\n", i, label)
	}
	for _, a := range g.arrows {
		if a.label == "" {
			fmt.Fprintf(&text, "  n%d -> n%d\n", a.from, a.to)
		} else {
			fmt.Fprintf(&text, "  n%d -> n%d [style=dotted, label=%q]\n", a.from, a.to, a.label)
		}
	}
	return text.String() + "}\n"
}

func (g *graph) mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	for i, b := range g.boxes {
		label := mermaidText(OneLine(b.name))
		if b.remark != "" {
			label += "<br>" + b.remark
		}
		fmt.Fprintf(&text, "  n%d[\"%s\"]\n", i, label)
	}
	for _, a := range g.arrows {
		if a.label == "" {
			fmt.Fprintf(&text, "  n%d --> n%d\n", a.from, a.to)
		} else {
			fmt.Fprintf(&text, "  n%d -.->|%s| n%d\n", a.from, a.label, a.to)
		}
	}
	return text.String()
}

// mermaidText leaves only the plainest signs, since Mermaid reads HTML, Markdown and directives in a label.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.-", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}

// drawBranches draws a tree. line writes a node after the drawing that leads to it, and returns its children.
func drawBranches[T any](root T, line func(drawing string, node T) []T) {
	var draw func(node T, branch, trunk string)
	draw = func(node T, branch, trunk string) {
		children := line(branch, node)
		for i, child := range children {
			if i < len(children)-1 {
				draw(child, trunk+"├── ", trunk+"│   ")
			} else {
				draw(child, trunk+"└── ", trunk+"    ")
			}
		}
	}
	draw(root, "", "")
}
