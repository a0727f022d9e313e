// Package scalar says what a YAML scalar means, and how the YAML libraries
// would write it.
//
// kustomize has no single reading of a node. To print, hash or patch an object
// it writes the nodes as text with yaml v3, reads that text into Go values and
// turns those into JSON. Resolve and Entries give the outcome of those steps
// without taking them, for any combination of tag, style and text. Tests hold
// every function here to the library that it stands in for.
package scalar

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The types that JSON has for scalars.
const (
	Null Kind = iota
	Bool
	Number
	String
)

// Value is a scalar as JSON holds it.
type Value struct {
	Kind Kind
	// Integer means that a Number has not passed through floating point.
	Integer bool
	// Text is the content of a String, which is UTF-8 unless it came from
	// !!binary. For the other kinds it is what encoding/json writes: null, true,
	// false, 493, 1.5, 1e+21.
	Text string
	// Quirk is set if this is not the value that was written, and tells why.
	Quirk diag.Code
}

func null() Value { return Value{Kind: Null, Text: "null"} }

func text(s string) Value { return Value{Kind: String, Text: s} }

// typed reads s, the text of n, as a tag says. plain is the tag that s has by itself.
func typed(n *yaml.Node, s, tag, plain string) (Value, error) {
	switch tag {
	case node.TagNull, node.TagBool, node.TagInt, node.TagFloat, node.TagTimestamp:
	case node.TagBinary:
		data, err := base64.StdEncoding.DecodeString(s)
		if err != nil {
			return Value{}, diag.Errorf(source.Of(n), "expected base64 after !!binary")
		}
		return text(string(data)), nil
	default:
		return text(s), nil
	}
	switch {
	case tag == node.TagFloat && plain == node.TagInt:
		decimal, _ := parseInt(s)
		if i, err := strconv.ParseInt(decimal, 10, 64); err == nil {
			return float(n, float64(i), decimal)
		}
	case tag != plain:
	case tag == node.TagNull:
		return null(), nil
	case tag == node.TagBool:
		old, _ := parseOldBool(s)
		return Value{Kind: Bool, Text: strconv.FormatBool(old || s[0] == 't' || s[0] == 'T')}, nil
	case tag == node.TagInt:
		decimal, _ := parseInt(s)
		return Value{Kind: Number, Integer: true, Text: decimal}, nil
	case tag == node.TagFloat:
		f, _ := parseFloat(s)
		return float(n, f, writtenInteger(s))
	default:
		return timestamp(n, s)
	}
	return Value{}, misfit(n, tag)
}

func misfit(n *yaml.Node, tag string) error {
	if n.Style&yaml.TaggedStyle != 0 {
		return diag.Errorf(source.Of(n), "expected %s after %s", describeTag(tag), tag).Hint("remove the tag")
	}
	return diag.Errorf(source.Of(n), "expected %s, like the value that it replaces", describeTag(tag)).
		Hint("a replacement keeps the type of its target: to put a string there, quote the target's own value")
}

func describeTag(tag string) string {
	switch tag {
	case node.TagNull:
		return "null"
	case node.TagBool:
		return "true or false"
	case node.TagInt:
		return "an integer"
	case node.TagFloat:
		return "a number"
	}
	return "a date"
}

// float returns f, which was written as the given integer unless that is "".
func float(n *yaml.Node, f float64, integer string) (Value, error) {
	encoded, err := json.Marshal(f)
	if err != nil {
		return Value{}, diag.Errorf(source.Of(n), "expected a finite number: JSON has no infinity or NaN").
			Hint("quote it to make it a string")
	}
	v := Value{Kind: Number, Text: string(encoded)}
	if integer != "" && Rounds(integer, f) {
		v.Quirk = diag.RoundedInteger
	}
	return v, nil
}

// Rounds reports whether number is a decimal integer that no longer prints the
// same once it has become f.
func Rounds(number string, f float64) bool {
	const exactDigits = 15
	return len(number) > exactDigits && allDigits(strings.TrimPrefix(number, "-")) &&
		strconv.FormatFloat(f, 'f', -1, 64) != number
}

// writtenInteger returns s as JSON spells it if s is a decimal integer other
// than zero, of any size, and otherwise "".
func writtenInteger(s string) string {
	digits := strings.TrimLeft(strings.ReplaceAll(s, "_", ""), "+-0")
	switch {
	case !allDigits(digits):
		return ""
	case s[0] == '-':
		return "-" + digits
	}
	return digits
}

func timestamp(n *yaml.Node, s string) (Value, error) {
	t, _ := parseTime(s)
	encoded, err := t.MarshalText()
	if err != nil {
		return Value{}, diag.Errorf(source.Of(n), "expected a time zone within 24 hours of UTC").
			Hint("quote it to make it a string")
	}
	if string(encoded) == s {
		return text(s), nil
	}
	return Value{Kind: String, Text: string(encoded), Quirk: diag.RewrittenDate}, nil
}

// shortTag returns a tag in the form that the parser gives it.
func shortTag(tag string) string {
	if name, ok := strings.CutPrefix(tag, "tag:yaml.org,2002:"); ok {
		return "!!" + name
	}
	return tag
}
