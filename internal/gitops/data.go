package gitops

import (
	"github.com/kply/kply/internal/helm/values"

	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Mask stands for a value that SOPS has encrypted.
const Mask = "**SOPS**"

// IsMasked reports whether a value of a Secret is a mask, or is what one stands for.
func IsMasked(value string) bool {
	return strings.HasPrefix(value, Mask) || strings.HasPrefix(value, "ENC[AES256_GCM,")
}

// DataOf returns the data of a ConfigMap or a Secret as the API server holds it. Of two pairs with one key, the later counts.
func DataOf(object *resource.Resource) (pairs []settings.Pair, err error) {
	isSecret := object.Id().Kind == secret.Kind
	add := func(field string, inBase64 bool) {
		for key, value := range node.Entries(node.Get(object.Node(), field)) {
			text := settings.Text{Value: node.Text(value), At: source.Of(value), Style: value.Style}
			if isSecret {
				text.At = text.At.Secret()
			}
			if inBase64 && !IsMasked(text.Value) {
				decoded, decodeErr := base64.StdEncoding.DecodeString(text.Value)
				text = (settings.Text{Value: string(decoded), At: text.At})
				if decodeErr != nil {
					err = errors.Join(err, diag.Errorf(text.At, "the value of %s in %s is not base64", key.Value, object.Id()))
				}
			}
			pairs = append(pairs, settings.Pair{Key: settings.Text{Value: key.Value, At: source.Of(key)}, Value: text})
		}
	}
	add("data", isSecret)
	if isSecret {
		add("stringData", false)
	}
	return pairs, err
}

// ValuesIn reads the values of a chart from a text in an object. Where that is a block, or the content of a file, they are placed there.
func (r *Run) ValuesIn(text settings.Text) (values.Map, error) {
	rep := r.Report.Fork() // Its warnings are about kustomize.
	if name := r.Files().ContentOf(text.At); name != "" && !text.At.IsSecret() {
		file, err := yamlread.Decode(r.Files(), name, []byte(text.Value))
		if err != nil {
			return nil, err
		}
		return values.Read(file, rep)
	}
	host := node.String(text.At, text.Value)
	host.Style = text.Style
	return values.ReadInline(host, r.Files().File(text.At), rep)
}

// SecretsIn returns, for secret.Carried, what a part of the unit's definition has from Secrets: the
// marked values, and the secret pieces of them. A value may be YAML, of which a template shows only a piece.
func (r *Run) SecretsIn(part *yaml.Node) []*yaml.Node {
	marked := secret.Marked(part)
	secrets := slices.Clone(marked)
	for _, value := range marked {
		for _, piece := range r.secretPieces(value) {
			secrets = append(secrets, secret.Spellings(piece)...)
		}
	}
	return secrets
}

// secretPieces returns the texts that the units above have put into a marked value, and every
// value in its YAML: a replacement may have written any of them, and leaves no trace of which.
func (r *Run) secretPieces(marked *yaml.Node) []string {
	documents, _ := yamlread.InlineDocuments(marked, nil, r.Report.Fork()) // What is not YAML has no values.
	return append(r.Report.WithheldIn(marked.Value), valuesIn(documents)...)
}

// valuesIn returns the scalars of some trees, without keys, and without those that can hold no secret.
func valuesIn(trees []*yaml.Node) (values []string) {
	for _, n := range trees {
		if node.IsScalar(n) && n.Value != "" && n.Tag != node.TagBool && n.Tag != node.TagNull {
			values = append(values, n.Value)
		}
		for _, value := range node.Entries(n) {
			values = append(values, valuesIn([]*yaml.Node{value})...)
		}
		if node.IsList(n) {
			values = append(values, valuesIn(n.Content)...)
		}
	}
	return values
}

// ValuesOf returns the values of a chart that a part of an object holds, as the API server has them.
func ValuesOf(written *yaml.Node) (values.Map, error) {
	if node.IsNull(written) {
		return values.Map{}, nil
	}
	text, err := emit.JSON(nil, written)
	if err != nil {
		return nil, diag.At(source.Of(written), err)
	}
	return values.OfJSON(text, written)
}
