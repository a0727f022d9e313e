package redact

import "testing"

func TestTextLeavesPublicURLsAlone(t *testing.T) {
	for _, text := range []string{
		"- ssh://git@git.example/a/b?ref=v1&timeout=90",
		"- https://cdn.example:8443/shop@1.2/all.yaml",
		"- http://[::1]:8443/shop@1.2/all.yaml",
		"- file:///srv/me@home/shop",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
