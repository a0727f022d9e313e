package merge

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// The keys that are directives to the API server. kustomize knows only the first.
const (
	patchKey         = "$patch"
	retainKeysKey    = "$retainKeys"
	orderPrefix      = "$setElementOrder/"
	deleteFromPrefix = "$deleteFromPrimitiveList/"
)

func isDirectiveKey(key string) bool {
	return strings.HasPrefix(key, "$") &&
		(key == patchKey || key == retainKeysKey || strings.HasPrefix(key, orderPrefix) || strings.HasPrefix(key, deleteFromPrefix))
}

// A verb is the value of $patch. A map without $patch has the empty verb.
type verb string

const (
	merge   verb = "merge"
	replace verb = "replace"
	remove  verb = "delete"
	unknown verb = "unknown"
)

// A directive is the $patch field of a map.
type directive struct {
	verb  verb
	at    source.Pos
	value *yaml.Node
}

func directiveOf(n *yaml.Node) directive {
	i := node.Index(n, patchKey)
	if i < 0 {
		return directive{}
	}
	d := directive{verb(n.Content[i].Value), source.Of(n.Content[i-1]), n.Content[i]}
	if d.verb != merge && d.verb != replace && d.verb != remove {
		d.verb = unknown
	}
	return d
}

// isMarker reports whether an item holds only $patch, and so speaks of its list.
func isMarker(item *yaml.Node) bool {
	return node.IsMap(item) && len(item.Content) == 2 && item.Content[0].Value == patchKey
}

func (m *merger) unknownDirective(d directive) error {
	return m.errorAt(d.value, true, "expected merge, replace or delete for $patch in %s", m.path).
		Hint(diag.DidYouMean(d.value.Value, []string{string(merge), string(replace), string(remove)}))
}

// A rule is a directive that kustomize takes for data.
type rule struct {
	key   string
	value *yaml.Node
}

// takeRules warns of the directives that are left in a map of the patch, or
// takes them out, to be applied to the merged map.
func (m *merger) takeRules(patch *yaml.Node) (*yaml.Node, []rule) {
	var rules []rule
	for key, value := range node.Entries(patch) {
		if isDirectiveKey(key.Value) && !node.IsNull(value) &&
			!m.rep.Keep(diag.LeakedDirective, source.Of(key), "%s in %s is not understood", key.Value, m.path) {
			rules = append(rules, rule{key.Value, value})
		}
	}
	if rules == nil {
		return patch, nil
	}
	return withoutFields(patch, isDirectiveKey), rules
}

// apply does to a merged map what the API server would.
func (r rule) apply(merged *yaml.Node) *yaml.Node {
	if !node.IsList(r.value) {
		return merged
	}
	if r.key == retainKeysKey {
		retained := texts(r.value)
		return withoutFields(merged, func(key string) bool { return !retained[key] })
	}
	_, field, _ := strings.Cut(r.key, "/")
	list := node.Get(merged, field)
	switch {
	case !node.IsList(list):
		return merged
	case strings.HasPrefix(r.key, orderPrefix):
		return node.With(merged, field, ordered(list, r.value.Content))
	default:
		deleted := texts(r.value)
		return node.With(merged, field, withoutItems(list, func(item *yaml.Node) bool {
			return node.IsScalar(item) && deleted[item.Value]
		}))
	}
}

// ordered puts the items that order names first, in that order. It names an
// item by its value, or by a map of its merge keys.
func ordered(list *yaml.Node, order []*yaml.Node) *yaml.Node {
	patterns := newPatterns(order)
	ranks := make(map[*yaml.Node]int, len(list.Content))
	for _, item := range list.Content {
		ranks[item] = patterns.first(item)
	}
	content := slices.Clone(list.Content)
	slices.SortStableFunc(content, func(a, b *yaml.Node) int { return cmp.Compare(ranks[a], ranks[b]) })
	return node.WithContent(list, content)
}

func texts(list *yaml.Node) map[string]bool {
	set := make(map[string]bool, len(list.Content))
	for _, item := range list.Content {
		set[item.Value] = true
	}
	return set
}

func withoutFields(n *yaml.Node, drop func(key string) bool) *yaml.Node {
	content := make([]*yaml.Node, 0, len(n.Content))
	for key, value := range node.Entries(n) {
		if !drop(key.Value) {
			content = append(content, key, value)
		}
	}
	return node.WithContent(n, content)
}

func withoutItems(list *yaml.Node, drop func(item *yaml.Node) bool) *yaml.Node {
	if !slices.ContainsFunc(list.Content, drop) {
		return list
	}
	return node.WithContent(list, slices.DeleteFunc(slices.Clone(list.Content), drop))
}
