package patch

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// ThreeWay returns the patch that client-side apply sends: it takes live to
// config, and deletes what only the last applied configuration has. It is
// strategic for a built-in kind, and a JSON merge patch for any other.
func ThreeWay(kind *apischema.Kind, lastApplied apiobject.Map, config apiobject.Object, live apiobject.Map) (Patch, error) {
	var original []byte
	if lastApplied != nil {
		original = apiobject.JSON(lastApplied)
	}
	modified, current := apiobject.JSON(config.Data), apiobject.JSON(live)
	p := Patch{Type: Merge}
	text, err := apiobject.Guard(func() ([]byte, error) {
		if !kind.BuiltIn {
			return jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		}
		p.Type = Strategic
		return strategicpatch.CreateThreeWayMergePatch(original, modified, current, rules{schema: kind.Schema, builtIn: true}, true)
	})
	if err == nil {
		p.Value, err = apiobject.ParseJSON(text)
		return p, err
	}
	if path, keys := keylessItem(kind, config.Data); path != nil {
		return p, errorf(config, config.At(path), "%s does not contain declared merge key: %s", path, strings.Join(keys, ", "))
	}
	const badKeys = "kubectl cannot work out a patch: the items of a list, here, in the live object or in its last-applied annotation, " +
		"lack their keys or repeat them"
	return p, errorf(config, config.At(nil), badKeys).Hint("apply with --server-side")
}
