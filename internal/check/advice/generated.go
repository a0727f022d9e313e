package advice

import (
	"cmp"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// staleHash warns of a hash that was written by hand, which the build does not see.
func (x *Build) staleHash(o *object, f field, n *names) {
	name := f.value.Value
	stem, ok := cutHash(name)
	if !ok || f.parent == "metadata" {
		return
	}
	kind, namespace := build.ReferentKind(f.holder, f.parent, f.key), cmp.Or(f.statedNamespace(), x.m.Namespace(o.Id()))
	if meant := n.generated(kind, stem, namespace); meant != nil && !n.has(kind, name, namespace) {
		x.Warn(diag.StaleGeneratedName, source.Of(f.value), "%s names %s %q, which is now %q", o, kind, name, meant.Id().Name).
			Also(source.Of(meant.first), "it is generated here").Hint("write the name without its hash, and the build adds the right one")
	}
}

// generated returns the generated object in a namespace that has had a name, or nil.
func (n *names) generated(kind, name, namespace string) *object {
	for _, o := range n.formerly(name, namespace) {
		if o.Id().Kind == kind && o.Behavior() != "" && n.m.Namespace(o.Id()) == namespace {
			return o
		}
	}
	return nil
}

// cutHash returns a name without what looks like a hash suffix.
func cutHash(name string) (stem string, ok bool) {
	const length, digits = 10, "2456789bcdfghkmt"
	dash := len(name) - length - 1
	if dash < 1 || name[dash] != '-' || strings.Trim(name[dash+1:], digits) != "" {
		return "", false
	}
	return name[:dash], true
}
