package flux

import (
	"cmp"
	"context"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// instanceSpec holds what a FluxInstance says of the two objects that start the cluster. Flux's own components are not rendered.
type instanceSpec struct {
	Sync           *syncSpec
	Kustomize      struct{ Patches []patch }
	CommonMetadata commonMetadata
}

type syncSpec struct {
	At                                                    source.Pos    `key:"-"`
	URL                                                   settings.Text `key:"url"`
	Name, Kind, Ref, Path, Interval, PullSecret, Provider settings.Text
}

func instanceFields(path string) string {
	if path == "spec.sync" {
		return "interval kind name path provider pullSecret ref url"
	}
	return sharedFields(path, "spec.kustomize.")
}

func renderInstance(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	spec, err := specOf[instanceSpec](run, instanceFields)
	if err != nil || spec.Sync == nil {
		return gitops.Output{Objects: run.NewObjects()}, err
	}
	made, err := spec.Sync.objects(run.Id.Namespace)
	if err != nil {
		return gitops.Output{}, err
	}
	objects := run.NewObjects()
	if err := objects.Append(resource.Step{Action: "sync", At: spec.Sync.At}, made...); err != nil {
		return gitops.Output{}, err
	}

	patches, err := spec.patchesOfSync(run)
	if err == nil && patches != nil {
		objects, err = run.Kustomize(ctx, objects.Resources(), &settings.Kustomization{At: spec.Sync.At, Patches: patches})
		// Most are for the components.
		run.Report.Retract(diag.UnmatchedPatch)
	}
	if err != nil {
		return gitops.Output{}, err
	}
	spec.CommonMetadata.apply(objects, amendMetadata)
	return gitops.Output{Objects: objects}, nil
}

// objects returns the source and the Kustomization.
func (s *syncSpec) objects(namespace string) ([]*resource.Resource, error) {
	if s.URL.Value == "" || s.Ref.Value == "" || !s.Path.At.Known() {
		return nil, diag.Errorf(s.At, "expected a kind, a url, a ref and a path")
	}
	text := func(value string) *yaml.Node { return node.String(s.At, value) }
	given := func(t settings.Text, otherwise string) *yaml.Node {
		return node.String(t.At.Or(s.At), cmp.Or(t.Value, otherwise))
	}
	name := given(s.Name, namespace)

	ofSource := node.Map(s.At, text("interval"), given(s.Interval, "1m"))
	switch s.Kind.Value {
	case "GitRepository":
		ofSource = node.WithPath(node.With(ofSource, "url", given(s.URL, "")), given(s.Ref, ""), "ref", "name")
	case "OCIRepository":
		ofSource = node.WithPath(node.With(ofSource, "url", given(s.URL, "")), given(s.Ref, ""), "ref", "tag")
	case "Bucket":
		ofSource = node.With(node.With(ofSource, "endpoint", given(s.URL, "")), "bucketName", given(s.Ref, ""))
	default:
		return nil, diag.Errorf(s.Kind.At.Or(s.At), "expected the kind GitRepository, OCIRepository or Bucket, found %q", s.Kind.Value)
	}
	if s.Provider.Value != "" {
		ofSource = node.With(ofSource, "provider", given(s.Provider, ""))
	}
	if s.PullSecret.Value != "" {
		ofSource = node.WithPath(ofSource, given(s.PullSecret, ""), "secretRef", "name")
	}
	// It is that of flux bootstrap.
	ofKustomization := node.Map(s.At,
		text("interval"), text("10m0s"),
		text("path"), given(s.Path, ""),
		text("prune"), node.Scalar(s.At, node.TagBool, "true"),
		text("sourceRef"), node.Map(s.At, text("kind"), given(s.Kind, ""), text("name"), name),
	)

	object := func(group, kind string, spec *yaml.Node) *resource.Resource {
		return new(resource.Resource).WithNode(node.Map(s.At,
			text("apiVersion"), text(group+"/v1"),
			text("kind"), text(kind),
			text("metadata"), node.Map(s.At, text("name"), name, text("namespace"), text(namespace)),
			text("spec"), spec,
		))
	}
	return []*resource.Resource{object(sourceGroup, s.Kind.Value, ofSource), object(kustomizeGroup, "Kustomization", ofKustomization)}, nil
}

// patchesOfSync gives every patch a target, so that those for the components match nothing and do not fail.
func (spec instanceSpec) patchesOfSync(run *gitops.Run) (patches []settings.Patch, err error) {
	for _, p := range spec.Kustomize.Patches {
		if p.Target != nil {
			patches = append(patches, p.entry())
			continue
		}
		documents, err := yamlread.InlineDocuments(p.Patch.Node(), run.Files().File(p.Patch.At), run.Report.Fork())
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			kind := node.Text(document, "kind")
			if kind != "Kustomization" && kind != spec.Sync.Kind.Value {
				continue
			}
			entry := p.entry()
			entry.Target = &settings.Selector{At: p.At}
			entry.Target.Kind = settings.Text{Value: kind, At: p.At}
			entry.Target.Name = settings.Text{Value: node.Text(document, "metadata", "name"), At: p.At}
			if len(documents) > 1 {
				text, err := emit.Append(nil, document, run.Report.Fork())
				if err != nil {
					return nil, diag.At(p.At, err)
				}
				entry.Patch = settings.Text{Value: string(text), At: p.Patch.At}
			}
			patches = append(patches, entry)
		}
	}
	return patches, nil
}
