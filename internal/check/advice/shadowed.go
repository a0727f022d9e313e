package advice

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// shadowedData warns of an edit of a Secret's data that the server drops for the
// stringData that was there before. The other way round, the edit wins as it should.
func (x *Build) shadowedData(o *object, e edit) {
	if o.Id().Kind != secret.Kind || o.Id().APIVersion != "v1" || node.Get(e.before, "stringData") == nil {
		return
	}
	values := func(root *yaml.Node, field string) map[string]*yaml.Node {
		byKey := map[string]*yaml.Node{}
		for key, value := range node.Entries(node.Get(root, field)) {
			byKey[key.Value] = value
		}
		return byKey
	}
	before := values(e.before, "data")
	shadows := values(e.before, "stringData")
	final := values(o.Node(), "stringData")
	for key, value := range node.Entries(node.Get(e.after, "data")) {
		shadow := final[key.Value]
		if shadow != nil && source.Of(shadow) == source.Of(shadows[key.Value]) && node.Text(value) != node.Text(before[key.Value]) {
			x.Warn(diag.ShadowedData, source.Of(value), "%s of %s", secret.Shown(key), o).Also(source.Of(shadow), "this value is deployed")
		}
	}
}
