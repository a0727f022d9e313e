package emit

// kustomize reads its JSON with a YAML parser, to which not all JSON is the same.

import (
	"strings"
	"unicode/utf8"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	// nextLine is a line break in YAML 1.1, which JSON does not escape.
	nextLine = '\u0085'
	// maxKey is how many characters of JSON the parser takes for a key, quotes included.
	maxKey = 1024
)

// isRefused reports whether JSON leaves r as it is while YAML wants it escaped.
func isRefused(r rune) bool {
	return 0x7F <= r && r <= 0x9F && r != nextLine || r == 0xFFFE || r == 0xFFFF
}

// reread returns what the parser makes of s, the string in n.
func reread(n *yaml.Node, s string) (string, error) {
	if strings.ContainsFunc(s, isRefused) {
		return "", diag.Errorf(source.Of(n), "expected text, found a control character that kustomize cannot print").
			Hint("remove any of U+007F to U+009F, U+FFFE and U+FFFF, which often come from text decoded in the wrong encoding")
	}
	if !strings.ContainsRune(s, nextLine) && utf8.ValidString(s) {
		return s, nil
	}
	var read string
	if yaml2.Unmarshal(appendString(nil, s), &read) != nil {
		return "", diag.Errorf(source.Of(n), "kustomize cannot print a document marker after the character U+0085").
			Hint("write a newline instead")
	}
	return read, nil
}

// checkKey refuses a key that the parser would not take for one.
func checkKey(key *yaml.Node) error {
	if strings.ContainsFunc(key.Value, isRefused) || strings.ContainsRune(key.Value, nextLine) {
		return diag.Errorf(source.Of(key), "key %q holds a control character that kustomize cannot print", key.Value)
	}
	if utf8.RuneCount(appendString(nil, key.Value)) > maxKey {
		return diag.Errorf(source.Of(key), "key is too long: kustomize prints at most %d characters", maxKey-len(`""`))
	}
	return nil
}
