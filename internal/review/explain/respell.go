package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/fieldpath"
)

// respelt returns a hint for a path that is lost at depth only because it is
// written as in JSONPath, or ends in a key with dots. Otherwise it returns "".
func (h *History) respelt(path fieldpath.Path, depth int) string {
	dottedKey := append(slices.Clip(path[:depth]), strings.Join(path[depth:], "."))
	indexed := regexp.MustCompile(`\.?\[(\d+)\]`).ReplaceAllString(path.String(), ".$1")
	selected := regexp.MustCompile(`([^.])\[`).ReplaceAllString(indexed, "$1.[")
	for _, meant := range []fieldpath.Path{dottedKey, fieldpath.Parse(selected)} {
		if h.has(meant) {
			return fmt.Sprintf("did you mean %q?", meant)
		}
	}
	return ""
}

func (h *History) has(path fieldpath.Path) bool {
	t, ok := h.root, true
	for _, segment := range path {
		if t, ok = t.follow(segment); !ok {
			break
		}
	}
	return ok
}
