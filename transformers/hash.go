package transformers

import (
	"crypto/sha256"
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Hash ends the name of each object that needs it with a hash of its content.
func Hash(m *resmap.ResMap) error {
	for slot, r := range m.All() {
		if !r.NeedsHash() {
			continue
		}
		step := resource.Step{Action: "name hash", At: source.Of(r.Node())}
		// JSON may take six bytes for one, in a buffer that grows.
		const copies = 4
		if err := growth.PayBriefly(r.Node(), copies, step.At, m.Report); err != nil {
			return err
		}
		content, err := hashedContent(r)
		if err != nil {
			return diag.At(step.At, err)
		}
		r = remembered(m, r)
		name := node.Overwritten(node.Get(r.Node(), "metadata", "name"), step.At, "", r.Id().Name+"-"+hashSuffix(content))
		m.Set(slot, step, r.WithNode(node.WithPath(r.Node(), name, "metadata", "name")))
	}
	return nil
}

// hashSuffix spells ten hex digits so that they form neither a word nor a number.
func hashSuffix(content []byte) string {
	const digits = "gh2k456789mbcdtf"
	sum := sha256.Sum256(content)
	suffix := make([]byte, 0, 10)
	for _, b := range sum[:5] {
		suffix = append(suffix, digits[b>>4], digits[b&0xf])
	}
	return string(suffix)
}

// hashedContent returns the JSON that kustomize hashes. Its name is always empty.
func hashedContent(r *resource.Resource) ([]byte, error) {
	kind := r.Id().Kind
	root := r.Node()
	content := []byte("{")
	var err error
	field := func(key string, always bool) {
		if value := node.Get(root, key); err == nil && (always || node.IsMap(value)) {
			content, err = appendHashed(append(content, `"`+key+`":`...), value)
			content = append(content, ',')
		}
	}
	switch kind {
	case "ConfigMap":
		field("binaryData", false)
		field("data", true)
		content = append(content, `"kind":"ConfigMap","name":"",`...)
	case "Secret":
		field("data", true)
		content = append(content, `"kind":"Secret","name":"",`...)
		field("stringData", false)
		field("type", true)
	default:
		return nil, diag.Errorf(source.Of(root), "%s cannot have a hash suffix: only a ConfigMap or a Secret can", r.Id()).
			Hint("switch the suffix off, with disableNameSuffixHash for a generator")
	}
	content[len(content)-1] = '}'
	return content, err
}

func appendHashed(content []byte, value *yaml.Node) ([]byte, error) {
	switch {
	case node.IsList(value):
		return append(content, "null"...), nil
	case !node.IsMap(value):
		text, err := json.Marshal(node.Raw(value))
		return append(content, text...), err
	}
	allStrings := true
	for _, each := range node.Entries(value) {
		allStrings = allStrings && each.Tag == node.TagString
	}
	if allStrings {
		return emit.JSON(content, value)
	}
	// Numbers pass through floating point on their way to the hash.
	text, err := emit.JSON(nil, value)
	var decoded any
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if err == nil {
		text, err = json.Marshal(decoded)
	}
	return append(content, text...), err
}
