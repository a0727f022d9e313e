package flux

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// kustomizationSpec holds the fields of a Kustomization that bear on its objects.
type kustomizationSpec struct {
	At        source.Pos `key:"-"`
	SourceRef reference
	Path      settings.Text

	TargetNamespace         settings.Text
	NamePrefix, NameSuffix  settings.Text
	Patches                 []patch
	Components              []settings.Text
	IgnoreMissingComponents bool
	Images                  []image
	BuildMetadata           []settings.Text

	PostBuild      *postBuild
	CommonMetadata commonMetadata
	KubeConfig     *yaml.Node
}

// patch is what Flux has of a kustomization's entry: no path, and no options.
type patch struct {
	At     source.Pos `key:"-"`
	Patch  settings.Text
	Target *settings.Selector
}

func (p patch) entry() settings.Patch {
	return settings.Patch{At: p.At, Patch: p.Patch, Target: p.Target}
}

// image is what Flux has of a kustomization's entry: no tagSuffix.
type image struct {
	At                            source.Pos `key:"-"`
	Name, NewName, NewTag, Digest settings.Text
}

func (i image) entry() settings.Image {
	return settings.Image{At: i.At, Name: i.Name, NewName: i.NewName, NewTag: i.NewTag, Digest: i.Digest}
}

func (c *Controller) renderKustomization(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	spec, err := specOf[kustomizationSpec](run, kustomizationFields)
	if err != nil {
		return gitops.Output{}, err
	}
	// The build goes on without its variables, so that all that it reads is known.
	variables, variablesErr := c.variables(run, spec.PostBuild)
	objects, err := c.build(ctx, run, spec)
	if err == nil && variablesErr == nil {
		err = variables.substitute(objects)
	}
	if err := errors.Join(variablesErr, err); err != nil {
		return gitops.Output{}, err
	}
	if err := dropUnreadable(objects); err != nil {
		return gitops.Output{}, err
	}
	c.maskEncrypted(objects)
	labelOwner(objects, run, kustomizeGroup, rewriteMetadata)
	spec.CommonMetadata.apply(objects, rewriteMetadata)
	return gitops.Output{
		Objects:       objects,
		Destination:   destination(run, spec.KubeConfig),
		Variables:     variables.names(),
		Substitutions: variables.substitutions(),
	}, nil
}

// dropUnreadable removes what Flux does not take for an object of the cluster, once it is built.
func dropUnreadable(objects *resmap.ResMap) error {
	for slot, object := range objects.All() {
		id := object.Id()
		name := node.Get(object.Node(), "metadata", "name")
		step := resource.Step{Action: "Flux", At: source.Of(object.Node())}
		items := node.Get(object.Outline(), "items")
		switch value, _ := scalar.Resolve(cmp.Or(name, object.Node()), false); {
		case len(node.Items(items)) > 0:
			return diag.Errorf(source.Of(items), "Flux takes %s for a list, since it has items, and would not apply it", id).
				Hint("write the items as objects of their own")
		case node.IsList(items):
			objects.Report.Warn(diag.DroppedObject, step.At, "%s has items, and so counts as an empty list", id)
		case !object.Named():
			return diag.Errorf(step.At, "%s has no metadata.name, and Flux takes no generateName", id.Kind)
		case id.APIVersion == "":
			objects.Report.Warn(diag.DroppedObject, step.At, "%s has no apiVersion", id)
		case value.Kind != scalar.String:
			objects.Report.Warn(diag.DroppedObject, step.At, "the name of this %s is not a string", id.Kind).
				Also(source.Of(name), "the name comes from here")
		case id.Kind != settings.KindKustomization || id.Group() != "kustomize.config.k8s.io":
			continue
		}
		objects.Set(slot, step, nil)
	}
	return nil
}

// destination tells clusters apart by how the units reach them.
func destination(run *gitops.Run, kubeConfig *yaml.Node) string {
	if kubeConfig == nil {
		return ""
	}
	return run.Id.Namespace + " " + lineage.Fingerprint(kubeConfig)
}

// build runs kustomize on the unit's path. Flux adds no overlay: it edits the kustomization that is there, or invents one.
func (c *Controller) build(ctx context.Context, run *gitops.Run, spec kustomizationSpec) (*resmap.ResMap, error) {
	tree, err := c.source(ctx, run, spec.SourceRef.from(run.Id.Namespace, spec.At), 0)
	if err != nil {
		return nil, err
	}
	at := spec.Path.At.Or(spec.At)
	folder, err := run.OpenToBuild(ctx, tree, settings.Text{Value: spec.Path.Value, At: at},
		gitops.BuildOptions{Unrestricted: true, KeepOrder: true})
	if err != nil {
		return nil, err
	}
	var k *settings.Kustomization
	fileName := folder.KustomizationIn(".")
	if fileName != "" {
		k, err = readKustomization(ctx, folder, settings.Text{Value: fileName, At: at}, run.Report)
	} else {
		fileName = settings.FileNames()[0]
		k, err = inventKustomization(folder, tree, at)
	}
	if err == nil {
		err = c.edit(run, k, spec, folder)
	}
	if err != nil {
		return nil, err
	}
	return folder.Build(ctx, fileName, k)
}

func readKustomization(
	ctx context.Context, folder *gitops.Folder, file settings.Text, rep *diag.Reporter,
) (*settings.Kustomization, error) {
	for _, other := range settings.FileNames() {
		if _, err := folder.Stat(other); err == nil && other != file.Value {
			return nil, diag.Errorf(file.At, "%s has more than one kustomization: %s, %s", folder.Name("."), file.Value, other).
				Hint("keep one")
		}
	}
	root, err := folder.Tree(ctx, file, rep)
	if err != nil {
		return nil, err
	}
	k, err := settings.DecodeAs(root, settings.AsFluxKustomization, rep)
	// Only in generators does Flux take no number or boolean for a string.
	for _, key := range []string{"configMapGenerator", "secretGenerator"} {
		if err == nil {
			_, err = gitops.Decode[[]settings.Generator](node.Get(root, key), rep.Fork())
		}
	}
	if err != nil {
		return nil, err
	}
	// Flux asks for the annotation only so that kustomize does not refuse the file as empty.
	k.At = k.At.Or(file.At)
	if len(k.Resources) == len(node.Items(node.Get(root, "bases"))) {
		k.BuildMetadata = []settings.Text{{Value: "originAnnotations", At: k.At}}
	}
	return k, nil
}

// edit works the spec into a kustomization that is not shared.
func (c *Controller) edit(run *gitops.Run, k *settings.Kustomization, spec kustomizationSpec, folder *gitops.Folder) error {
	replace(&k.Namespace, spec.TargetNamespace)
	replace(&k.NamePrefix, spec.NamePrefix)
	replace(&k.NameSuffix, spec.NameSuffix)
	if len(spec.BuildMetadata) > 0 && c.since29(run) {
		k.BuildMetadata = spec.BuildMetadata
	}
	for _, p := range spec.Patches {
		k.Patches = append(k.Patches, p.entry())
	}
	for _, i := range spec.Images {
		k.Images = c.withImage(run, k.Images, i.entry())
	}
	for _, component := range spec.Components {
		if _, isRepo := remoteurl.ParseRepo(component.Value); isRepo || remoteurl.IsFile(component.Value) || path.IsAbs(component.Value) {
			return diag.Errorf(component.At, "expected the path of a component, relative to spec.path")
		}
		if _, err := folder.Stat(component.Value); err == nil || !spec.IgnoreMissingComponents {
			k.Components = append(k.Components, component)
		}
	}
	return nil
}

func replace(field *settings.Text, with settings.Text) {
	if with.Value != "" {
		*field = with
	}
}

func (c *Controller) withImage(run *gitops.Run, images []settings.Image, entry settings.Image) []settings.Image {
	i := slices.IndexFunc(images, func(own settings.Image) bool { return own.Name.Value == entry.Name.Value })
	if i < 0 {
		return append(images, entry)
	}
	if c.since29(run) {
		merged := images[i]
		replace(&merged.NewName, entry.NewName)
		if entry.NewTag.Value+entry.Digest.Value != "" {
			merged.NewTag, merged.Digest = entry.NewTag, entry.Digest
		}
		entry = merged
	}
	images[i] = entry
	return images
}
