// Package jsonschema checks a chart's values against a JSON Schema of draft 4, 6, 7, 2019-09 or 2020-12.
//
// Tests hold it to the library that Helm uses. kply does not link that one, which
// compiles its own schemas at every start, quotes values in its messages, and
// cannot be stopped. Here the work is bounded, and no message holds a value.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct{ root *schema }

// Options say how to reach the documents that a schema refers to. It can never reach a file.
type Options struct {
	// Fetch returns the document at an http or https URL. What it cannot give, or all if it is nil, becomes a Gap.
	Fetch func(url string) ([]byte, error)
	// IgnoreURNs lets a reference to an unknown urn: allow every value, as Helm 4 does.
	IgnoreURNs bool
}

// A Violation is one way in which a value breaks a schema.
type Violation struct {
	// Path holds the keys, and the numbers of items, that lead to the value.
	Path []string
	// OfKey means that the last key of Path is at fault, and not its value.
	OfKey bool
	// Message quotes the schema at most.
	Message string
	// Known holds the keys that the schema has in place of one that it does not allow.
	Known []string
}

// A Gap is a document that could not be had. What it would have judged counts as valid.
type Gap struct {
	URL string
	// Err is that of Options.Fetch, if there is one.
	Err error
}

// Verdict is the outcome of a validation. The value is known to be valid only if both lists are empty.
type Verdict struct {
	Violations []Violation
	Gaps       []Gap
}

// Compile reads a schema, and all that it refers to.
func Compile(text []byte, options Options) (*Schema, error) {
	c := newCompiler(options)
	top, err := c.addDocument(ownURL, text)
	if err == nil {
		err = c.link(top.root)
	}
	if c.unknownDraft != nil {
		return &Schema{&schema{gap: c.unknownDraft}}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Schema{top.root}, nil
}

// Validate judges a value made of map[string]any, []any, string, bool, float64, int64 and nil.
// It fails only if the schema takes too long.
func (s *Schema) Validate(value any) (Verdict, error) {
	v := validator{}
	v.check(s.root, value, nil, 0)
	if v.steps > maxSteps {
		return Verdict{}, fmt.Errorf("checking the values takes more than %d steps", maxSteps)
	}
	return v.Verdict, nil
}

// MayReachOut reports whether a validator could be led to open a file or a URL by a schema.
// It leans on no validator's rules, and so is true of some harmless schemas too.
func MayReachOut(text []byte) bool {
	var document any
	err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &document)
	return err != nil || reachesOut(document, true)
}

func reachesOut(value any, isRoot bool) bool {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if reachesOut(item, false) {
				return true
			}
		}
	case map[string]any:
		for key, inner := range value {
			text, isText := inner.(string)
			if isText && leadsOut(key, text, isRoot) || reachesOut(inner, false) {
				return true
			}
		}
	}
	return false
}

func leadsOut(keyword, text string, isRoot bool) bool {
	isFragment := strings.HasPrefix(text, "#")
	switch keyword {
	case "$ref", "$dynamicRef", "$recursiveRef":
		return !isFragment
	case "$id", "id": // It changes what a fragment is a fragment of.
		return !isFragment && !isRoot
	case "$schema":
		_, isKnown := draftAt(text)
		return !isKnown
	}
	return false
}
