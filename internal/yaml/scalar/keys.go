package scalar

import (
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// MaxSimpleKey is the length in bytes of the longest key that the libraries
// write without a ? before it.
const MaxSimpleKey = 128

// Entry is a key and its value.
type Entry struct {
	Key, Value *yaml.Node
	// Traits are those of the key.
	Traits Traits
}

// Entries returns the entries that kustomize finds in the map m, sorted, in
// buffer if they fit. Each key is a string and holds its final text.
// Keys that kustomize refuses for not being strings are taken as they are
// written, with a warning.
func Entries(buffer []Entry, m *yaml.Node, at Place, order Order, rep *diag.Reporter) ([]Entry, error) {
	entries := slices.Grow(buffer[:0], len(m.Content)/2)
	var merges []Entry
	for i := 0; i+1 < len(m.Content); i += 2 {
		key := m.Content[i]
		entry := Entry{key, m.Content[i+1], Scan(key.Value)}
		if key.LineComment != "" && isEmptyBlock(entry.Value) && !at.Inside(m).InFlow {
			rep.Warn(diag.NotPortable, source.Of(key), "it cannot write the comment after %s, which has been left empty", key.Value).
				Hint("move the comment to a line of its own")
		}
		isWrittenWord := key.Tag == "" && key.Style == 0 && IsWord(key.Value, entry.Traits) // As transformers write keys.
		if !IsVerbatim(key) && !isWrittenWord || key.Value == "<<" || entry.Traits&Invalid != 0 {
			if isMergeKey(key) {
				merges = append(merges, entry)
				continue
			}
			var err error
			entry.Key, err = readKey(key, at.Inside(m).InFlow, at.Nested, rep)
			if err != nil {
				return nil, err
			}
			entry.Traits = Scan(entry.Key.Value)
		}
		entries = append(entries, entry)
	}
	if i := order.Sort(entries); i > 0 {
		return nil, repeated(entries[i-1].Key, entries[i].Key)
	}
	switch len(merges) {
	case 0:
		return entries, nil
	case 1:
		return merge(slices.Clone(entries), merges[0], at.Inside(m), order, rep)
	}
	return nil, repeated(merges[0].Key, merges[1].Key)
}

// isEmptyBlock reports whether n is a map or list that an edit has emptied. yaml
// v3 writes its brackets below a comment on its key, where they cannot be read.
func isEmptyBlock(n *yaml.Node) bool {
	return !node.IsScalar(n) && len(n.Content) == 0 && n.Style&yaml.FlowStyle == 0
}

func repeated(first, second *yaml.Node) error {
	return diag.Errorf(source.Of(second), "key %q is repeated", second.Value).
		Also(source.Of(first), "it is first set here").Hint("remove one of the two")
}

// readKey returns a key as a string.
func readKey(key *yaml.Node, inFlow, nested bool, rep *diag.Reporter) (*yaml.Node, error) {
	if !node.IsScalar(key) {
		return nil, badKey(key)
	}
	at := source.Of(key)
	// A key on one line is never a block, and is quoted if it is empty.
	quoted := inFlow || key.Value == "" ||
		key.Style&stringStyles != 0 && len(key.Value) <= MaxSimpleKey && Scan(key.Value)&(Newline|Separator) == 0
	tag := tagAfterWriting(key, quoted)
	if _, nonFinite := parseNonFinite(key.Value); nonFinite && tag == node.TagFloat {
		key = node.String(at, key.Value)
	}
	v, err := Resolve(key, quoted)
	if err != nil {
		return nil, err
	}
	name := key.Value
	if tag == node.TagBinary || v.Quirk == diag.FoldedNewline && rep.Keep(v.Quirk, at, "a key") {
		name = v.Text
	}
	if !utf8.ValidString(name) {
		return nil, diag.Errorf(at, "expected a key in UTF-8")
	}
	// The root is read into a map with string keys, which takes any text but null.
	if v.Kind == Null || nested && tag != node.TagString && tag != node.TagMerge {
		rep.Warn(diag.NotPortable, at, "it refuses the key %q, which is not a string", key.Value).Hint("quote the key")
	}
	return node.String(at, name), nil
}

// isMergeKey reports whether key is a << that is written without quotes. Reading
// a file expands those, but a patch or a generator can make new ones.
func isMergeKey(key *yaml.Node) bool {
	if key.Value != "<<" {
		return false
	}
	tag := tagAfterWriting(key, false)
	isUnmarked := key.Style&stringStyles == 0 && (key.Tag == "" || key.Style&yaml.TaggedStyle == 0)
	return tag == node.TagMerge || tag == node.TagString && isUnmarked
}

// merge adds to entries what they lack of the maps under a merge key.
func merge(entries []Entry, from Entry, at Place, order Order, rep *diag.Reporter) ([]Entry, error) {
	maps := []*yaml.Node{from.Value}
	if node.IsList(from.Value) {
		maps = from.Value.Content
		at = at.Inside(from.Value)
	}
	taken := map[string]bool{from.Key.Value: true}
	for _, entry := range entries {
		taken[entry.Key.Value] = true
	}
	for _, m := range maps {
		if !node.IsMap(m) {
			return nil, diag.Errorf(source.Of(from.Key),
				"expected a map or a list of maps under the merge key <<, found %s", node.Describe(m))
		}
		more, err := Entries(nil, m, Place{InFlow: at.InFlow}, order, rep)
		if err != nil {
			return nil, err
		}
		for _, entry := range more {
			if !taken[entry.Key.Value] {
				taken[entry.Key.Value] = true
				entries = append(entries, entry)
			}
		}
	}
	order.Sort(entries)
	return entries, nil
}
