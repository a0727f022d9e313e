package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Outside is what the clusters have, and no manifest shows.
type Outside struct {
	External  []External
	Providers []Provider
}

// Common returns what both say.
func (o Outside) Common(other Outside) Outside {
	return Outside{
		External:  slices.DeleteFunc(slices.Clone(o.External), func(e External) bool { return !slices.Contains(other.External, e) }),
		Providers: slices.DeleteFunc(slices.Clone(o.Providers), func(p Provider) bool { return !slices.Contains(other.Providers, p) }),
	}
}

// External names objects that something else puts there. Name and Namespace are patterns, and an empty Namespace is any.
type External struct{ Kind, Namespace, Name string }

// IsPattern reports whether e may be more than one name in a namespace, or is for only some namespaces.
func (e External) IsPattern() bool { return strings.ContainsAny(e.Namespace+e.Name, `*?[\`) }

// Covers takes an empty namespace for one that is not known.
func (e External) Covers(kind, namespace, name string) bool {
	matches := func(pattern, text string) bool {
		// The slashes of a URL are as any other character.
		isMatch, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " "))
		return isMatch
	}
	return e.Kind == kind && matches(e.Name, name) && (e.Namespace == "" || namespace == "" || matches(e.Namespace, namespace))
}

func (e External) String() string {
	if e.Namespace == "" {
		return e.Kind + " " + e.Name
	}
	return e.Kind + " " + e.Namespace + "/" + e.Name
}

// Provider says that each object of a kind makes a controller provide another.
type Provider struct {
	// Kind is KIND or KIND.GROUP.
	Kind, Provides string
	// The name is Prefix, the value at Path, and Suffix. Path may be empty.
	Prefix, Path, Suffix string
	// IsEverywhere means that it is provided in every namespace, and not only in the object's.
	IsEverywhere bool
}

// external and provider are the format.
type (
	external struct {
		At                    source.Pos `key:"-"`
		Kind, Namespace, Name settings.Text
	}
	provider struct {
		At                   source.Pos `key:"-"`
		Kind, Provides, Name settings.Text
		AllNamespaces        bool
	}
)

func (r *reader) takeOutside(externals []external, providers []provider) {
	for _, e := range externals {
		r.requireKind(e.Kind, e.At, "kind")
		for _, pattern := range []settings.Text{e.Namespace, e.Name} {
			if _, err := path.Match(pattern.Value, ""); err != nil {
				r.errs = append(r.errs, diag.Errorf(pattern.At, "expected a name or a pattern, found %q", pattern.Value))
			}
		}
		r.Outside.External = append(r.Outside.External, External{e.Kind.Value, e.Namespace.Value, cmp.Or(e.Name.Value, "*")})
	}
	for _, p := range providers {
		r.requireKind(p.Kind, p.At, "kind")
		r.requireKind(p.Provides, p.At, "provides")
		taken := Provider{Kind: p.Kind.Value, Provides: p.Provides.Value, IsEverywhere: p.AllNamespaces}
		prefix, rest, hasField := strings.Cut(cmp.Or(p.Name.Value, "{metadata.name}"), "{")
		field, suffix, isClosed := strings.Cut(rest, "}")
		if hasField && (!isClosed || field == "") || strings.ContainsAny(prefix+field+suffix, "{}[]") {
			r.errs = append(r.errs, diag.Errorf(p.Name.At, "expected a name with at most one field in braces, found %q", p.Name.Value).
				Hint(`write it as in "{spec.cluster.name}-credentials"`))
		}
		taken.Prefix = prefix
		taken.Path = field
		taken.Suffix = suffix
		r.Outside.Providers = append(r.Outside.Providers, taken)
	}
}

func (r *reader) requireKind(kind settings.Text, item source.Pos, key string) {
	if kind.Value == "" || kind.Value[0] < 'A' || kind.Value[0] > 'Z' {
		r.errs = append(r.errs, diag.Errorf(kind.At.Or(item), "expected a kind such as Secret for %s", key))
	}
}
