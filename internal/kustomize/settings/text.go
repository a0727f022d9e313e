package settings

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Text is a string with the place where it was written. An empty one is the
// zero Text, except in a list or in Pairs.
type Text struct {
	Value string
	At    source.Pos
	// Style says how positions inside the string map to the file.
	Style yaml.Style
}

// Node returns t as a scalar in its own place.
func (t Text) Node() *yaml.Node {
	n := node.String(t.At, t.Value)
	n.Style = t.Style
	return n
}

// Values returns the strings of texts.
func Values(texts []Text) []string {
	values := make([]string, len(texts))
	for i, t := range texts {
		values[i] = t.Value
	}
	return values
}

// Pair is one entry of a map of strings.
type Pair struct {
	Key, Value Text
	// Bare means that it is a line of an env file that has no =.
	Bare bool
}

// Pairs is a map of strings, sorted by key.
type Pairs []Pair

// Get returns the value under key.
func (p Pairs) Get(key string) (value Text, ok bool) {
	i, ok := slices.BinarySearchFunc(p, key, func(pair Pair, key string) int { return strings.Compare(pair.Key.Value, key) })
	if !ok {
		return Text{}, false
	}
	return p[i].Value, true
}

// Over returns the entries of p, and those of defaults whose keys p lacks.
func (p Pairs) Over(defaults Pairs) Pairs {
	all := slices.Concat(p, defaults)
	slices.SortStableFunc(all, func(a, b Pair) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	return slices.CompactFunc(all, func(a, b Pair) bool { return a.Key.Value == b.Key.Value })
}

// Int is a whole number with the place where it was written.
type Int struct {
	Value int64
	At    source.Pos
}

// OneOrMore is a list of texts, of which one alone may be written without the list.
type OneOrMore []Text
