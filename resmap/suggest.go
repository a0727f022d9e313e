package resmap

import (
	"fmt"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Suggest adds to a new Problem the object that was most likely meant by an id
// that matches nothing. Empty parts of the id are taken to fit anything.
func (m *ResMap) Suggest(p *diag.Problem, wanted resource.ResId) *diag.Problem {
	m.suggestions++
	if m.suggestions > diag.MaxSuggestions {
		return p
	}
	if r := m.nearest(wanted); r != nil {
		id := r.Id()
		if wanted.Kind == id.Kind && wanted.APIVersion != "" && wanted.APIVersion != id.APIVersion {
			id.Kind = id.APIVersion + " " + id.Kind
		}
		meant := id.String()
		if wanted.Namespace != "" && id.Namespace == "" {
			meant += ", which has no namespace at this point"
		}
		p.Also(source.Of(r.Node()), fmt.Sprintf("did you mean %s?", meant))
	}
	return p
}

func (m *ResMap) nearest(wanted resource.ResId) *resource.Resource {
	byName := map[string]*resource.Resource{}
	byKind := map[string]*resource.Resource{}
	var names, kinds []string
	for _, r := range m.All() {
		id := r.Id()
		original, _ := r.OriginalId()
		if wanted.Kind == "" || wanted.Kind == id.Kind {
			names = append(names, id.Name, original.Name)
			byName[id.Name], byName[original.Name] = r, r
		}
		if wanted.Name == "" || wanted.Name == id.Name || wanted.Name == original.Name {
			kinds = append(kinds, id.Kind)
			byKind[id.Kind] = r
		}
	}
	if r := byName[wanted.Name]; r != nil {
		return r
	}
	if name := diag.Nearest(wanted.Name, names); name != "" {
		return byName[name]
	}
	return byKind[diag.Nearest(wanted.Kind, kinds)]
}

// Ambiguous adds to a new Problem the first few objects that it could mean.
func (m *ResMap) Ambiguous(p *diag.Problem, slots []int) *diag.Problem {
	for _, slot := range slots[:min(len(slots), 4)] {
		p.Also(source.Of(m.slots[slot].Node()), "it could be "+m.slots[slot].Id().String())
	}
	return p
}
