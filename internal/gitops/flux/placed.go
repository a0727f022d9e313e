package flux

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// placed returns now, the tree that old has become, with as much of old as is
// unchanged. field is the key of the nearest map or list above.
func (v *variables) placed(old, now *yaml.Node, field string) (*yaml.Node, error) {
	switch {
	case old.Kind == now.Kind && !hasDollar(old):
		return old, nil
	case node.IsMap(old) && node.IsMap(now):
		return v.placedMap(old, now, field)
	case node.IsList(old) && node.IsList(now) && len(old.Content) == len(now.Content):
		i := -1
		return node.Rewrite(old, func(_, item *yaml.Node) (*yaml.Node, error) {
			i++
			return v.placed(item, now.Content[i], field)
		})
	}
	value, err := yamlread.AsYAML11(node.Relocated(now, v.placeOf(old)), new(diag.Reporter))
	if err != nil {
		return nil, diag.Errorf(source.Of(old), "cannot substitute here: the result is no value that JSON has")
	}
	if value.Tag == node.TagString && value.Value == old.Value {
		return old, nil
	}
	v.checkType(old, now, value, field)
	return value, nil
}

func (v *variables) placedMap(old, now *yaml.Node, field string) (*yaml.Node, error) {
	// An index into old.Content for each key, as that is once it is substituted.
	before := make(map[string]int, len(old.Content)/2)
	for i := 0; i < len(old.Content); i += 2 {
		key := old.Content[i].Value
		if strings.Contains(key, "$") {
			key, _ = v.expand(key) // It has been expanded with the rest.
		}
		before[key] = i
	}
	var content []*yaml.Node
	written := make(map[string]int, len(before))
	for key, value := range node.Entries(now) {
		name, err := scalar.Key11(key)
		if err != nil {
			return nil, diag.Errorf(source.Of(old), "cannot substitute here: a key is no longer a string")
		}
		var oldKey, oldValue *yaml.Node
		if i, ok := before[key.Value]; ok {
			oldKey, oldValue = old.Content[i], old.Content[i+1]
		} else {
			// Only a value that breaks out of its place leads here, and it may be a Secret's.
			oldKey = node.String(source.Of(old).Secret(), "$")
			oldValue = oldKey
		}
		value, err = v.placed(oldValue, value, innerField(field, name, oldValue))
		if err != nil {
			return nil, err
		}
		key = oldKey
		if name != oldKey.Value {
			key = node.String(v.placeOf(oldKey), name)
		}
		if i, repeated := written[name]; repeated {
			content[i+1] = value
			continue
		}
		written[name] = len(content)
		content = append(content, key, value)
	}
	return node.WithContent(old, content), nil
}

// innerField names what a value lies in, as far as checkType cares.
func innerField(field, key string, value *yaml.Node) string {
	if node.IsScalar(value) && (field != "env" || key == "value") {
		return field
	}
	return key
}

// checkType warns where a value was plainly meant to stay a string, or where its text is not kept.
func (v *variables) checkType(old, pasted, value *yaml.Node, field string) {
	if value.Tag == node.TagString || len(v.unsetIn(v.parse(old.Value))) > 0 {
		return
	}
	// Flux writes labels anew, as strings.
	onlyStrings := slices.Contains([]string{"annotations", "data", "stringData", "env", "substitute"}, field)
	quoted := old.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && field != "labels"
	if respelt := node.IsScalar(value) && value.Tag != node.TagNull && value.Value != pasted.Value; onlyStrings || quoted || respelt {
		v.report.Warn(diag.ChangedType, source.Of(old), "once it is substituted, this is %s", node.Describe(value)).
			Also(source.Of(value), "the value comes from here").
			Hint("Flux pastes the value as text, once your quotes are gone: put quotes into the value itself")
	}
}
