// Package resourceset makes the objects of a ResourceSet of the Flux Operator, as its documentation describes them.
package resourceset

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/gotemplates"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Group is the API group of the operator's kinds, and the prefix of its annotations.
const Group = "fluxcd.controlplane.io"

const maxSteps = 20

// Spec holds the fields of a ResourceSet that bear on what its templates give.
type Spec struct {
	At            source.Pos `key:"-"`
	Inputs        []*yaml.Node
	InputsFrom    []providerReference
	InputStrategy struct {
		Name                  settings.Text
		IncludeEmptyProviders bool
	}
	Resources         []*yaml.Node
	ResourcesTemplate settings.Text
	Steps             []step
}

type step struct {
	At                source.Pos `key:"-"`
	Name              settings.Text
	Resources         []*yaml.Node
	ResourcesTemplate settings.Text
}

func (s step) isEmpty() bool { return len(s.Resources) == 0 && s.ResourcesTemplate.Value == "" }

// generator is one rendering of a ResourceSet.
type generator struct {
	Spec
	run       *gitops.Run
	templates *gotemplates.Runner
	inputs    []*input
	output    gitops.Output
}

// Generate returns the objects, without the metadata that all of them get.
func Generate(ctx context.Context, run *gitops.Run, spec Spec) (gitops.Output, error) {
	g := &generator{Spec: spec, run: run, templates: gotemplates.New(ctx, dialect(), run.Report)}
	g.output = gitops.Output{Objects: run.NewObjects(), Steps: map[resource.ResId]int{}, Unfilled: map[resource.ResId]bool{}}
	steps, err := spec.steps()
	if err != nil {
		return gitops.Output{}, err
	}
	g.inputs, err = g.allInputs()
	if err != nil {
		return gitops.Output{}, err
	}
	for number, each := range steps {
		if err := g.generateStep(number, each); err != nil {
			return gitops.Output{}, err
		}
	}
	return g.output, g.fillIn()
}

// steps takes a set that has none for one step.
func (s Spec) steps() ([]step, error) {
	whole := step{At: s.At, Resources: s.Resources, ResourcesTemplate: s.ResourcesTemplate}
	switch {
	case len(s.Steps) == 0:
		return []step{whole}, nil
	case !whole.isEmpty():
		return nil, diag.Errorf(s.Steps[0].At, "expected either steps, or resources and resourcesTemplate").Hint("move those into a step")
	case len(s.Steps) > maxSteps:
		return nil, diag.Errorf(s.Steps[maxSteps].At, "there are more than %d steps", maxSteps)
	}
	for i, each := range s.Steps {
		isNamesake := func(other step) bool { return other.Name.Value == each.Name.Value }
		switch {
		case each.Name.Value == "" || slices.ContainsFunc(s.Steps[:i], isNamesake):
			return nil, diag.Errorf(each.Name.At.Or(each.At), "expected a name that no other step has")
		case each.isEmpty():
			return nil, diag.Errorf(each.At, "expected resources or resourcesTemplate in this step")
		}
	}
	return s.Steps, nil
}

func (g *generator) generateStep(number int, s step) error {
	templates, err := g.templatesOf(number, s)
	if err != nil {
		return err
	}
	for _, t := range templates {
		for _, in := range g.inputs {
			roots, err := g.execute(t, in)
			if err == nil {
				err = g.add(roots, number, t.step)
			}
			if err != nil {
				return diag.Also(diag.At(t.text.At, err), in.at, "the input is written here")
			}
		}
	}
	return nil
}

// add keeps the first of the objects that have one id.
func (g *generator) add(roots []*yaml.Node, number int, how resource.Step) error {
	for _, root := range roots {
		if node.Text(root, "metadata", "annotations", Group+"/reconcile") == "disabled" {
			continue
		}
		object := new(resource.Resource).WithNode(root)
		earlier, isRepeated := g.output.Steps[object.Id()]
		if isRepeated && earlier != number {
			return diag.Errorf(gitops.PlaceOf(object), "this %s is in two steps", object.Id().Kind).
				Also(g.Steps[earlier].At, "the other one is here")
		}
		if isRepeated {
			continue
		}
		g.output.Steps[object.Id()] = number
		if err := g.output.Objects.Append(how, object); err != nil {
			return err
		}
	}
	return nil
}
