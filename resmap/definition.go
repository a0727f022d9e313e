package resmap

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/resource"
)

// Definition returns the tree of the CustomResourceDefinition in m that defines the
// kind of an id, or nil.
func (m *ResMap) Definition(id resource.ResId) *yaml.Node {
	if m.definitions == nil {
		m.definitions = &definitions{owners: map[*yaml.Node]*resource.Resource{}}
		for _, r := range m.All() {
			if crd.Is(r.Id().Ref()) {
				m.definitions.outlines.Add(r.Outline())
				m.definitions.owners[r.Outline()] = r
			}
		}
	}
	definition, ok := m.definitions.outlines.Find(id.Ref())
	if !ok {
		return nil
	}
	return m.definitions.owners[definition.Node].Node()
}

// definitions finds a CRD without making the others whole.
type definitions struct {
	outlines crd.Index
	owners   map[*yaml.Node]*resource.Resource
}

func (m *ResMap) noteChangeOf(r *resource.Resource) {
	if m.definitions != nil && r != nil && crd.Is(r.Id().Ref()) {
		m.definitions = nil
	}
}
