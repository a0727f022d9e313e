package advice

import (
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// maxKeysBeside bounds the search. Among more keys, a similar one is no sign of a typo.
const maxKeysBeside = 500

// misspeltKeys warns of a replace that adds a key beside one that is nearly the
// same. Many trees rely on replace adding a key, so without a near miss it is silent.
func (x *Build) misspeltKeys(o *object, e edit) {
	for _, operation := range node.Items(e.Patch) {
		written := node.Get(operation, "path")
		if node.Text(operation, "op") != "replace" || !strings.HasPrefix(node.Text(written), "/") {
			continue
		}
		path, err := yamlpath.Parse(written.Value)
		if err != nil || len(path) == 0 || x.finder.Follow(e.before, path) != nil || x.finder.Follow(e.after, path) == nil {
			continue
		}
		key := keyAbove(path, 0)
		above := path[:len(path)-1]
		before, after := x.finder.Follow(e.before, above), x.finder.Follow(e.after, above)
		if !node.IsMap(before) || len(before.Content) > 2*maxKeysBeside {
			continue
		}
		for other, value := range node.Entries(before) {
			// A patch that also changes the other key knows of both.
			if !secret.Is(other) && isTypo(key, other.Value) && new(differ).isSame(value, node.Get(after, other.Value)) {
				x.Warn(diag.MisspeltPatchKey, source.Of(written), "%s has %s, and no %s", o, other.Value, key).
					Also(source.Of(other), "this keeps its value").Hint("write " + other.Value + ", or use op: add if a new key is meant")
				break
			}
		}
	}
}

// isTypo leaves out short keys, which are often near each other on purpose.
func isTypo(key, other string) bool {
	const short = 5
	return strings.EqualFold(key, other) || max(len(key), len(other)) >= short && diag.IsTypo(key, other)
}
