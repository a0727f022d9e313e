package resourceset

import (
	"go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// input is what the templates get on one run.
type input struct {
	root *yaml.Node
	// at is nowhere for a set that has no inputs.
	at source.Pos

	// data is root as a template sees it. It is nil until prepare has made it and the rest.
	data map[string]any
	// scalars holds those of root by their text.
	scalars map[string][]keyed
	// secrets is for secret.Carried.
	secrets []*yaml.Node
}

// keyed is a scalar, with the last key on the way to it.
type keyed struct {
	key string
	at  source.Pos
}

func (in *input) prepare(run *gitops.Run) error {
	if in.data != nil {
		return nil
	}
	text, err := emit.JSON(nil, in.root)
	if err != nil {
		return diag.At(in.at, err)
	}
	in.scalars = map[string][]keyed{}
	nodes := in.index(in.root, "")
	if err := run.Report.Spend(in.at, int64(budget.PerByte*len(text)+budget.PerNode*nodes)); err != nil {
		return err
	}
	in.secrets = run.SecretsIn(in.root)
	for _, value := range in.secrets {
		run.Report.Withhold(value.Value)
	}
	return diag.At(in.at, kubejson.Unmarshal(text, &in.data))
}

// index fills scalars, and returns the number of values.
func (in *input) index(n *yaml.Node, key string) (count int) {
	// More than a few with one text tell nothing.
	const enough = 8
	if node.IsScalar(n) && len(in.scalars[n.Value]) < enough {
		in.scalars[n.Value] = append(in.scalars[n.Value], keyed{key, source.Of(n)})
	}
	for _, item := range node.Items(n) {
		count += in.index(item, key)
	}
	for inner, value := range node.Entries(n) {
		count += in.index(value, inner.Value)
	}
	return count + 1
}

// placeOf returns that of the one value which has a text, and whose key a piece of a template names. Otherwise it returns nowhere.
func (in *input) placeOf(text, action string) (at source.Pos) {
	for _, each := range in.scalars[text] {
		if !diag.HasWord(action, each.key) {
			continue
		}
		if at.Known() {
			return source.Pos{}
		}
		at = each.at
	}
	return at
}
