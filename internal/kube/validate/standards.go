package validate

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A standard is what one release of Kubernetes, or of an add-on, holds an object to.
type standard struct {
	// release names it, as in Flux 2.9.
	release string
	kind    *apischema.Kind
	// addon is set if the kind is one of its own.
	addon *apischema.Addon
	gates gateSet
	// isInexact means that the cluster may run a release that kply does not know, with other fields and choices.
	isInexact bool
	// isFinal means that nothing will substitute a variable in the object.
	isFinal bool
	// unserved is set if the object has no address there. kind then means nothing.
	unserved error
	doubts   []doubt
}

// standards yields one for each release that the cluster may run, starting with the one that is assumed.
//
// A kind's schema comes from the first of these that has it: the schema files, the CRDs of the build
// and of the cluster, Kubernetes itself, a catalogue, and the add-ons that are built in.
func (v *Validator) standards(object apiobject.Object, ref objectid.Ref, own *crd.Index) iter.Seq[standard] {
	return func(yield func(standard) bool) {
		kind, definitions := v.kindOf(ref, own)
		isBuiltInGroup := apischema.IsBuiltInGroup(ref.Group())
		if kind.Guessed && definitions == nil && !isBuiltInGroup && !isPending(ref.APIVersion) {
			if undeclared := v.undeclaredStandards(object, ref); undeclared != nil {
				for _, each := range undeclared {
					if !yield(v.linked(each)) {
						break
					}
				}
				return
			}
		}
		last := v.release
		if definitions == nil && isBuiltInGroup && (kind.BuiltIn || kind.Guessed) {
			_, last = v.Releases()
		}
		for release := v.release; release <= last; release++ {
			if release != v.release {
				kind = v.kindIn(release, ref)
			}
			each := standard{
				release: "Kubernetes " + min(release, apischema.Newest).String(), kind: kind, gates: v.gates.under(release),
				isInexact: kind.BuiltIn && release > apischema.Newest,
				unserved:  v.served(release, object, ref, kind, own, definitions),
			}
			if !yield(each) {
				return
			}
		}
	}
}

// undeclaredStandards is for a custom kind that has no CRD. It returns nil if no schema is known.
func (v *Validator) undeclaredStandards(object apiobject.Object, ref objectid.Ref) []standard {
	builtIn := v.addonStandards(object, ref)
	// A catalogue keeps the versions that have long been removed.
	if builtIn != nil && builtIn[0].unserved != nil {
		return builtIn
	}
	switch listed := v.listedKind(ref); {
	case listed.err != nil:
		return []standard{
			{unserved: diag.Errorf(object.At(yamlpath.Of("kind")), "cannot use the schema of %s: %s", ref.Kind, listed.err.Error())},
		}
	case listed.kind != nil:
		return []standard{{kind: listed.kind}}
	}
	return builtIn
}

// kindOf returns the first schema that is served of an object's kind, and the CRDs that define the kind.
func (v *Validator) kindOf(ref objectid.Ref, own *crd.Index) (*apischema.Kind, []crd.Definition) {
	kind := v.kindIn(v.release, ref)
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
			return v.definedKind(definition, ref), nil
		}
	}
	return kind, definitions
}

// A kindKey holds the spec of the kind's CRD, which overlays share even if they label the CRD. Without one it holds a release.
type kindKey struct {
	apiVersion, kind string
	spec             *yaml.Node
	release          apischema.Release
}

// kindIn looks a kind up in the schema files, and among the built-in kinds of a release.
func (s *shared) kindIn(release apischema.Release, ref objectid.Ref) *apischema.Kind {
	key := kindKey{apiVersion: ref.APIVersion, kind: ref.Kind, release: release}
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	if s.kinds[key] == nil {
		s.kinds[key] = s.catalogOf(release).Kind(ref)
	}
	return s.kinds[key]
}

func (s *shared) definedKind(definition crd.Definition, ref objectid.Ref) *apischema.Kind {
	key := kindKey{apiVersion: ref.APIVersion, kind: ref.Kind, spec: node.Get(definition.Node, "spec")}
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	if s.kinds[key] == nil {
		s.kinds[key] = s.catalog.WithBuilt([]*yaml.Node{definition.Node}, s.options.Corrected).Kind(ref)
	}
	return s.kinds[key]
}

// catalogOf returns the Catalog of a release. The caller must hold the lock.
func (s *shared) catalogOf(release apischema.Release) *apischema.Catalog {
	if release == s.release {
		return &s.catalog
	}
	if s.laterCatalogs[release] == nil {
		s.laterCatalogs[release] = &apischema.Catalog{Release: release}
	}
	return s.laterCatalogs[release]
}

// A listedKind is what a catalogue has for a kind, which may be nothing.
type listedKind struct {
	kind *apischema.Kind
	err  error
}

func (s *shared) listedKind(ref objectid.Ref) listedKind {
	if s.options.Catalogue == nil {
		return listedKind{}
	}
	key := kindKey{apiVersion: ref.APIVersion, kind: ref.Kind}
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	listed, isKnown := s.listed[key]
	if !isKnown {
		listed = s.readListed(ref)
		s.listed[key] = listed
	}
	return listed
}

// readListed needs the lock. A catalogue may keep a kind's CRD in the place of its JSON Schema.
func (s *shared) readListed(ref objectid.Ref) listedKind {
	document, err := s.options.Catalogue(ref)
	switch {
	case document.Data == nil:
		return listedKind{err: err}
	case crd.Is(apiobject.RefOf(document.Data)):
		return listedKind{kind: s.catalog.WithBuilt([]*yaml.Node{document.Node}, s.options.Corrected).Kind(ref)}
	}
	return listedKind{kind: s.catalog.FromJSONSchema(ref, document.Data)}
}
