package scalar

import (
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// YAML11 returns the value that sigs.k8s.io/yaml gives the scalar that n was
// parsed from: yes and off are booleans, and a date is a string.
func YAML11(n *yaml.Node) (Value, error) {
	tag := tag11(n)
	plain := impliedTag11(n.Value)
	if tag == node.TagTimestamp && plain == node.TagTimestamp {
		return text(n.Value), nil
	}
	return typed(n, n.Value, tag, plain)
}

func tag11(n *yaml.Node) string {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return shortTag(n.Tag)
	case n.Style&stringStyles != 0:
		return node.TagString
	case n.Tag == node.TagString && impliedTag(n.Value) != node.TagString:
		return node.TagString // No parser gave this tag: the node was made as a string.
	}
	return impliedTag11(n.Value)
}

// Key11 returns the string that sigs.k8s.io/yaml makes of a map key.
func Key11(n *yaml.Node) (string, error) {
	if !node.IsScalar(n) {
		return "", badKey(n)
	}
	tag := tag11(n)
	if f, ok := parseNonFinite(n.Value); ok && tag == node.TagFloat {
		return floatKey(f), nil
	}
	v, err := YAML11(n)
	switch {
	case err != nil:
		return "", err
	case v.Kind == Null:
		return "", badKey(n)
	case v.Integer:
		if _, err := strconv.ParseInt(v.Text, 10, 64); err != nil {
			return "", badKey(n)
		}
	case v.Kind == Number:
		f, _ := strconv.ParseFloat(v.Text, 64)
		return floatKey(f), nil
	}
	return v.Text, nil
}

func floatKey(f float64) string {
	return strings.NewReplacer("+Inf", ".inf", "Inf", ".inf", "NaN", ".nan").Replace(strconv.FormatFloat(f, 'g', -1, 32))
}

func badKey(n *yaml.Node) error {
	return diag.Errorf(source.Of(n), "expected a string as a key, found %s", node.Describe(n)).Hint("quote it")
}

// NeedsQuotesIn11 reports whether s, read as a YAML 1.1 document of one line, is
// anything but a string. It is kyaml's IsValueNonString.
func NeedsQuotesIn11(s string) bool {
	t := Scan(s)
	if s == "" || t&Newline != 0 {
		return false
	}
	if t&^(colon|hash) == 0 && t.fitPlain(s) {
		tag := impliedTag11(s)
		return tag != node.TagString && tag != node.TagTimestamp
	}
	var document any
	if yaml2.Unmarshal([]byte(s), &document) != nil {
		return false
	}
	_, isString := document.(string)
	return !isString
}
