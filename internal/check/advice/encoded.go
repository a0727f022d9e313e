package advice

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// encodedCopy warns of a replacement between a Secret's data, which is base64, and
// a field that holds plain text. A field of which kply knows nothing may want either.
func (x *Build) encodedCopy(o *object, e edit) {
	r := x.replacements[e.At]
	if r == nil || r.Source == nil {
		return
	}
	kind, from := r.Source.Kind.Value, r.Source.FieldPath.Value
	isFromSecret := kind == secret.Kind || kind == "" && e.From.IsSecret()
	isEncoded := isFromSecret && (from == "data" || strings.HasPrefix(from, "data."))
	for _, c := range e.changes() {
		if len(c.path) == 0 || !new(differ).isSame(c.new, c.path.Get(o.Node())) {
			continue
		}
		switch intoSecret := o.Id().Kind == secret.Kind && c.path[0].Key == "data"; {
		case isEncoded && !intoSecret && holdsText(c.path) && !speaksOfEncoding(c.path.String()):
			x.Warn(diag.EncodedCopy, e.At, "%s gets the base64 of a Secret's %s, not its value", o, from).
				Also(r.Source.FieldPath.At, "it is read here")
		case !isEncoded && intoSecret && !isBase64(node.Text(c.new)):
			x.Warn(diag.EncodedCopy, e.At, "the data of %s takes base64, and gets plain text", o).Hint("write to stringData")
		}
	}
}

// encodedVars does the same for the vars that read a Secret's data.
func (x *Build) encodedVars() {
	encoded := map[string]settings.Var{}
	for _, w := range x.written {
		for _, v := range w.Vars {
			if v.Object.Kind.Value == secret.Kind && strings.HasPrefix(v.Field.Path.Value, "data.") {
				encoded[v.Name.Value] = v
			}
		}
	}
	if len(encoded) == 0 {
		return
	}
	for _, o := range x.objects {
		i := slices.IndexFunc(o.edits, func(e edit) bool { return e.Action == actionVars })
		if i < 0 {
			continue
		}
		for _, c := range o.edits[i].changes() {
			if o.Id().Kind == secret.Kind && c.path[0].Key == "data" || !holdsText(c.path) || speaksOfEncoding(c.path.String()) {
				continue
			}
			for _, name := range varsIn(c.old) {
				if v, ok := encoded[name]; ok {
					x.Warn(diag.EncodedCopy, v.Field.Path.At, "%s gets the base64 of a Secret's %s, not its value", o, v.Field.Path.Value)
				}
			}
		}
	}
}

// varsIn returns the NAME of each $(NAME) in a value.
func varsIn(n *yaml.Node) (names []string) {
	for leaf := range leaves(n) {
		for _, rest := range strings.Split(leaf.Value, "$(")[1:] {
			name, _, _ := strings.Cut(rest, ")")
			names = append(names, name)
		}
	}
	return names
}

func holdsText(path yamlpath.Path) bool {
	keys := []string{"env", "args", "command", "labels", "annotations", "httpHeaders", "host", "hosts", "dnsNames", "url", "email", "image"}
	isText := func(step yamlpath.Step) bool { return slices.Contains(keys, step.Key) }
	return path[0].Key == "data" || path[0].Key == "stringData" || slices.ContainsFunc(path, isText)
}

func speaksOfEncoding(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	words := []string{"base64", "b64", "encoded", "cabundle", "cadata", "checksum", "hash"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil || strings.Contains(text, "${") || strings.HasPrefix(text, "ENC[")
}
