package flux

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// chartSpec is the spec of a HelmChart, and the chart.spec of a HelmRelease.
type chartSpec struct {
	At             source.Pos `key:"-"`
	Chart, Version settings.Text
	SourceRef      reference

	ValuesFiles              []settings.Text
	IgnoreMissingValuesFiles bool
	ReconcileStrategy        settings.Text
}

// repositorySpec holds what kply needs of a HelmRepository.
type repositorySpec struct {
	At       source.Pos    `key:"-"`
	URL      settings.Text `key:"url"`
	Insecure bool
}

// chartSearch finds the chart of one HelmRelease.
type chartSearch struct {
	*Controller
	run *gitops.Run
}

func (c *Controller) chartOf(ctx context.Context, run *gitops.Run, spec releaseSpec) (*chart.Chart, error) {
	s := chartSearch{c, run}
	switch {
	case (spec.Chart == nil) == (spec.ChartRef == nil):
		return nil, diag.Errorf(spec.At, "expected either chart or chartRef")
	case spec.Chart != nil:
		wanted := spec.Chart.Spec
		wanted.At = wanted.At.Or(spec.At)
		return s.bySpec(ctx, wanted, run.Id.Namespace)
	}
	ref := spec.ChartRef.from(run.Id.Namespace, spec.At)
	if tree := run.Mapped(ref.key()); tree != nil {
		found, err := s.finder(ref).InTree(ctx, tree, settings.Text{Value: ".", At: ref.At})
		if err == nil && ref.Kind.Value != "HelmChart" {
			markVersion(found, unknownRevision)
		}
		return found, err
	}
	switch ref.Kind.Value {
	case "OCIRepository":
		return s.inOCIRepository(ctx, ref)
	case "HelmChart":
		wanted, err := specOfSource[chartSpec](run, ref)
		if err != nil {
			return nil, err
		}
		wanted.SourceRef.Namespace = settings.Text{}
		return s.bySpec(ctx, wanted, ref.Namespace.Value)
	case "ExternalArtifact":
		return s.inArtifact(ctx, ref)
	}
	return nil, diag.Errorf(ref.Kind.At.Or(ref.At), "expected OCIRepository, HelmChart or ExternalArtifact, found %q", ref.Kind.Value)
}

func specOfSource[T any](run *gitops.Run, ref reference) (spec T, err error) {
	object := run.Get(sourceGroup, ref.Kind.Value, ref.Namespace.Value, ref.Name.Value)
	if object == nil {
		return spec, gitops.Lackf(ref.At, "nothing renders %s", ref).
			Hint("give it with --given FILE, or its folder with --source " + ref.key() + "=DIR")
	}
	return gitops.Spec[T](object, run.Report)
}

// finder takes the settings for a dependency's registry from a HelmRepository beside the source, as Flux does.
func (s chartSearch) finder(ref reference) chart.Finder {
	return chart.Finder{Run: s.run, Shelf: &s.charts, Rules: versions.Flux, PlainHTTP: func(repo string) bool {
		return s.run.List(sourceGroup, "HelmRepository", func(object *resource.Resource) bool {
			spec := node.Get(object.Node(), "spec")
			return object.Id().Namespace == ref.Namespace.Value && node.Text(spec, "insecure") == "true" &&
				strings.TrimSuffix(node.Text(spec, "url"), "/") == strings.TrimSuffix(repo, "/")
		}) != nil
	}}
}

func (s chartSearch) inArtifact(ctx context.Context, ref reference) (*chart.Chart, error) {
	tree, err := s.source(ctx, s.run, ref, 0)
	if err != nil {
		return nil, err
	}
	dir, err := s.folderOfChart(ctx, tree, ref.At)
	if err != nil {
		return nil, err
	}
	found, err := s.finder(ref).InTree(ctx, tree, dir)
	if err == nil {
		markVersion(found, unknownRevision)
	}
	return found, err
}

// folderOfChart finds the chart at the top of an artifact, or as in a packed chart, in its one folder.
func (s chartSearch) folderOfChart(ctx context.Context, tree *snapshot.Snapshot, at source.Pos) (settings.Text, error) {
	dir := settings.Text{Value: ".", At: at}
	top, err := s.run.Open(ctx, tree, dir)
	if err != nil {
		return dir, err
	}
	if _, err := top.Stat("Chart.yaml"); err != nil {
		if folders, _ := s.run.Subfolders(tree, "."); len(folders) == 1 {
			dir.Value = folders[0]
		}
	}
	return dir, nil
}

func (s chartSearch) inOCIRepository(ctx context.Context, ref reference) (*chart.Chart, error) {
	spec, err := specOfSource[sourceSpec](s.run, ref)
	if err != nil {
		return nil, err
	}
	if err := spec.checkOCIURL(ref); err != nil {
		return nil, err
	}
	// artifact stays empty if the user gave a folder for the chart.
	var artifact gitops.Source
	wanted := chart.InRegistry(spec.URL, "")
	wanted.Unpacked = func() (_ *snapshot.Snapshot, dir settings.Text, err error) {
		artifact, err = s.ociRepository(ctx, s.run, spec, true)
		if err == nil {
			dir, err = s.folderOfChart(ctx, artifact.Tree, spec.URL.At)
		}
		return artifact.Tree, dir, err
	}
	found, err := s.finder(ref).Published(ctx, wanted)
	if err != nil {
		return found, err
	}
	digest := unknownRevision
	if artifact.Commit != nil {
		digest = shortRevision(artifact.Commit(ctx))
	}
	markVersion(found, digest)
	return found, checkTag(spec.Ref.Semver.At.Or(spec.Ref.Tag.At), artifact.Tag, found.Metadata.Version)
}

func (s chartSearch) bySpec(ctx context.Context, spec chartSpec, namespace string) (*chart.Chart, error) {
	ref := spec.SourceRef.from(namespace, spec.At)
	switch kind := ref.Kind.Value; {
	case spec.Chart.Value == "":
		return nil, diag.Errorf(spec.At, "expected the name or the path of a chart")
	case kind == "HelmRepository":
		found, err := s.inHelmRepository(ctx, spec, ref)
		if err != nil {
			return nil, err
		}
		return found, s.repack(found, spec, "", func(name settings.Text) (*source.File, error) {
			data, ok := found.Files[path.Clean(name.Value)]
			if !ok {
				return nil, nil
			}
			return yamlread.Decode(s.run.Files(), found.Name(path.Clean(name.Value)), slices.Clone(data))
		})
	case kind != "GitRepository" && kind != "Bucket":
		return nil, diag.Errorf(ref.Kind.At.Or(ref.At), "expected HelmRepository, GitRepository or Bucket, found %q", kind)
	}
	return s.inSource(ctx, spec, ref)
}

func (s chartSearch) inSource(ctx context.Context, spec chartSpec, ref reference) (*chart.Chart, error) {
	tree, err := s.source(ctx, s.run, ref, 0)
	if err != nil {
		return nil, err
	}
	found, chartErr := s.finder(ref).InTree(ctx, tree, spec.Chart)
	if found == nil {
		return nil, s.excuseUndeclared(ref, chartErr)
	}
	revision := ""
	if spec.ReconcileStrategy.Value == "Revision" {
		revision = s.revisionOf(ctx, ref)
	}
	err = s.repack(found, spec, revision, func(name settings.Text) (*source.File, error) {
		root, err := s.run.Open(ctx, tree, settings.Text{At: spec.Chart.At})
		if err != nil {
			return nil, err
		}
		name.Value = "." + path.Clean("/"+name.Value)
		if _, err := root.Stat(name.Value); err != nil {
			return nil, nil //nolint:nilerr // Whatever the reason, the source does not have it.
		}
		return root.Text(ctx, name)
	})
	return found, cmp.Or(chartErr, err)
}

// excuseUndeclared is for a chart that is not in this checkout, which only stood in for a GitRepository that nothing declares.
func (s chartSearch) excuseUndeclared(ref reference, err error) error {
	isDeclared := s.run.Mapped(ref.key()) != nil || s.run.Get(sourceGroup, ref.Kind.Value, ref.Namespace.Value, ref.Name.Value) != nil
	if isDeclared || ref.Name.Value == "flux-system" || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return gitops.Lackf(ref.At, "nothing renders %s, and this checkout does not have the chart", ref).
		Hint("give it with --given FILE, or its folder with --source " + ref.key() + "=DIR")
}

func (s chartSearch) inHelmRepository(ctx context.Context, spec chartSpec, ref reference) (*chart.Chart, error) {
	if tree := s.run.Mapped(ref.key()); tree != nil {
		return s.finder(ref).InTree(ctx, tree, spec.Chart)
	}
	repository, err := specOfSource[repositorySpec](s.run, ref)
	if err != nil {
		return nil, err
	}
	if repository.URL.Value == "" {
		return nil, diag.Errorf(repository.At.Or(ref.At), "%s has no url", ref)
	}
	return s.finder(ref).Published(ctx, chart.Published{
		Repo: repository.URL, Name: spec.Chart, Version: cmp.Or(spec.Version.Value, "*"), PlainHTTP: repository.Insecure,
	})
}
