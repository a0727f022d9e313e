package report

import (
	"io"
	"strings"
)

// Bases is a kustomization with all that it reads.
type Bases struct {
	Root  string
	Files []string
	// Includes holds the bases and components of each folder, in order.
	Includes map[string][]string
}

// Write takes Text and Color, which list the files, and Tree, DOT and Mermaid, which draw the folders.
func (b Bases) Write(w io.Writer, format Format) error {
	switch format {
	case Text, Color:
		return Names(b.Files).Write(w, format)
	case Tree:
		return write(w, b.tree())
	case DOT:
		return write(w, b.graph().dot())
	case Mermaid:
		return write(w, b.graph().mermaid())
	}
	return unsupported("dependencies", format)
}

// tree unfolds a shared base only once, so that the drawing grows no faster than the tree.
func (b Bases) tree() string {
	var text strings.Builder
	drawn := map[string]bool{}
	drawBranches(b.Root, func(drawing, dir string) []string {
		text.WriteString(drawing + OneLine(dir))
		if drawn[dir] && len(b.Includes[dir]) > 0 {
			text.WriteString(" (see above)\n")
			return nil
		}
		text.WriteString("\n")
		drawn[dir] = true
		return b.Includes[dir]
	})
	return text.String()
}

func (b Bases) graph() *graph {
	g := new(graph)
	for queue := []string{b.Root}; len(queue) > 0; queue = queue[1:] {
		from := g.add(queue[0], "")
		for _, included := range b.Includes[queue[0]] {
			if _, isKnown := g.numbers[included]; !isKnown {
				queue = append(queue, included)
			}
			g.connect(from, g.add(included, ""), "")
		}
	}
	return g
}
