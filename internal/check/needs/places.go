package needs

import (
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Link leads from a name to one thing that provides it.
type Link struct {
	Need     *Need
	Provider *Provision
	// From is where the name is used, and To where it is declared. They are those of a Part if the Link is about one.
	From, To Span
}

// Span is a name as it is written. Length counts characters, without quotes.
type Span struct {
	source.Location
	Length int
}

// Holds reports whether a place is in the name. It allows for quotes.
func (s Span) Holds(at source.Location) bool {
	return s.File == at.File && s.Line == at.Line && s.Column <= at.Column && at.Column <= s.Column+s.Length+1
}

// LinksFrom returns what provides the name, key, port or label at a place. A base that several units use has a Link for each.
func (g *Graph) LinksFrom(at source.Location) []Link {
	return g.links(func(l Link) bool { return l.From.Holds(at) })
}

// LinksTo is the way back: it returns the uses of what is declared at a place.
func (g *Graph) LinksTo(at source.Location) []Link {
	return g.links(func(l Link) bool { return l.To.Holds(at) })
}

func (g *Graph) links(keep func(Link) bool) (kept []Link) {
	for _, need := range g.needs {
		for _, p := range need.Providers {
			if p.By != nil {
				kept = append(kept, slices.DeleteFunc(linksBetween(need, p, g.texts), func(l Link) bool { return !keep(l) })...)
			}
		}
	}
	return kept
}

func linksBetween(need *Need, p *Provision, texts *source.Set) (all []Link) {
	span := func(at source.Pos, text string) Span {
		return Span{texts.Locate(at), utf8.RuneCountInString(text)}
	}
	spanOf := func(n *yaml.Node) Span { return span(source.Of(n), node.Text(n)) }

	if !need.isSelector() && need.Kind != container {
		all = append(all, Link{need, p, spanOf(need.original), span(p.At, p.Name)})
	}
	for label, value := range node.Entries(need.written) {
		if has := node.Get(p.labels, label.Value); has != nil {
			all = append(all, Link{need, p, spanOf(value), spanOf(has)})
		}
	}
	for _, part := range need.Parts {
		if declared := p.partSet()[part.Name]; declared != nil {
			all = append(all, Link{need, p, span(part.At, part.Name), spanOf(declared)})
		}
	}
	return all
}
