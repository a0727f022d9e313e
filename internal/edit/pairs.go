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
	pairs := old
	for name := range strings.SplitSeq(list, ",") {
		if name == "" {
			return errors.New("expected keys with commas between them, found an empty key")
		}
		rest := withoutKeys(pairs, func(key *yaml.Node) bool { return keyText(key) == name })
		if rest == pairs && !lenient {
			var keys []string
			for key := range node.Entries(pairs) {
				keys = append(keys, key.Value)
			}
			return diag.Errorf(f.place(string(from)), "%s has no key %q", from, name).
				Hint("pass --ignore-non-existence if that is as it should be").Hint(diag.DidYouMean(name, keys))
		}
		pairs = rest
	}
	if pairs != old {
		f.root = withPairs(f.root, string(from), pairs)
	}
	return nil
}

// withArguments returns m with KEY:VALUE arguments in a map field.
func withArguments(m *yaml.Node, name string, args []string, force bool) (*yaml.Node, error) {
	old := pairsOf(m, name)
	pairs := old
	for _, arg := range args {
		key, value, ok := editargs.ParsePair(arg)
		if !ok {
			return nil, fmt.Errorf("expected KEY:VALUE for %s, found nothing before the colon", name)
		}
		if i := pairIndex(old, key); i >= 0 && !force {
			return nil, diag.Errorf(source.Of(old.Content[i]), "%s already has the key %q", name, key).Hint("pass --force to overwrite it")
		}
		switch i := pairIndex(pairs, key); {
		case i < 0:
			pairs = node.WithContent(pairs, slices.Concat(pairs.Content, []*yaml.Node{newText(key), newText(value)}))
		case node.Text(pairs.Content[i+1]) != value:
			pairs = node.WithChild(pairs, i+1, newText(value))
		}
	}
	if pairs == old {
		return m, nil
	}
	return withPairs(m, name, pairs), nil
}

// keyText returns the string that a key stands for: "true" for an unquoted yes.
func keyText(key *yaml.Node) string {
	if !source.Of(key).Known() {
		return key.Value
	}
	text, _ := scalar.Key11(key) // A bad key has been refused by settings.Decode.
	return text
}

// pairIndex returns the place in pairs.Content of the last key of that name, or -1.
func pairIndex(pairs *yaml.Node, name string) int {
	for i := len(pairs.Content) - 2; i >= 0; i -= 2 {
		if keyText(pairs.Content[i]) == name {
			return i
		}
	}
	return -1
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
	for key, value := range node.Entries(pairsOf(weaker, name)) {
		if pairIndex(field(m, name), keyText(key)) < 0 {
			pairs = node.WithContent(pairs, slices.Concat(pairs.Content, []*yaml.Node{key, value}))
		}
	}
	return pairs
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
