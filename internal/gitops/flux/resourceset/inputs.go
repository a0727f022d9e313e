package resourceset

import (
	"cmp"
	"hash/adler32"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	providerKind    = "ResourceSetInputProvider"
	maxPermutations = 10_000
)

type providerReference struct {
	At         source.Pos `key:"-"`
	Kind, Name settings.Text
	Selector   *yaml.Node
}

// provider is an object that gives inputs: the ResourceSet itself, or a ResourceSetInputProvider.
type provider struct {
	kind, name string
	at         source.Pos
	inputs     []*yaml.Node
}

// allInputs returns one input for each time that the templates run.
func (g *generator) allInputs() ([]*input, error) {
	strategy := g.InputStrategy.Name
	if !slices.Contains([]string{"", "Flatten", "Permute"}, strategy.Value) {
		return nil, diag.Errorf(strategy.At, "expected Flatten or Permute, found %q", strategy.Value)
	}
	if len(g.Inputs)+len(g.InputsFrom) == 0 {
		return []*input{{root: node.Map(g.At)}}, nil
	}
	providers, err := g.providers()
	if err != nil {
		return nil, err
	}
	for _, p := range providers {
		for i, written := range p.inputs {
			if !node.IsMap(written) {
				return nil, diag.Errorf(source.Of(written), "expected a map for an input, found %s", node.Describe(written))
			}
			p.inputs[i] = node.With(written, "provider", p.description(g.run))
		}
	}
	if strategy.Value == "Permute" {
		return g.permuted(providers)
	}
	var all []*input
	for _, p := range providers {
		for _, root := range p.inputs {
			all = append(all, &input{root: root, at: source.Of(root)})
		}
	}
	return all, nil
}

// providers returns each once, with a slice of inputs that is its own.
func (g *generator) providers() ([]provider, error) {
	var all []provider
	if len(g.Inputs) > 0 {
		all = append(all, provider{
			kind:   g.run.Id.Kind,
			name:   g.run.Id.Name,
			at:     gitops.PlaceOf(g.run.Definition),
			inputs: slices.Clone(g.Inputs),
		})
	}
	taken := map[string]bool{}
	for _, ref := range g.InputsFrom {
		objects, err := g.find(ref)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			name := object.Id().Name
			if taken[name] {
				continue
			}
			taken[name] = true
			inputs, err := exportedBy(object, ref)
			if err != nil {
				return nil, err
			}
			all = append(all, provider{kind: providerKind, name: name, at: gitops.PlaceOf(object), inputs: inputs})
		}
	}
	return all, nil
}

func (g *generator) find(ref providerReference) ([]*resource.Resource, error) {
	namespace := g.run.Id.Namespace
	switch {
	case ref.Kind.Value != "" && ref.Kind.Value != providerKind:
		return nil, diag.Errorf(ref.Kind.At, "expected %s, found %q", providerKind, ref.Kind.Value)
	case (ref.Name.Value == "") == node.IsNull(ref.Selector):
		return nil, diag.Errorf(ref.At, "expected either a name or a selector")
	case ref.Name.Value != "":
		object := g.run.Get(Group, providerKind, namespace, ref.Name.Value)
		if object == nil {
			missing := resource.ResId{Kind: providerKind, Namespace: namespace, Name: ref.Name.Value}
			return nil, gitops.Lackf(ref.Name.At, "nothing renders %s", missing).Hint("supply it with --given FILE")
		}
		return []*resource.Resource{object}, nil
	}
	selector, err := gitops.DecodeSelector(ref.Selector, g.run.Report)
	if err != nil {
		return nil, err
	}
	return g.run.List(Group, providerKind, func(object *resource.Resource) bool {
		labels := map[string]string{}
		for key, value := range node.Entries(node.Get(object.Outline(), "metadata", "labels")) {
			labels[key.Value] = node.Text(value)
		}
		// One that is given need not state its namespace.
		return cmp.Or(object.Id().Namespace, namespace) == namespace && selector.Matches(labels)
	}), nil
}

// exportedBy returns the inputs of a provider. One that comes from a cluster has them in its status.
func exportedBy(object *resource.Resource, ref providerReference) ([]*yaml.Node, error) {
	root := object.Node()
	kind := node.Get(root, "spec", "type")
	if status := node.Get(root, "status"); cmp.Or(node.Get(status, "exportedInputs"), node.Get(status, "conditions")) != nil {
		return slices.Clone(node.Items(node.Get(status, "exportedInputs"))), nil
	}
	if node.Text(kind) == "" {
		return nil, diag.Errorf(gitops.PlaceOf(object), "expected a spec.type")
	}
	if kind.Value != "Static" {
		return nil, gitops.Lackf(ref.At, "the inputs of %s need a network", object.Id()).Also(source.Of(kind), "it is not Static").
			Hint("supply it with --given FILE, with its status.exportedInputs as kubectl get prints them")
	}
	values := node.Get(root, "spec", "defaultValues")
	if node.IsNull(values) {
		values = node.Map(gitops.PlaceOf(object))
	}
	if uid := node.Get(root, "metadata", "uid"); node.Text(uid) != "" && node.IsMap(values) {
		sum := adler32.Checksum([]byte(uid.Value))
		values = node.With(values, "id", node.String(source.Of(uid), strconv.FormatUint(uint64(sum), 10)))
	}
	return []*yaml.Node{values}, nil
}

// description returns the field that tells an input where it is from.
func (p provider) description(run *gitops.Run) *yaml.Node {
	var content []*yaml.Node
	for _, text := range []string{"apiVersion", Group + "/v1", "kind", p.kind, "name", p.name, "namespace", run.Id.Namespace} {
		content = append(content, node.String(p.at, text))
	}
	return node.Map(p.at, content...)
}

// permuted returns each combination of one input from every provider.
func (g *generator) permuted(providers []provider) ([]*input, error) {
	at := g.InputStrategy.Name.At
	isEmpty := func(p provider) bool { return len(p.inputs) == 0 }
	if g.InputStrategy.IncludeEmptyProviders && slices.ContainsFunc(providers, isEmpty) {
		return nil, nil
	}
	providers = slices.DeleteFunc(providers, isEmpty)
	if len(providers) == 0 {
		return nil, nil
	}

	all := []*input{{root: node.Map(at)}}
	for _, p := range providers {
		key := normalized(p.name)
		if node.Get(all[0].root, key) != nil {
			return nil, diag.Errorf(at, "the names of two providers both become %s", key).Also(p.at, "this is the second")
		}
		count := len(all) * len(p.inputs)
		if count > maxPermutations {
			return nil, diag.Errorf(at, "there are more than %d permutations", maxPermutations)
		}
		if err := g.run.Report.Spend(at, int64(count*(budget.PerNode+8*len(all[0].root.Content)))); err != nil {
			return nil, err
		}
		longer := make([]*input, 0, count)
		for _, start := range all {
			for _, root := range p.inputs {
				longer = append(longer, &input{root: node.With(start.root, key, root), at: start.at.Or(source.Of(root))})
			}
		}
		all = longer
	}
	return all, nil
}

// normalized returns the key for the inputs of an object. Its name has only letters, digits, dashes and dots.
func normalized(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '.' }), "_")
}
