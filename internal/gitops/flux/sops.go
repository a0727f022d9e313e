package flux

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

func isEncryptedFile(text string) bool {
	return strings.Contains(text, "sops") && strings.Contains(text, "ENC[")
}

// maskEncrypted replaces the encrypted values of Secrets, as flux build does.
func (c *Controller) maskEncrypted(objects *resmap.ResMap) {
	for slot, object := range objects.All() {
		if object.Id().Kind != "Secret" {
			continue
		}
		root := object.Node()
		sops := node.Get(root, "sops")
		whole := strings.HasPrefix(node.Text(sops, "mac"), "ENC[")
		// flux build searches the text of the Secret, and so finds the block in an encrypted file too.
		for _, value := range node.Entries(node.Get(root, "stringData")) {
			whole = whole || strings.Contains(value.Value, "sops:") && strings.Contains(value.Value, "mac: ENC[")
		}
		if whole {
			root = node.Without(root, "sops")
		}
		isJSON := whole && node.Text(root, "type") == "kubernetes.io/dockerconfigjson"
		for _, key := range []string{"data", "stringData"} {
			if values := node.Get(root, key); node.IsMap(values) {
				masked, _ := node.Rewrite(values, func(_, value *yaml.Node) (*yaml.Node, error) {
					return c.maskValue(value, whole, isJSON, key == "data"), nil
				})
				root = node.With(root, key, masked)
			}
		}
		objects.Set(slot, resource.Step{Action: "decryption", At: source.Of(sops)}, object.WithNode(root))
	}
}

// maskValue masks any value of a Secret that is encrypted whole, and otherwise one that is an encrypted file.
func (c *Controller) maskValue(value *yaml.Node, whole, isJSON, inBase64 bool) *yaml.Node {
	text := value.Value
	if decoded, err := base64.StdEncoding.DecodeString(text); inBase64 && err == nil {
		text = string(decoded)
	}
	if !whole && !isEncryptedFile(text) {
		return value
	}
	masked := gitops.Mask
	if c.options.Review {
		sum := sha256.Sum256([]byte(text))
		masked += hex.EncodeToString(sum[:8])
	}
	if isJSON {
		masked = `{"mask":"` + masked + `"}`
	}
	if inBase64 || !whole {
		masked = base64.StdEncoding.EncodeToString([]byte(masked))
	}
	return node.String(source.Of(value), masked)
}
