package flux

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/flux/resourceset"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	operatorGroup   = resourceset.Group
	instanceKind    = "FluxInstance"
	resourceSetKind = "ResourceSet"
)

// Operator is the gitops.Controller for the Flux Operator. It follows that one's documentation.
type Operator struct{}

// Kinds implements gitops.Controller.
func (Operator) Kinds() []gitops.Kind {
	return []gitops.Kind{{Group: operatorGroup, Name: instanceKind}, {Group: operatorGroup, Name: resourceSetKind}}
}

// Describe implements gitops.Controller.
func (Operator) Describe(object *resource.Resource) (d gitops.Description) {
	id := object.Id()
	if id.Group() != operatorGroup {
		return d
	}
	spec := node.Get(object.Outline(), "spec")
	if sync := node.Get(spec, "sync"); id.Kind == instanceKind && !node.IsNull(sync) {
		return gitops.Description{Paths: []string{node.Text(sync, "path")}, Revisions: []string{node.Text(sync, "ref")}}
	}
	if id.Kind != resourceSetKind {
		return d
	}

	for _, step := range slices.Concat([]*yaml.Node{spec}, node.Items(node.Get(spec, "steps"))) {
		describeTemplates(&d, step)
	}
	for _, other := range node.Items(node.Get(spec, "dependsOn")) {
		kind := node.Text(other, "kind")
		isUnit := slices.Contains([]string{"Kustomization", "HelmRelease", instanceKind, resourceSetKind}, kind)
		if isUnit && gitops.IsTrue(node.Get(other, "ready")) {
			d.WaitsFor = append(d.WaitsFor, gitops.Id{Kind: kind, Namespace: node.Text(other, "namespace"), Name: node.Text(other, "name")})
		}
	}
	return d
}

// describeTemplates adds the folders and the revisions that the objects of a step would name.
func describeTemplates(d *gitops.Description, step *yaml.Node) {
	for _, item := range node.Items(node.Get(step, "resources")) {
		made := describe(new(resource.Resource).WithNode(item))
		d.Paths = append(d.Paths, made.Paths...)
		d.Revisions = append(d.Revisions, made.Revisions...)
	}
	// Until it has run, this is no YAML.
	text := node.Text(step, "resourcesTemplate")
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		value = strings.Trim(value, `"' `)
		if key == "path" && strings.Contains(text, kustomizeGroup+"/v") {
			d.Paths = append(d.Paths, value)
		} else if key == "branch" {
			d.Revisions = append(d.Revisions, value)
		}
	}
}

// Render implements gitops.Controller.
func (Operator) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	if err := checkNamespace(run); err != nil {
		return gitops.Output{}, err
	}
	if run.Id.Kind == instanceKind {
		return renderInstance(ctx, run)
	}

	spec, err := specOf[struct {
		resourceset.Spec
		CommonMetadata commonMetadata
	}](run, resourceSetFields)
	if err != nil {
		return gitops.Output{}, err
	}
	output, err := resourceset.Generate(ctx, run, spec.Spec)
	if err != nil {
		return gitops.Output{}, err
	}
	spec.CommonMetadata.apply(output.Objects, amendMetadata)
	labelOwner(output.Objects, run, "resourceset."+operatorGroup, amendMetadata)
	return output, nil
}

func resourceSetFields(path string) string {
	switch path {
	case "spec":
		return "commonMetadata dependsOn inputStrategy inputs inputsFrom resources resourcesTemplate serviceAccountName steps wait"
	case "spec.inputStrategy":
		return "includeEmptyProviders name"
	case "spec.inputsFrom":
		return "apiVersion kind name selector"
	case "spec.steps":
		return "name resources resourcesTemplate timeout"
	case "spec.commonMetadata":
		return "annotations labels"
	}
	return ""
}

// Policy implements gitops.Controller.
func (Operator) Policy(u *gitops.Unit) gitops.Policy {
	annotated := func(object *resource.Resource, who, name, value string) gitops.Reason {
		if mark := gitops.Annotation(object, operatorGroup+"/"+name); node.Text(mark) == value {
			return gitops.Reason{Text: who + " is marked " + name + ": " + value, At: source.Of(mark)}
		}
		return gitops.Reason{}
	}
	unit := "the " + u.Kind
	policy := gitops.Policy{Suspended: annotated(u.Definition, unit, "reconcile", "disabled"), PrunesLast: true}
	if u.Kind == instanceKind {
		policy.LeavesOrphans = gitops.Reason{Text: "the operator then removes Flux, and nothing that Flux has applied", At: u.At()}
	}
	forced := annotated(u.Definition, unit, "force", "enabled")
	policy.Handle = func(object *resource.Resource) gitops.Handling {
		kept := annotated(object, "it", "prune", "disabled")
		return gitops.Handling{
			Method: gitops.ServerSide, Wave: u.Steps[object.Id()],
			Forced: cmp.Or(annotated(object, "it", "force", "enabled"), forced), NotPruned: kept, OutlivesUnit: kept,
		}
	}
	return policy
}

// Transition implements gitops.Controller.
func (Operator) Transition(_, _ *gitops.Unit) gitops.Transition { return gitops.Transition{} }

// Auditor implements gitops.Controller.
func (Operator) Auditor(_, _ *gitops.Result) func(*gitops.Audit) {
	return func(a *gitops.Audit) { checkNamespaces(a, "a "+a.Unit.Kind+" gives its objects no namespace") }
}
