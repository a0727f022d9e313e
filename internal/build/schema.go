package build

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// schemas is what the rest of a build tells a base about how to merge.
type schemas struct {
	schema schemaChoice
	crds   *crdSet
}

// schemaChoice follows kustomize's one schema for the whole process. The first
// kustomization to be entered that has openapi chooses it, for all that comes after.
type schemaChoice struct {
	custom *schema.Schema
	chosen bool
	// builtinUse is what happened before the choice. It is passed down only to
	// a base that is known to choose, so that it splits no other in the cache.
	builtinUse builtinUse
}

// builtinUse says how far kustomize has got with its built-in schema, which
// decides what a custom one is combined with.
type builtinUse int

const (
	builtinUnused builtinUse = iota
	builtinAskedForScope
	builtinMergedWith
)

func (j *job) builtinUse() builtinUse {
	// A patch or a chart may have made a kind that no file had.
	j.noteKinds(j.objects.Resources())
	return max(j.schema.builtinUse, j.used)
}

// noteKinds records that kustomize asks for the scope of any kind that it does not know.
func (l *layer) noteKinds(objects []*resource.Resource) {
	isUnknown := func(r *resource.Resource) bool {
		id := r.Id()
		return !schema.Builtin(id.APIVersion, id.Kind) && !schema.IsMendedScope(id.APIVersion, id.Kind, l.report)
	}
	if l.used == builtinUnused && slices.ContainsFunc(objects, isUnknown) {
		l.used = builtinAskedForScope
	}
}

// openAPIFile is the file that openapi names. Its faults count only if it is chosen.
type openAPIFile struct {
	schema *schema.Schema
	report diag.Reporter
	err    error
}

func (l *loading) loadOpenAPI(ctx context.Context) error {
	path, ok := l.k.OpenAPI.Get("path")
	if !ok {
		return nil
	}
	if _, err := l.dir.Bytes(ctx, path); err != nil {
		return err
	}
	l.openAPI.schema, l.openAPI.err = l.dir.Schema(ctx, path, &l.openAPI.report)
	return nil
}

func (j *job) chooseSchema() error {
	_, hasPath := j.loaded.k.OpenAPI.Get("path")
	version, hasVersion := j.loaded.k.OpenAPI.Get("version")
	switch {
	case j.schema.chosen || !hasPath && version.Value == "":
		return nil
	case hasPath && hasVersion:
		return diag.Errorf(version.At, "openapi takes either a path or a version")
	case !hasPath:
		j.setSchema(schemaChoice{chosen: true})
		return diag.At(version.At, schema.CheckVersion(version.Value))
	}
	file := &j.loaded.openAPI
	j.report.Join(&file.report)
	if file.err != nil {
		return file.err
	}
	custom := file.schema
	switch j.builtinUse() {
	case builtinMergedWith:
		custom = custom.OverBuiltin()
	case builtinAskedForScope:
		custom = custom.UnderBuiltin()
	case builtinUnused:
	}
	j.setSchema(schemaChoice{custom: custom, chosen: true})
	return nil
}

func (l *layer) setSchema(choice schemaChoice) {
	l.schema = choice
	l.objects.Schema = l.crds.over(choice.custom)
}

// crdSet is the CustomResourceDefinitions of one build.
type crdSet struct {
	definitions []*yaml.Node
	schemas     memo.Map[*schema.Schema, *schema.Schema]
}

// crdsIn returns nil if there are none.
func crdsIn(m *resmap.ResMap) *crdSet {
	var definitions []*yaml.Node
	for _, r := range m.All() {
		if crd.Is(r.Id().Ref()) {
			definitions = append(definitions, r.Node())
		}
	}
	if definitions == nil {
		return nil
	}
	return &crdSet{definitions: definitions}
}

// over returns a schema with what the set declares added. The set may be nil.
func (c *crdSet) over(s *schema.Schema) *schema.Schema {
	if c == nil {
		return s
	}
	return c.schemas.Get(s, func() (*schema.Schema, bool) { return s.WithCRDs(c.definitions), true })
}

// warnClusterScoped warns of objects that were moved to a namespace although a
// CRD in the build declares their kind cluster-scoped.
func warnClusterScoped(m *resmap.ResMap) {
	var definitions crd.Index
	for _, r := range m.All() {
		if crd.Is(r.Id().Ref()) {
			definitions.Add(r.Outline())
		}
	}
	for _, r := range m.All() {
		id := r.Id()
		if definition, _ := definitions.Find(id.Ref()); definition.ClusterScoped() && wasGivenNamespace(m, r) {
			m.Report.Warn(diag.ClusterScoped, source.Of(node.Get(r.Node(), "metadata", "namespace")), "%s %q", id.Kind, id.Name).
				Also(source.Of(node.Get(definition.Node, "spec", "scope")), "its CRD declares the scope here")
		}
	}
}
