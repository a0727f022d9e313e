package validate

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

func configMap(f *field) {
	text, binary := f.get("data"), f.get("binaryData")
	for _, entry := range binary.entries() {
		if text.has(entry.key) {
			entry.asKey().forbid("together with "+text.get(entry.key).String()).
				Also(f.object.KeyAt(text.get(entry.key).path()), "first given here")
		}
	}
	storedData(text, binary)
}

// A stored value is one of a ConfigMap or Secret, with its base64 decoded.
type stored struct {
	*field
	content string
}

// storedData checks keys and size, and returns the values by key. Text wins over base64.
func storedData(text, encoded *field) map[string]stored {
	text.keysFollow(dataKey)
	encoded.keysFollow(dataKey)
	values := map[string]stored{}
	for _, entry := range encoded.entries() {
		content, _ := base64.StdEncoding.DecodeString(entry.text())
		values[entry.key] = stored{entry, string(content)}
	}
	for _, entry := range text.entries() {
		values[entry.key] = stored{entry, entry.text()}
	}
	size := 0
	var largest stored
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if !isEncrypted(value.content) {
			size += len(value.content)
		}
		if len(value.content) > len(largest.content) {
			largest = value
		}
	}
	if size > 1<<20 {
		largest.asKey().reportAt(text.object.KeyAt(largest.path()),
			"the values have %d bytes in all, over the limit of 1 MiB; the largest is %s", size, largest.field)
	}
	return values
}

func secretData(f *field) {
	text, encoded := f.get("stringData"), f.get("data")
	values := storedData(text, encoded)
	kind := f.get("type")
	// The Flux Operator fills it before the server sees it.
	if len(values) == 0 && f.get("metadata", "annotations", "fluxcd.controlplane.io/copyFrom").text() != "" {
		return
	}
	// need reports a Secret that has none of the keys.
	need := func(keys ...string) {
		for key := range values {
			if isPending(key) || slices.Contains(keys, key) {
				return
			}
		}
		if !text.isClosed() && !encoded.isClosed() {
			f.reportAt(f.object.At(kind.path()), "the type %s needs the key %s", kind.text(), strings.Join(keys, " or "))
		}
	}
	needJSON := func(key string) {
		need(key)
		var config map[string]any
		if value, ok := values[key]; ok && !isPending(value.content) && json.Unmarshal([]byte(value.content), &config) != nil {
			value.expected("a JSON object")
		}
	}
	switch kind.text() {
	case "kubernetes.io/tls":
		need("tls.crt")
		need("tls.key")
	case "kubernetes.io/basic-auth":
		need("username", "password")
	case "kubernetes.io/ssh-auth":
		need("ssh-privatekey")
		if key, ok := values["ssh-privatekey"]; ok && key.value == "" {
			key.missing()
		}
	case "kubernetes.io/dockerconfigjson":
		needJSON(".dockerconfigjson")
	case "kubernetes.io/dockercfg":
		needJSON(".dockercfg")
	case "kubernetes.io/service-account-token":
		f.get("metadata", "annotations").require("kubernetes.io/service-account.name")
	}
}
