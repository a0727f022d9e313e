package transformers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// ConfigMap generates a ConfigMap from the pairs that its sources hold. Values
// that are not UTF-8 go to binaryData.
func ConfigMap(g settings.Generator, pairs []settings.Pair, rep *diag.Reporter) (*resource.Resource, error) {
	pairs, err := sortedUnique(pairs)
	var text, binary []*yaml.Node
	for _, pair := range pairs {
		key, value := node.PlainKey(pair.Key.At, pair.Key.Value), pair.Value
		if utf8.ValidString(value.Value) {
			text = append(text, key, stringmap.String(value.At, value.Value))
		} else {
			binary = append(binary, key, stringmap.Base64(value.At, value.Value))
		}
	}
	var fields []*yaml.Node
	if text != nil {
		fields = append(fields, node.String(g.At, "data"), node.Map(g.At, text...))
	}
	if binary != nil {
		fields = append(fields, node.String(g.At, "binaryData"), node.Map(g.At, binary...))
	}
	r, nameErr := generated("ConfigMap", g, fields, rep)
	return r, errors.Join(err, nameErr)
}

// Secret generates a Secret from the pairs that its sources hold.
func Secret(g settings.SecretGenerator, pairs []settings.Pair, rep *diag.Reporter) (*resource.Resource, error) {
	pairs, err := sortedUnique(pairs)
	var data []*yaml.Node
	for _, pair := range pairs {
		key := node.PlainKey(pair.Key.At, pair.Key.Value)
		if lacksValue(pair) {
			key = secret.Mark(key)
		}
		data = append(data, key, stringmap.Base64(pair.Value.At, pair.Value.Value))
	}
	r, nameErr := generated("Secret", g.Generator, []*yaml.Node{
		node.String(g.At, "data"), node.Map(g.At, data...),
		node.String(g.At, "type"), stringmap.String(g.Type.At.Or(g.At), cmp.Or(g.Type.Value, "Opaque")),
	}, rep)
	return r, errors.Join(err, nameErr)
}

// lacksValue reports whether the key of a pair may be no key, but a line of a value
// that has several, or base64 that was cut at its padding.
func lacksValue(pair settings.Pair) bool { return strings.Trim(pair.Value.Value, "=") == "" }

func sortedUnique(pairs []settings.Pair) ([]settings.Pair, error) {
	pairs = slices.Clone(pairs)
	slices.SortStableFunc(pairs, func(a, b settings.Pair) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	var errs []error
	for i := 1; i < len(pairs); i++ {
		first, again := pairs[i-1].Key, pairs[i].Key
		if first.Value == again.Value {
			name := fmt.Sprintf("key %q", again.Value)
			if lacksValue(pairs[i]) && lacksValue(pairs[i-1]) || !secret.IsKey(again.Value) {
				name = "this key"
			}
			errs = append(errs, diag.Errorf(again.At, "%s is set twice", name).Also(first.At, "it is first set here"))
		}
	}
	return pairs, errors.Join(errs...)
}

func generated(kind string, g settings.Generator, fields []*yaml.Node, rep *diag.Reporter) (*resource.Resource, error) {
	if g.Name.Value == "" {
		return nil, diag.Errorf(g.At, "the generator needs a name")
	}
	if behaviors := []string{"create", "merge", "replace"}; g.Behavior.Value != "" && !slices.Contains(behaviors, g.Behavior.Value) {
		rep.Warn(diag.UnknownBehavior, g.Behavior.At, "%q", g.Behavior.Value).Hint(diag.DidYouMean(g.Behavior.Value, behaviors))
	}
	options := cmp.Or(g.Options, &settings.GeneratorOptions{})
	if options.Immutable {
		fields = append(fields, node.String(options.At, "immutable"), node.Scalar(options.At, node.TagBool, "true"))
	}
	metadata := metadataOf(g.Name, g.Namespace)
	if len(options.Labels) > 0 {
		metadata = node.With(metadata, "labels", quotedMap(options.Labels))
	}
	metadata = node.With(metadata, "annotations", stringsMap(g.At, options.Annotations))
	r, err := resource.New(object(g.At, kind, metadata, fields...))
	return r.Generated(resource.Behavior(g.Behavior.Value), !options.DisableNameSuffixHash), err
}

func object(at source.Pos, kind string, metadata *yaml.Node, fields ...*yaml.Node) *yaml.Node {
	return node.Map(at, append([]*yaml.Node{
		node.String(at, "apiVersion"), node.String(at, "v1"),
		node.String(at, "kind"), node.String(at, kind),
		node.String(at, "metadata"), metadata,
	}, fields...)...)
}

func metadataOf(name, namespace settings.Text) *yaml.Node {
	metadata := node.Map(name.At, node.String(name.At, "name"), stringmap.String(name.At, name.Value))
	if namespace.Value == "" {
		return metadata
	}
	return node.With(metadata, "namespace", stringmap.String(namespace.At, namespace.Value))
}

func stringsMap(at source.Pos, pairs settings.Pairs) *yaml.Node {
	var content []*yaml.Node
	for _, pair := range pairs {
		content = append(content, node.PlainKey(pair.Key.At, pair.Key.Value), stringmap.String(pair.Value.At, pair.Value.Value))
	}
	return node.Map(at, content...)
}

// quotedMap is stringsMap with every value in quotes, which patches inherit.
func quotedMap(pairs settings.Pairs) *yaml.Node {
	m := stringsMap(pairs[0].Key.At, pairs)
	for _, value := range node.Entries(m) {
		value.Style = yaml.SingleQuotedStyle
	}
	return m
}
