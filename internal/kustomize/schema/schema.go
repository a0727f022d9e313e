// Package schema tells which kinds are cluster-scoped, and which lists merge by
// which keys.
//
// A Schema is an immutable value, and nil is the built-in one: Kubernetes
// 1.21.2, as in kustomize 5.8.1. Its tables are generated, and laid out by the
// linker, so nothing is parsed or built at start-up.
package schema

//go:generate go run ./gen -o tables.go

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Version is the Kubernetes release that the built-in schema describes.
const Version = "v1.21.2"

// Schema is a stack of OpenAPI documents. The first to define a kind or a name wins.
type Schema struct {
	layers []*layer
	// custom is the user's own document, and at is where it starts.
	custom *layer
	at     source.Pos
}

// A layer is what one document says. Its tables are sorted.
type layer struct {
	definitions []named
	kinds       []kindEntry
	scopes      []scopeEntry
}

type typeName struct{ kind, apiVersion string }

func (a typeName) compare(b typeName) int {
	if c := strings.Compare(a.kind, b.kind); c != 0 {
		return c
	}
	return strings.Compare(a.apiVersion, b.apiVersion)
}

type kindEntry struct {
	typeName
	// definition names the shape in the same layer. A CRD has load instead,
	// because most CRDs are large and their objects never patched.
	definition string
	load       func() *shape
}

type scopeEntry struct {
	typeName
	cluster bool
}

var builtin = Schema{layers: []*layer{&kustomizeLayer, &kubernetesLayer}}

func (s *Schema) orBuiltin() *Schema { return cmp.Or(s, &builtin) }

// CheckVersion checks the value of openapi.version. The error has no position.
func CheckVersion(version string) error {
	if version == "" || version == Version {
		return nil
	}
	return diag.Errorf(source.Pos{}, "openapi version %q is not built in", version).
		Hint(fmt.Sprintf("write %s, or name a schema file with openapi.path", Version))
}

// Pos returns the place of the user's schema file, if there is one.
func (s *Schema) Pos() source.Pos { return s.orBuiltin().at }

// OverBuiltin returns s with the built-in schema beneath it. That is what
// kustomize is left with if it meets openapi.path after it has merged a patch.
func (s *Schema) OverBuiltin() *Schema { return s.withBuiltinAt(2) }

// UnderBuiltin returns s with the built-in schema on top of it. That is what
// kustomize is left with if it meets openapi.path before any merge, but after
// it has read an object whose kind is not Builtin.
func (s *Schema) UnderBuiltin() *Schema { return s.withBuiltinAt(1) }

func (s *Schema) withBuiltinAt(depth int) *Schema {
	if s == nil || slices.Contains(s.layers, &kubernetesLayer) {
		return s
	}
	stacked := *s
	stacked.layers = slices.Insert(slices.Clone(s.layers), depth, &kubernetesLayer)
	return &stacked
}

// Builtin reports whether the scope of a kind is known without a schema file.
func Builtin(apiVersion, kind string) bool {
	_, known := builtinScope(canonical(apiVersion), kind)
	return known
}

// ClusterScoped reports whether objects of a kind are known to have no
// namespace. No schema file changes the scope of a built-in kind.
func (s *Schema) ClusterScoped(apiVersion, kind string) bool {
	name := typeName{kind, canonical(apiVersion)}
	if cluster, known := builtinScope(name.apiVersion, kind); known || s == nil {
		return cluster
	}
	for _, l := range s.layers {
		if i, found := slices.BinarySearchFunc(l.scopes, name, func(e scopeEntry, name typeName) int { return e.compare(name) }); found {
			return l.scopes[i].cluster
		}
	}
	return false
}

// canonical drops an empty group that is spelled out, as in "/v1".
func canonical(apiVersion string) string { return strings.TrimPrefix(apiVersion, "/") }

// kind returns the shape of a kind's objects, or nil.
func (s *Schema) kind(name typeName) *shape {
	for _, l := range s.layers {
		i, found := slices.BinarySearchFunc(l.kinds, name, func(e kindEntry, name typeName) int { return e.compare(name) })
		if !found {
			continue
		}
		if load := l.kinds[i].load; load != nil {
			return load()
		}
		return find(l.definitions, l.kinds[i].definition)
	}
	return nil
}

// definition returns the shape that has a name, or nil.
func (s *Schema) definition(name string) *shape {
	for _, l := range s.layers {
		if found := find(l.definitions, name); found != nil {
			return found
		}
	}
	return nil
}

// sort orders the tables of a new layer. Of two entries with one name, the
// earlier is found.
func (l *layer) sort() {
	sortByName(l.definitions)
	slices.SortStableFunc(l.kinds, func(a, b kindEntry) int { return a.compare(b.typeName) })
	slices.SortStableFunc(l.scopes, func(a, b scopeEntry) int { return a.compare(b.typeName) })
}
