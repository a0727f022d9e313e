// Package validate checks objects offline, as an API server would on creating them.
//
// It errs on the side of silence: whatever it reports, the server refuses under
// strict validation. What it cannot judge, it counts. No message quotes a value.
package validate

import (
	"errors"
	"slices"
	"sync"
	"weak"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate/celrule"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// DataCost is the memory that the data of a tree takes, in copies of that tree.
const DataCost = 0.75

// Options describes the cluster that objects are meant for.
type Options struct {
	// Schemas holds the documents of schema files: CRDs and OpenAPI documents, among any others.
	Schemas []*yaml.Node
	// KubeVersion picks the API versions that are served. It defaults to that of the built-in schemas.
	KubeVersion string
	// RequireSchemas makes an error of each object whose kind has no schema.
	RequireSchemas bool
	// Corrected tells how the objects will be printed.
	Corrected bool
}

// Validator checks the objects of any number of builds, and is safe for concurrent use.
// It reads a schema when its kind is first met, and checks an object that builds share once.
type Validator struct {
	*shared
	// cluster holds the CRDs that other builds install.
	cluster crd.Index
}

// shared is what a Validator has in common with those made from it.
type shared struct {
	options Options
	release apischema.Release
	given   crd.Index

	// catalogs guards catalog and those made from it. The Kinds that they hand out no longer change.
	catalogs sync.Mutex
	catalog  apischema.Catalog
	kinds    map[kindKey]*apischema.Kind

	rules    celrule.Environment
	verdicts memo.Map[verdictKey, verdict]
}

// A kindKey holds the spec of the kind's CRD, which overlays share even if they label the CRD.
type kindKey struct {
	apiVersion, kind string
	spec             *yaml.Node
}

// A verdictKey does not keep the object of a finished build in memory.
type verdictKey struct {
	root weak.Pointer[yaml.Node]
	kind *apischema.Kind
}

// New returns a Validator. Its errors point into the schemas.
func New(options Options) (*Validator, error) {
	release, err := apischema.ParseRelease(options.KubeVersion)
	if err != nil {
		return nil, err
	}
	s := &shared{options: options, release: release, kinds: map[kindKey]*apischema.Kind{}}
	documents := options.Schemas
	if slices.ContainsFunc(documents, node.IsMap) { // A folder of CRDs may hold JSON patches too.
		documents = slices.DeleteFunc(slices.Clone(documents), node.IsList)
	}
	schemas, err := apiobject.Unwrap(documents)
	if err := errors.Join(err, s.catalog.Add(schemas)); err != nil {
		return nil, err
	}
	for _, schema := range schemas {
		s.given.Add(schema.Node)
	}
	return &Validator{shared: s}, nil
}

// WithCRDs returns a Validator for one cluster, which also knows the CRDs among
// that cluster's objects. It shares all that v has read and checked.
func (v *Validator) WithCRDs(cluster []*yaml.Node) *Validator {
	with := &Validator{shared: v.shared}
	with.cluster.Add(cluster...)
	return with
}

// Objects checks the objects of one build as they will be printed, and notes what it could not check.
func (v *Validator) Objects(roots []*yaml.Node, rep *diag.Reporter) error {
	_, err := v.Examine(roots, rep)
	return err
}

// Examine is Objects for a caller that sums up the notes of several builds.
func (v *Validator) Examine(roots []*yaml.Node, rep *diag.Reporter) (Skipped, error) {
	var own crd.Index
	own.Add(roots...)
	var errs []error
	skipped := Skipped{}
	for _, root := range roots {
		ref, object := objectid.Of(root), apiobject.Object{Node: root}
		kind, definitions := v.kindOf(ref, &own)
		err := diag.About(diag.SubjectOf(ref), v.served(object, ref, kind, &own, definitions))
		if err == nil {
			found := v.verdictOn(root, kind, rep)
			err = errors.Join(diag.About(diag.SubjectOf(ref), v.described(object, ref, kind, skipped)), found.err)
			for _, reason := range found.gaps {
				skipped.add(reason, ref.Kind, 1)
			}
		}
		if err != nil {
			secret.WithholdNames(root, rep)
			errs = append(errs, err)
		}
	}
	skipped.report(rep)
	return skipped, errors.Join(errs...)
}

// kindOf returns the first schema that is served of an object's kind, and the CRDs that define the kind.
func (v *Validator) kindOf(ref objectid.Ref, own *crd.Index) (*apischema.Kind, []crd.Definition) {
	kind := v.kindIn(crd.Definition{}, ref)
	var definitions []crd.Definition
	for _, index := range []*crd.Index{&v.given, own, &v.cluster} {
		definition, ok := index.Find(ref)
		if !ok {
			continue
		}
		definitions = append(definitions, definition)
		switch isServed := slices.Contains(servedVersions(definition), ref.APIVersion); {
		case !isServed:
		case index == &v.given || !kind.Guessed && len(definitions) == 1:
			return kind, nil
		default:
			return v.kindIn(definition, ref), nil
		}
	}
	return kind, definitions
}

// kindIn looks a kind up in a CRD, or given none in the schema files and among the built-in kinds.
func (s *shared) kindIn(definition crd.Definition, ref objectid.Ref) *apischema.Kind {
	key := kindKey{ref.APIVersion, ref.Kind, node.Get(definition.Node, "spec")}
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	if s.kinds[key] == nil {
		catalog := &s.catalog
		if key.spec != nil {
			catalog = catalog.WithBuilt([]*yaml.Node{definition.Node}, s.options.Corrected)
		}
		s.kinds[key] = catalog.Kind(ref)
	}
	return s.kinds[key]
}

func (s *shared) verdictOn(root *yaml.Node, kind *apischema.Kind, rep *diag.Reporter) verdict {
	return s.verdicts.Get(verdictKey{weak.Make(root), kind}, func() (verdict, bool) {
		if err := growth.Pay(root, DataCost, source.Of(root), rep); err != nil {
			return verdict{err: err}, false
		}
		object, err := apiobject.Printed(root, rep)
		if err != nil {
			return verdict{err: err}, false
		}
		found := judge(object, kind, Rules, &s.rules)
		found.err = diag.About(diag.SubjectOf(objectid.Of(root)), found.err)
		return found, true
	})
}

// described counts an object that has no schema, or if one is required refuses it.
func (s *shared) described(object apiobject.Object, ref objectid.Ref, kind *apischema.Kind, skipped Skipped) error {
	switch {
	case !kind.Guessed:
	case s.options.RequireSchemas:
		return diag.Errorf(object.At(yamlpath.Of("kind")), "no schema for %s %s", ref.APIVersion, ref.Kind).Hint(diag.RuleOf(diag.NoSchema).Hint)
	default:
		shown := secret.ShownRef(ref, object.Node)
		skipped.add(noSchema, shown.APIVersion+" "+shown.Kind, 1)
	}
	return nil
}
