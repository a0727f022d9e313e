package merge

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A path leads from the root of the object to the place being merged. It is
// put into words only for a message.
type path []step

// A step is a field, or an item of a list with the given keys.
type step struct {
	field string
	item  *yaml.Node
	keys  []string
}

// String returns a path such as spec.containers.[name=main].env.
func (p path) String() string {
	var written yamlpath.Path
	for _, s := range p {
		if selector := identify(s.item, s.keys, secret.Shown); s.item == nil || selector != nil {
			written = append(written, yamlpath.Step{Key: s.field, Selector: selector})
		}
	}
	return written.Describe()
}

// field returns the name of the field that lies up steps above the end of p, if any.
func (p path) field(up int) string {
	if up >= len(p) {
		return ""
	}
	return p[len(p)-1-up].field
}

// identify names an item by its merge keys, as in port=53,protocol=UDP.
func identify(item *yaml.Node, keys []string, text func(*yaml.Node) string) yamlpath.Selector {
	var stated yamlpath.Selector
	for _, key := range keys {
		if value := text(node.Get(item, key)); value != "" {
			stated = append(stated, yamlpath.Field{Key: key, Value: value})
		}
	}
	return stated
}

// errorAt returns an error in the patch: at n if that is part of it, and
// otherwise at its start, pointing at n as well.
func (m *merger) errorAt(n *yaml.Node, inPatch bool, format string, args ...any) *diag.Problem {
	if inPatch {
		return diag.Errorf(source.Of(n).Or(m.patchAt), format, args...)
	}
	return diag.Errorf(m.patchAt, format, args...).Also(source.Of(n), "the patched object has it here")
}

func (m *merger) mismatch(p pair) error {
	return m.errorAt(p.patch, true, "expected %s for %s, found %s", node.Describe(p.target), m.path, node.Describe(p.patch)).
		Also(source.Of(p.target), "the patched object has "+node.Describe(p.target)+" here").
		Hint("a merge cannot change the shape of a field: use a JSON patch")
}
