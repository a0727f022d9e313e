package flux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

type postRenderer struct {
	At        source.Pos `key:"-"`
	Kustomize *struct {
		Patches []patch
		Images  []image
	}
}

type helmTests struct {
	Enable  bool
	Filters []struct {
		Name    settings.Text
		Exclude bool
	}
}

// postRender does to a chart's objects what helm-controller does, and puts them into all.
func (c *Controller) postRender(
	ctx context.Context, run *gitops.Run, spec releaseSpec, crds, objects []*resource.Resource, all *resmap.ResMap,
) error {
	step := resource.Step{Action: "helm template", At: spec.chartAt()}
	edited, untouched, err := c.batches(run, spec, objects)
	if err != nil {
		return err
	}
	untouched, err = asKubernetesReads(untouched, run.Report)
	if err != nil {
		return err
	}
	var made []*resource.Resource
	for _, batch := range edited {
		m := run.NewObjects()
		if err := cmp.Or(checkForKustomize(batch), m.Append(step, batch...)); err != nil {
			return err
		}
		m, err = kustomized(ctx, run, spec.PostRenderers, m)
		if err != nil {
			return err
		}
		spec.CommonMetadata.apply(m, amendMetadata)
		labelOwner(m, run, helmGroup, amendMetadata)
		made = append(made, m.Resources()...)
	}
	made = slices.DeleteFunc(append(made, untouched...), func(object *resource.Resource) bool { return !spec.applies(object) })

	// The crds folders are applied before the release, and pass no post-renderer.
	if err := all.Append(step, lastOfEach(crds, made)...); err != nil {
		return err
	}
	labelOwner(all, run, helmGroup, amendMetadata)
	for _, object := range made {
		// helm keeps hooks apart from the release, and from each other.
		if err := all.Append(step, object); err != nil && eventsOf(object) == nil {
			return err
		} else if err != nil {
			run.Report.Warn(diag.NotRendered, step.At, "%s", run.Definition.Id()).
				Hint("a hook is left out, since another object is " + object.Id().String() + " too")
		}
	}
	return nil
}

// asKubernetesReads is for the objects that reach the cluster with no kustomize between. It edits the slice.
func asKubernetesReads(objects []*resource.Resource, rep *diag.Reporter) ([]*resource.Resource, error) {
	for i, object := range objects {
		// One that both read alike has been outlined.
		if outline.Is(object.Outline()) {
			continue
		}
		root, err := yamlread.AsYAML11(object.Node(), rep.Fork())
		if err != nil {
			return nil, err
		}
		objects[i] = object.WithNode(root)
	}
	return objects, nil
}

// checkForKustomize refuses what kply would build, but the kustomize inside helm-controller does not.
func checkForKustomize(objects []*resource.Resource) error {
	var errs []error
	for _, object := range objects {
		root := object.Outline()
		if !object.Named() {
			errs = append(errs, diag.Errorf(source.Of(node.Get(root, "metadata")),
				"Flux cannot install an object that has only a generateName").
				Hint("give it a name; for a hook, postRenderStrategy: nohooks will do too"))
		}
		for _, key := range []string{"labels", "annotations"} {
			if m := node.Get(root, "metadata", key); !node.IsNull(m) && !node.IsMap(m) {
				errs = append(errs, diag.Errorf(source.Of(m), "expected a map for %s, found %s", key, node.Describe(m)))
			}
		}
		if key := keyThatIsNoString(root); key != nil {
			errs = append(errs, diag.Errorf(source.Of(key),
				"Flux cannot install an object with the key %s, which is no string", secret.Shown(key)).
				Hint("put it in quotes"))
		}
	}
	return errors.Join(errs...)
}

func keyThatIsNoString(n *yaml.Node) *yaml.Node {
	if emit.IsPrinted(n) {
		return nil
	}
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if isKey && (child.Tag == node.TagInt || child.Tag == node.TagFloat || child.Tag == node.TagBool) {
			return child
		}
		if key := keyThatIsNoString(child); key != nil {
			return key
		}
	}
	return nil
}

// batches splits objects into those that the post-renderers get together, and the hooks that they do not get.
func (c *Controller) batches(
	run *gitops.Run, spec releaseSpec, objects []*resource.Resource,
) (edited [][]*resource.Resource, untouched []*resource.Resource, err error) {
	var plain, hooks []*resource.Resource
	for _, object := range objects {
		if eventsOf(object) == nil {
			plain = append(plain, object)
		} else {
			hooks = append(hooks, object)
		}
	}
	switch strategy := spec.PostRenderStrategy; {
	case hooks == nil && strategy.Value == "" || strategy.Value == "nohooks" || !c.since29(run):
		return [][]*resource.Resource{plain}, hooks, nil
	case strategy.Value == "separate" && hooks != nil:
		return [][]*resource.Resource{plain, hooks}, nil, nil
	case !slices.Contains([]string{"", "combined", "separate"}, strategy.Value):
		return nil, nil, diag.Errorf(strategy.At, "expected combined, separate or nohooks")
	}
	return [][]*resource.Resource{objects}, nil, nil
}

// kustomized runs a build for each post-renderer.
func kustomized(ctx context.Context, run *gitops.Run, renderers []postRenderer, m *resmap.ResMap) (*resmap.ResMap, error) {
	for _, renderer := range renderers {
		if renderer.Kustomize == nil {
			continue
		}
		k := &settings.Kustomization{At: renderer.At}
		var errs []error
		for _, p := range renderer.Kustomize.Patches {
			k.Patches = append(k.Patches, p.entry())
			if p.Patch.Value == "" {
				errs = append(errs, diag.Errorf(p.At, "expected the text of a patch"))
			}
		}
		for _, i := range renderer.Kustomize.Images {
			k.Images = append(k.Images, i.entry())
		}
		err := errors.Join(errs...)
		if err == nil {
			m, err = run.Kustomize(ctx, m.Resources(), k)
		}
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// lastOfEach returns the CRDs that no later one, and no object of the release, is applied over.
func lastOfEach(crds, later []*resource.Resource) []*resource.Resource {
	last := map[resource.ResId]*resource.Resource{}
	for _, object := range slices.Concat(crds, later) {
		last[object.Id()] = object
	}
	return slices.DeleteFunc(crds, func(crd *resource.Resource) bool { return last[crd.Id()] != crd })
}

// eventsOf returns when helm runs a hook, and nil for any other object.
func eventsOf(object *resource.Resource) []string {
	events := node.Get(object.Outline(), "metadata", "annotations", "helm.sh/hook")
	if events == nil {
		return nil
	}
	return strings.Split(strings.ToLower(node.Text(events)), ",")
}

// applies reports whether the cluster ever gets an object. It gets a hook only through an action that runs hooks.
func (s releaseSpec) applies(object *resource.Resource) bool {
	events := eventsOf(object)
	return events == nil || slices.ContainsFunc(events, func(event string) bool {
		switch strings.TrimSpace(event) {
		case "pre-install", "post-install":
			return !s.Install.DisableHooks
		case "pre-upgrade", "post-upgrade":
			return !s.Upgrade.DisableHooks
		case "pre-rollback", "post-rollback":
			return !s.Rollback.DisableHooks
		case "pre-delete", "post-delete":
			return !s.Uninstall.DisableHooks
		case "test", "test-success":
			return s.Test.runs(object.Id().Name)
		}
		return false
	})
}

// runs reports whether a test is run. Once a filter includes one, the others are not.
func (t helmTests) runs(name string) bool {
	var included, selective bool
	for _, filter := range t.Filters {
		if filter.Exclude && filter.Name.Value == name {
			return false
		}
		included = included || filter.Name.Value == name
		selective = selective || !filter.Exclude
	}
	return t.Enable && (included || !selective)
}
