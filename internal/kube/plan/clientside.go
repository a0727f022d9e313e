package plan

import (
	"cmp"
	"maps"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/kube/patch"
	"github.com/kply/kply/internal/support/diag"
)

func (p *planner) applyClientSide(kind *apischema.Kind, config, live apiobject.Object) (Step, error) {
	client := apiserver.Client{Kind: kind, Manager: cmp.Or(p.Manager, "kubectl-client-side-apply"), Now: p.Now}
	p.warnOfCollisions(kind, config)
	config.Data = lastapplied.With(config.Data, lastapplied.Encode(config.Data))
	if live.Data == nil {
		config.Data = apiobject.Clone(config.Data)
		dropNulls(config.Data)
		result, err := client.Update(nil, config)
		return Step{Result: result, Request: &Request{"create", config.Data}}, err
	}

	previous, err := lastapplied.Get(live)
	if err != nil {
		return Step{}, err
	}
	change, err := patch.ThreeWay(kind, previous, config, live.Data)
	if err != nil {
		return Step{}, err
	}
	request := &Request{string(change.Type), apiobject.MapAt(change.Value)}
	if len(request.Body) == 0 {
		return Step{Result: apiserver.Decode(kind, live.Data)}, nil
	}
	config.Data, err = change.Apply(apiobject.Object{Data: live.Data, Node: config.Node}, kind)
	if err != nil {
		return Step{}, err
	}
	result, err := client.Update(live.Data, config)
	return Step{Result: result, Request: request}, err
}

// dropNulls does what kubectl does before it creates an object.
func dropNulls(value any) {
	m := apiobject.MapAt(value)
	maps.DeleteFunc(m, func(_ string, child any) bool { return child == nil })
	for _, child := range m {
		dropNulls(child)
	}
	for _, item := range apiobject.ListAt(value) {
		dropNulls(item)
	}
}

func (p *planner) warnOfCollisions(kind *apischema.Kind, config apiobject.Object) {
	if !kind.BuiltIn {
		return
	}
	for _, c := range patch.Collisions(kind, config.Data) {
		warning := p.rep.Warn(diag.CollapsedItems, config.At(c.Item), "%s: client-side apply tells the items of %s apart by %s alone",
			apiobject.Describe(config.Data), c.List, c.Key).Also(config.At(c.Earlier), "the other item")
		if c.Distinct {
			warning.Hint("apply with --server-side, which keeps both")
		}
	}
}
