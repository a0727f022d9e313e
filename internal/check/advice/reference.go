package advice

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// staleReferences searches the texts of an object, such as flags and addresses, for what plainly names another of
// the build as that was before it was renamed or moved. A field that holds just a name is for package needs.
func (x *Build) staleReferences(o *object, n *names) {
	if len(n.changed) == 0 {
		return
	}
	for f := range field.Of(o.Resource) {
		if f.Key == "namespaceSelector" {
			x.staleNamespaceSelector(o, f, n)
		}
		// What a replacement has written is for staleCopy to judge.
		if node.IsScalar(f.Value) && !secret.Is(f.Value) && x.replacements[source.Of(f.Value)] == nil {
			x.staleSetting(o, f, n)
			x.staleHosts(o, f, n)
			x.staleAccount(o, f, n)
			x.staleNamespace(o, f, n)
		}
	}
}

func (x *Build) warnStale(at *yaml.Node, meant *object, format string, args ...any) *diag.Problem {
	return x.Warn(diag.StaleReference, source.Of(at), format, args...).Also(source.Of(meant.first), "it is defined here")
}

// staleAccount warns of a ServiceAccount's old identity, as the API server or a mesh spells it.
func (x *Build) staleAccount(o *object, f field.Field, n *names) {
	var namespace, name string
	if rest, ok := strings.CutPrefix(f.Value.Value, "system:serviceaccount:"); ok {
		namespace, name, _ = strings.Cut(rest, ":")
	} else if _, rest, ok := strings.Cut(f.Value.Value, "/ns/"); ok {
		namespace, name, _ = strings.Cut(rest, "/sa/")
	}
	// Flux may fill in the very namespace that the account has been given.
	if strings.Contains(namespace, "${") {
		return
	}
	if meant := n.gone("ServiceAccount", name, namespace); meant != nil && meant.Id().Namespace != "" {
		x.warnStale(f.Value, meant, "%s names ServiceAccount %q in namespace %q, and that is now %s", o, name, namespace, meant.Id()).
			Hint(rewriteHint)
	}
}

// rewriteHint is for what nameReference cannot mend.
const rewriteHint = "write the new name, or set it with a replacement in the outermost kustomization"
