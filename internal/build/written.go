package build

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Written is what the author of one kustomization wrote, there and in the files
// and built-in plugins that it names. It is kept only under Trace: the methods
// that fill it do nothing on nil. Builds that share a base share its Written.
type Written struct {
	*settings.Kustomization
	// Dir is its folder, and Remote tells that this is of another repository.
	Dir    string
	Remote bool
	// Kustomize is the release that it is built as.
	Kustomize version.Kustomize

	AllPatches      []WrittenPatch
	AllReplacements []settings.Replacement
	Envs            []WrittenEnvs
	// FieldSpecs holds the map of each field spec and name reference.
	FieldSpecs []*yaml.Node
}

// WrittenPatch is one document of a patch, or its list of operations.
type WrittenPatch struct {
	// At and Patch are those of its resource.Step.
	At     source.Pos
	Patch  *yaml.Node
	Target *settings.Selector
}

// WrittenEnvs holds the lines of the env files of one generator.
type WrittenEnvs struct {
	Lines    []settings.Pair
	IsSecret bool
}

// Written returns, for a traced build, the root kustomization and each below it that could be read, once.
func (r Result) Written() []*Written {
	var all []*Written
	for _, l := range r.root.withIncluded() {
		if l.written != nil {
			all = append(all, l.written)
		}
	}
	return all
}

// withIncluded returns l and its bases and components, however deep, each once.
func (l *loaded) withIncluded() []*loaded {
	var all []*loaded
	seen := map[*loaded]bool{}
	var visit func(*loaded)
	visit = func(l *loaded) {
		if l == nil || seen[l] {
			return
		}
		seen[l] = true
		all = append(all, l)
		for _, e := range slices.Concat(l.resources, l.components) {
			visit(e.folder)
		}
	}
	visit(l)
	return all
}

func (w *Written) addPatches(entry settings.Patch, operations *yaml.Node, merges []*resource.Resource) {
	if w == nil {
		return
	}
	if operations != nil {
		w.AllPatches = append(w.AllPatches, WrittenPatch{entry.At, operations, entry.Target})
	}
	for _, merge := range merges {
		w.AllPatches = append(w.AllPatches, WrittenPatch{entry.At.Or(source.Of(merge.Node())), merge.Node(), entry.Target})
	}
}

func (w *Written) addReplacements(all []settings.Replacement) {
	if w != nil {
		w.AllReplacements = append(w.AllReplacements, all...)
	}
}

// addEnvs takes all the pairs of a generator, of which those from env files come first.
func (w *Written) addEnvs(g settings.Generator, pairs []settings.Pair, isSecret bool) {
	if w != nil {
		w.Envs = append(w.Envs, WrittenEnvs{pairs[:len(pairs)-len(g.Literals)-len(g.Files)], isSecret})
	}
}

// addFieldSpecs takes a list of field specs, or of name references with theirs.
func (w *Written) addFieldSpecs(list *yaml.Node) {
	if w == nil {
		return
	}
	for _, spec := range node.Items(list) {
		w.FieldSpecs = append(w.FieldSpecs, spec)
		w.addFieldSpecs(node.Get(spec, "fieldSpecs"))
	}
}
