// Package validate checks objects offline, as an API server would on creating them.
//
// It errs on the side of silence: the server refuses, under strict validation, whatever it
// reports as an error. What it cannot judge, it counts. No message quotes a value.
package validate

import (
	"errors"
	"maps"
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
	// Catalogue, if set, returns the JSON Schema of a kind, or the zero Object. It is called once for each, and not concurrently.
	Catalogue func(objectid.Ref) (apiobject.Object, error)
	// KubeVersion picks the fields and the API versions. Without one, an object may fit any release from apischema.Assumed on.
	KubeVersion string
	Gates       Gates
	// RequireSchemas makes an error of each object whose kind has no schema.
	RequireSchemas bool
	// Corrected says how the objects will be printed.
	Corrected bool
}

// Validator checks the objects of any number of builds, and is safe for concurrent use.
// It reads a schema when its kind is first met, and checks an object that builds share once.
type Validator struct {
	*shared
	// cluster holds the CRDs that other builds install.
	cluster     crd.Index
	definitions []*yaml.Node
	gates       Gates
	fluxRelease string
	// servedKinds holds the answers of Kind, by API version and kind.
	servedKinds memo.Map[objectid.Ref, *apischema.Kind]
}

// Cluster is what one cluster has of its own.
type Cluster struct {
	CRDs []*yaml.Node
	// Gates take the place of those of the Options, unless they are nil.
	Gates Gates
	// FluxRelease, such as 2.8, is empty if it is not known.
	FluxRelease string
}

// shared is what a Validator has in common with those made from it.
type shared struct {
	options     Options
	release     apischema.Release
	given       crd.Index
	addonGroups []string

	// catalogs guards the fields of this paragraph. The Kinds that they hand out no longer change.
	catalogs      sync.Mutex
	catalog       apischema.Catalog
	laterCatalogs map[apischema.Release]*apischema.Catalog
	kinds         map[kindKey]*apischema.Kind
	listed        map[kindKey]listedKind

	rules    celrule.Environment
	verdicts memo.Map[verdictKey, verdict]
	scratch  sync.Pool
}

// A verdictKey does not keep the object of a finished build in memory.
type verdictKey struct {
	root      weak.Pointer[yaml.Node]
	kind      *apischema.Kind
	gates     gateSet
	isInexact bool
}

// New returns a Validator. Its errors point into the schemas.
func New(options Options) (*Validator, error) {
	release, err := apischema.ParseRelease(options.KubeVersion)
	if err != nil {
		return nil, err
	}
	s := &shared{
		options: options, release: release, addonGroups: apischema.AddonGroups(), catalog: apischema.Catalog{Release: release},
		laterCatalogs: map[apischema.Release]*apischema.Catalog{}, kinds: map[kindKey]*apischema.Kind{}, listed: map[kindKey]listedKind{},
	}
	s.scratch.New = func() any { return new(scratch) }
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
	return &Validator{shared: s, gates: options.Gates}, nil
}

// For returns a Validator for one cluster. It shares all that v has read and checked.
func (v *Validator) For(cluster Cluster) *Validator {
	with := &Validator{shared: v.shared, gates: v.gates, fluxRelease: cluster.FluxRelease}
	if cluster.Gates != nil {
		with.gates = cluster.Gates
	}
	with.definitions = cluster.CRDs
	with.cluster.Add(with.definitions...)
	return with
}

// IsLike reports whether another Validator is sure to give the same verdicts.
func (v *Validator) IsLike(other *Validator) bool {
	return v.shared == other.shared && v.fluxRelease == other.fluxRelease &&
		maps.Equal(v.gates, other.gates) && slices.Equal(v.definitions, other.definitions)
}

// Kind returns what is known of an object's kind in the cluster, in the first release that serves it. It is Guessed if none does.
func (v *Validator) Kind(ref objectid.Ref) *apischema.Kind {
	ref = objectid.Ref{APIVersion: ref.APIVersion, Kind: ref.Kind}
	return v.servedKinds.Get(ref, func() (*apischema.Kind, bool) { return v.firstServed(ref), true })
}

func (v *Validator) firstServed(ref objectid.Ref) *apischema.Kind {
	for each := range v.standards(apiobject.Object{}, ref, new(crd.Index)) {
		if each.unserved == nil {
			return each.kind
		}
	}
	return v.kindIn(v.release, ref)
}

// Releases returns the range of those of Kubernetes that the cluster may run.
func (v *Validator) Releases() (oldest, newest apischema.Release) {
	if v.options.KubeVersion == "" {
		return apischema.Assumed, apischema.Newest
	}
	return v.release, v.release
}

// Rules returns where CEL is compiled, and paid for, for all that is checked with v.
func (v *Validator) Rules() *celrule.Environment { return &v.rules }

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
		ref := objectid.Of(root)
		object := apiobject.Object{Node: root}
		found := v.bestVerdict(object, ref, &own, rep)
		err := found.unserved
		if err == nil {
			err = v.described(object, ref, found, skipped)
		}
		err = errors.Join(refusalOf(ref, err), found.err)
		if err != nil || found.doubts != nil {
			secret.WithholdNames(root, rep)
		}
		errs = append(errs, err)
		for _, doubt := range found.doubts {
			doubt.report(ref, rep)
		}
		for _, reason := range found.gaps {
			skipped.add(reason, ref.Kind, 1)
		}
		if found.needs != "" {
			skipped.add(needing(found.release), found.needs, 1)
		}
	}
	skipped.report(rep)
	return skipped, errors.Join(errs...)
}

// A ruling is the verdict of one standard.
type ruling struct {
	verdict
	kind     *apischema.Kind
	release  string
	unserved error
	// needs names the kind, and perhaps a field, if the object fits this standard and not the one that is assumed.
	needs string
}

func (r ruling) isClean() bool { return r.unserved == nil && r.err == nil && r.doubts == nil }

func (r ruling) isBetterThan(other ruling) bool {
	return r.unserved == nil && (other.unserved != nil || r.faults < other.faults)
}

// bestVerdict returns that of the standard which an object fits best, so that it is blamed only for what no release would take.
func (v *Validator) bestVerdict(object apiobject.Object, ref objectid.Ref, own *crd.Index, rep *diag.Reporter) ruling {
	var assumed, best *ruling
	for each := range v.standards(object, ref, own) {
		found := ruling{kind: each.kind, release: each.release, unserved: each.unserved}
		if each.unserved == nil {
			found.verdict = v.verdictOn(object.Node, each, rep)
			found.doubts = slices.Concat(each.doubts, found.doubts)
		}
		if assumed == nil {
			assumed = &found
			best = &found
		} else if found.isBetterThan(*best) {
			best = &found
		}
		if best.isClean() {
			break
		}
	}
	if best != assumed && best.isClean() && !best.kind.Guessed {
		best.needs = ref.Kind
		if assumed.firstKey != "" {
			best.needs += " with " + assumed.firstKey
		}
	}
	return *best
}

func (s *shared) verdictOn(root *yaml.Node, held standard, rep *diag.Reporter) verdict {
	return s.verdicts.Get(verdictKey{weak.Make(root), held.kind, held.gates, held.isInexact}, func() (verdict, bool) {
		if err := growth.Pay(root, DataCost, source.Of(root), rep); err != nil {
			return verdict{err: err}, false
		}
		memory := s.scratch.Get().(*scratch)
		object, err := memory.reader.Printed(root, rep)
		if err != nil {
			return verdict{err: err}, false
		}
		found := judge(object, held, Rules, &s.rules, memory)
		// An error may look at the fields again, for its hint.
		if found.err == nil {
			memory.recycle()
			s.scratch.Put(memory)
		}
		found.err = refusalOf(objectid.Of(root), found.err)
		return found, true
	})
}

func refusalOf(ref objectid.Ref, err error) error {
	return diag.About(diag.SubjectOf(ref), diag.WithCode(diag.InvalidObject, err))
}

// described counts an object that has no schema, or if one is required refuses it.
func (s *shared) described(object apiobject.Object, ref objectid.Ref, found ruling, skipped Skipped) error {
	switch {
	case !found.kind.Guessed:
	case s.options.RequireSchemas:
		return diag.Errorf(object.At(yamlpath.Of("kind")), "no schema for %s %s", ref.APIVersion, ref.Kind).
			Hint(diag.RuleOf(diag.NoSchema).Hint)
	default:
		shown := secret.ShownRef(ref, object.Node)
		skipped.add(noSchema, shown.APIVersion+" "+shown.Kind, 1)
	}
	return nil
}
