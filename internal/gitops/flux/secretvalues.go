package flux

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// hidden is a scalar among values that came from a Secret.
type hidden struct{ value any }

func hide(value any) any { return hidden{value} }

// standIn keeps the type of a value, so that the chart fails as it does with the real one.
func standIn(value any) any {
	switch value := value.(type) {
	case string:
		if value != "" {
			return "hidden"
		}
	case int64, float64:
		return 1
	}
	return value
}

// concealed masks what SOPS has encrypted in a HelmRelease itself, and hides what a variable brought from a Secret. It edits value in place.
func (c *Controller) concealed(value any, written *yaml.Node) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range node.Entries(written) {
			if inner, ok := value[key.Value]; ok {
				value[key.Value] = c.concealed(inner, child)
			}
		}
	case []any:
		for i, child := range node.Items(written) {
			value[i] = c.concealed(value[i], child)
		}
	default:
		if gitops.IsMasked(written.Value) {
			return c.maskFor(written.Value)
		}
		if secret.Is(written) {
			return hide(value)
		}
	}
	return value
}

// maskFor returns the mask of an encrypted value, which may be one already.
func (c *Controller) maskFor(encrypted string) string {
	if strings.HasPrefix(encrypted, gitops.Mask) {
		return encrypted
	}
	return c.maskValue(node.String(source.Pos{}, encrypted), true, false, false).Value
}

// secretValues holds the texts by which a Secret's values show in a chart's objects, marked.
type secretValues []*yaml.Node

func (s secretValues) with(value any) secretValues {
	text := fmt.Sprint(value)
	if _, isBool := value.(bool); isBool || value == nil || text == "" {
		return s
	}
	return append(s, secret.Spellings(text)...)
}

// withholdFrom makes the texts known to the units that the chart renders, which may get them inside longer ones.
func (s secretValues) withholdFrom(rep *diag.Reporter) {
	for _, text := range s {
		rep.Withhold(text.Value)
	}
}

func (s secretValues) markedIn(object *resource.Resource) *resource.Resource {
	if s == nil {
		return object
	}
	return object.WithNode(secret.Carried(node.List(source.Pos{}, s...), object.Node()))
}
