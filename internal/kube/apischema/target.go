package apischema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Target is a KIND/NAME argument. As for kubectl, KIND is a kind, a plural or a
// short name in any letter case, perhaps followed by .GROUP or .VERSION.GROUP.
type Target struct {
	catalog    *Catalog
	text, name string
	// kind and qualifier are in lower case. The qualifier starts with its dot.
	kind, qualifier string
}

// Target reads KIND/NAME. The short names of custom kinds are those that c knows.
func (c *Catalog) Target(text string) (Target, error) {
	qualified, name, _ := strings.Cut(text, "/")
	qualified = strings.ToLower(qualified)
	kind, _, _ := strings.Cut(qualified, ".")
	if kind == "" || name == "" {
		return Target{}, fmt.Errorf("expected KIND/NAME, found %q", text)
	}
	return Target{catalog: c, text: text, name: name, kind: kind, qualifier: qualified[len(kind):]}, nil
}

// Name returns the NAME of KIND/NAME.
func (t Target) Name() string { return t.name }

// Matches reports whether t names an object, in whatever namespace.
func (t Target) Matches(object objectid.Ref) bool {
	return object.Name == t.name && t.hasKindOf(object)
}

func (t Target) hasKindOf(object objectid.Ref) bool {
	group := "." + strings.ToLower(object.Group())
	if !slices.Contains([]string{"", group, "." + objectid.Version(object.APIVersion) + group}, t.qualifier) {
		return false
	}
	return t.kind == strings.ToLower(object.Kind) || slices.Contains(t.catalog.aliases(object), t.kind)
}

// aliases returns the plural and the short names of an object's kind. With no
// definition at hand, the plural is any that English might have.
func (c *Catalog) aliases(object objectid.Ref) []string {
	if definition, ok := c.crds.Find(object); ok && definition.Aliases() != nil {
		return definition.Aliases()
	}
	for _, kind := range []*Kind{c.known(object), c.Successor(object)} {
		if kind != nil && kind.Aliases != nil {
			return kind.Aliases
		}
	}
	return objectid.Plurals(object.Kind)
}

// Hint says what t may have meant, when it matches none of the objects.
func (t Target) Hint(objects []objectid.Ref) string {
	const most = 5
	kind, _, _ := strings.Cut(t.text, "/")
	var all, ofKind []string
	for _, object := range objects {
		if t.hasKindOf(object) {
			all = append(all, kind+"/"+object.Name)
			ofKind = append(ofKind, object.Name)
		} else {
			all = append(all, object.Kind+"/"+object.Name)
		}
	}
	if hint := diag.DidYouMean(t.text, all); hint != "" || ofKind == nil {
		return hint
	}
	// It is no misspelling: perhaps an overlay has given the name a prefix.
	slices.Sort(ofKind)
	ofKind = slices.Compact(ofKind)
	if len(ofKind) > most {
		ofKind = append(ofKind[:most], "...")
	}
	return "the objects of that kind are: " + strings.Join(ofKind, ", ")
}
