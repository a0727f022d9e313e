package diff

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Secrets holds every value that the Secrets of a build have had, to find where
// replacements and vars have copied them.
type Secrets struct {
	texts  []string
	places map[source.Pos]bool
}

// SecretsOf takes all the objects of a traced build, the removed ones too.
func SecretsOf(objects []*resource.Resource) *Secrets {
	s := &Secrets{places: map[source.Pos]bool{}}
	for _, r := range objects {
		if r.Id().Kind != "Secret" {
			continue
		}
		for _, revision := range r.Revisions() {
			s.add(node.Get(revision.Node, "data"))
			s.add(node.Get(revision.Node, "stringData"))
		}
	}
	slices.Sort(s.texts)
	s.texts = slices.Compact(s.texts)
	return s
}

func (s *Secrets) add(values *yaml.Node) {
	for _, value := range node.Entries(values) {
		if value.Value != "" {
			s.texts = append(s.texts, value.Value)
		}
		if at := source.Of(value); at.Known() {
			s.places[at], s.places[source.Of(values)] = true, true
		}
	}
}

// CopiedInto returns the texts in which an object has taken something from a
// Secret. A value that only happens to equal a Secret's does not count: hiding
// it would give that away.
func (s *Secrets) CopiedInto(r *resource.Resource) Copies {
	var copies Copies
	revisions := r.Revisions()
	for i := 1; i < len(revisions); i++ {
		step := revisions[i].Step
		if step.Action != "replacements" && step.Action != "vars" || revisions[i].Node == nil {
			continue
		}
		eachNewScalar(revisions[i-1].Node, revisions[i].Node, func(text string) {
			if text != "" && (s.places[step.From] || Copies(s.texts).Has(text) || step.Action == "vars" && s.occurIn(text)) {
				copies = append(copies, text)
			}
		})
	}
	return copies
}

func (s *Secrets) occurIn(text string) bool {
	return slices.ContainsFunc(s.texts, func(secret string) bool { return strings.Contains(text, secret) })
}

// Copies are texts that hold a Secret's value.
type Copies []string

// telling is the length from which a text is not found in another by chance.
const telling = 6

// Has reports whether a scalar is one of c, or holds one, as after a prefix was added.
func (c Copies) Has(scalar any) bool {
	if len(c) == 0 {
		return false
	}
	text := fmt.Sprint(scalar)
	return slices.ContainsFunc(c, func(copied string) bool {
		return text == copied || len(copied) >= telling && strings.Contains(text, copied)
	})
}

// eachNewScalar visits the scalars of edited that are not those of old.
func eachNewScalar(old, edited *yaml.Node, visit func(text string)) {
	switch {
	case old == edited:
	case node.IsMap(edited):
		for key, value := range node.Entries(edited) {
			eachNewScalar(node.Get(old, key.Value), value, visit)
		}
	case node.IsList(edited):
		for i, item := range edited.Content {
			var was *yaml.Node
			if i < len(node.Items(old)) {
				was = old.Content[i]
			}
			eachNewScalar(was, item, visit)
		}
	case old == nil || old.Value != edited.Value:
		visit(edited.Value)
	}
}
