// Package yamlpath names a field of an object. It is the one notation that
// commands print and take: spec.containers.[name=app].args.0.
//
// Paths inside a kustomization have kustomize's quirks, and are followed by
// package fieldpath.
package yamlpath

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Path leads from the root of an object to a value.
type Path []Step

// Step leads from a map or a list to one of its values.
type Step struct {
	// Key is a key of a map, or the number of an item. As in a JSON pointer, only
	// the object tells which.
	Key string
	// Selector picks an item by its content. If there is a Key too, the Selector is
	// what is printed and the Key what is followed.
	Selector Selector

	// numbered means that Key was given as an item's, which decides what With creates.
	numbered bool
}

// Selector picks the item of a list that has all of its fields.
type Selector []Field

// Field is a key of an item and its value as text. An empty Key stands for the item itself.
type Field struct{ Key, Value string }

// Of returns the path that follows keys from the root.
func Of(keys ...string) Path { return Path(nil).Key(keys...) }

// Key returns the path that goes on from p through the keys of maps.
func (p Path) Key(keys ...string) Path {
	longer := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		longer = append(longer, Step{Key: key})
	}
	return longer
}

// Item returns the path to an item of the list at p. A selector is printed in place of the index.
func (p Path) Item(index int, selector ...Field) Path {
	return append(slices.Clip(p), Step{Key: strconv.Itoa(index), Selector: selector, numbered: true})
}

// String writes p as Parse reads it. Unless it has quotes or a selector of several
// fields, a kustomization takes it too.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, step := range p {
		parts[i] = step.String()
	}
	if len(p) > 0 && strings.HasPrefix(parts[0], "/") {
		parts[0] = bracketed(p[0].Key) // Or it would be a JSON pointer.
	}
	return strings.Join(parts, ".")
}

// Pointer writes the keys of p as a JSON pointer.
func (p Path) Pointer() string {
	var b strings.Builder
	for _, step := range p {
		b.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(step.Key, "~", "~0"), "/", "~1"))
	}
	return b.String()
}

// String writes s as it stands between the dots of a path.
func (s Step) String() string {
	switch {
	case len(s.Selector) > 0:
		return "[" + s.Selector.String() + "]"
	case s.Key == "" || strings.ContainsAny(s.Key, ".[") || strings.HasSuffix(s.Key, `\`) || !isPrintable(s.Key):
		return bracketed(s.Key)
	}
	return s.Key
}

// String writes s without its brackets: port=53,protocol=UDP.
func (s Selector) String() string {
	parts := make([]string, len(s))
	for i, field := range s {
		key := field.Key
		if !isName(key) {
			key = strconv.Quote(key)
		}
		parts[i] = key + "=" + quotedIfNeeded(field.Value, endsValue)
	}
	return strings.Join(parts, ",")
}

func bracketed(key string) string { return "[" + quotedIfNeeded(key, endsKey) + "]" }

// quotedIfNeeded leaves text as it is if, before a closing bracket, it reads back whole.
func quotedIfNeeded(text string, ends func(rest string) bool) string {
	if isPrintable(text) && !isQuoted(text) && plainLength(text+"]", ends) == len(text) {
		return text
	}
	return strconv.Quote(text)
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// WithoutIndexes returns p without the numbers of list items, which change as other items come and go.
func (p Path) WithoutIndexes() Path {
	return slices.DeleteFunc(slices.Clone(p), func(step Step) bool { return step.numbered && step.Selector == nil })
}
