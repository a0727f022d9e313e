package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/editargs"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Metadata names the field that holds labels, or annotations, for every object.
type Metadata string

// The kinds of Metadata.
const (
	Labels      Metadata = "commonLabels"
	Annotations Metadata = "commonAnnotations"
)

// AddPairs adds KEY:VALUE arguments. Unless force is set, each key must be new.
func (f *File) AddPairs(to Metadata, args []string, force bool) error {
	root, err := withArguments(f.root, string(to), args, force)
	if err == nil {
		f.root = root
	}
	return err
}

// SetPairs adds or overwrites KEY:VALUE arguments.
func (f *File) SetPairs(to Metadata, args []string) error {
	if to == Annotations {
		// Only here does kustomize check keys, by a rule near to that of Kubernetes.
		valid := regexp.MustCompile(`^([A-Za-z]([A-Za-z\d.-]{0,251}[A-Za-z\d])?/)?[A-Za-z\d]([\w.-]{0,61}[A-Za-z\d])?$`)
		for _, arg := range args {
			if key, _, _ := strings.Cut(arg, ":"); !valid.MatchString(key) {
				return diag.Errorf(source.Pos{}, "%q is not a valid annotation key", key).
					Hint("write KEY:VALUE, where KEY is an optional domain and a slash, then up to 63 letters, digits, '-', '_' and '.'")
			}
		}
	}
	return f.AddPairs(to, args, true)
}

// AddLabelsWithoutSelector adds KEY:VALUE arguments to the first entry of labels
// that leaves selectors alone and treats templates as asked, or to a new one.
func (f *File) AddLabelsWithoutSelector(args []string, templates, force bool) error {
	entries := itemsOf(f.root, "labels")
	i := slices.IndexFunc(entries, func(entry *yaml.Node) bool {
		return !isSet(entry, "includeSelectors") && isSet(entry, "includeTemplates") == templates
	})
	entry := newMap()
	if i >= 0 {
		entry = entries[i]
	}
	entry, err := withArguments(entry, "pairs", args, force)
	if err != nil {
		return err
	}
	if i < 0 && templates {
		entry = with(entry, "includeTemplates", newTrue())
	}
	f.root = withItem(f.root, "labels", i, entry)
	return nil
}

// RemovePairs removes the keys of a comma-separated list. Unless lenient is set, each must be there.
func (f *File) RemovePairs(from Metadata, list string, lenient bool) error {
	old := pairsOf(f.root, string(from))
	left := pairIndexes(old)
	rest := func() *yaml.Node {
		return withoutKeys(old, func(key *yaml.Node) bool { return left[keyText(key)] == 0 })
	}
	for name := range strings.SplitSeq(list, ",") {
		if name == "" {
			return errors.New("expected keys with commas between them, found an empty key")
		}
		if left[name] == 0 && !lenient {
			return diag.Errorf(f.place(string(from)), "%s has no key %q", from, name).
				Hint("pass --ignore-non-existence if that is as it should be").Hint(diag.DidYouMean(name, node.Keys(rest())))
		}
		delete(left, name)
	}
	if pairs := rest(); pairs != old {
		f.root = withPairs(f.root, string(from), pairs)
	}
	return nil
}

// withArguments returns m with KEY:VALUE arguments in a map field.
func withArguments(m *yaml.Node, name string, args []string, force bool) (*yaml.Node, error) {
	old := pairsOf(m, name)
	content := slices.Clone(old.Content)
	indexes := pairIndexes(old)
	for _, arg := range args {
		key, value, ok := editargs.ParsePair(arg)
		if !ok {
			return nil, fmt.Errorf("expected KEY:VALUE for %s, found nothing before the colon", name)
		}
		switch i := indexes[key]; {
		case i == 0:
			indexes[key] = len(content) + 1
			content = append(content, newText(key), newText(value))
		case i < len(old.Content) && !force:
			return nil, diag.Errorf(source.Of(old.Content[i-1]), "%s already has the key %q", name, key).
				Hint("pass --force to overwrite it")
		case node.Text(content[i]) != value:
			content[i] = newText(value)
		}
	}
	if slices.Equal(content, old.Content) {
		return m, nil
	}
	return withPairs(m, name, node.WithContent(old, content)), nil
}

// keyText returns the string that a key stands for: "true" for an unquoted yes.
func keyText(key *yaml.Node) string {
	if !source.Of(key).Known() {
		return key.Value
	}
	text, _ := scalar.Key11(key) // A bad key has been refused by settings.Decode.
	return text
}

// pairIndexes returns the place in pairs.Content of the last value under each key. None is 0.
func pairIndexes(pairs *yaml.Node) map[string]int {
	indexes := map[string]int{}
	for i := 1; i < len(pairs.Content); i += 2 {
		indexes[keyText(pairs.Content[i-1])] = i
	}
	return indexes
}

// pairsOf returns a map field, which is never nil. Unlike any other field, it
// is the sum of all its spellings, back to one that is null.
func pairsOf(m *yaml.Node, name string) *yaml.Node {
	pairs := field(m, name)
	if !node.IsMap(pairs) {
		return newMap()
	}
	spelling := keyOf(m, name).Value
	weaker := withoutKeys(m, func(key *yaml.Node) bool { return key.Value == spelling })
	own := pairIndexes(pairs)
	inherited := withoutKeys(pairsOf(weaker, name), func(key *yaml.Node) bool { return own[keyText(key)] > 0 })
	if len(inherited.Content) == 0 {
		return pairs
	}
	return node.WithContent(pairs, slices.Concat(pairs.Content, inherited.Content))
}

// withPairs sets a map field to what was derived from pairsOf. Taking the last key out removes it.
func withPairs(m *yaml.Node, name string, pairs *yaml.Node) *yaml.Node {
	if len(pairs.Content) == 0 {
		return without(m, name)
	}
	m = with(m, name, pairs)
	spelling := keyOf(m, name).Value
	return withoutKeys(m, func(key *yaml.Node) bool { return key.Value != spelling && strings.EqualFold(key.Value, name) })
}
