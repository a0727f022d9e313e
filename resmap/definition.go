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
		m.definitions = new(crd.Index)
		for _, r := range m.All() {
			if crd.Is(r.Id().Ref()) {
				m.definitions.Add(r.Node())
			}
		}
	}
	definition, _ := m.definitions.Find(id.Ref())
	return definition.Node
}

func (m *ResMap) noteChangeOf(r *resource.Resource) {
	if m.definitions != nil && r != nil && crd.Is(r.Id().Ref()) {
		m.definitions = nil
	}
}
