package resmap

import (
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// withSecretsMarked marks the values of a Secret as it enters or changes, so that
// every copy that is made of one has the mark too.
func (m *ResMap) withSecretsMarked(r *resource.Resource) *resource.Resource {
	if r.Id().Kind != secret.Kind {
		return r
	}
	r = r.WithNode(secret.MarkValues(r.Node()))
	secret.WithholdNames(r.Node(), m.Report)
	return r
}
