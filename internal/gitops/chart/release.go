package chart

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Release is a chart that a Finder has found, and what helm is told of it.
type Release struct {
	// At is where its objects and its failure are placed.
	At    source.Pos
	Chart Chart
	// Options may leave out the version and the APIs of Kubernetes.
	helm.Options
	// HasSecrets tells that Options has values from Secrets, and Masked, if not nil, is Options with masks for those.
	HasSecrets bool
	Masked     *helm.Options
}

func (r Release) template(run *gitops.Run) helm.Template {
	program, t := run.External().Helm, helm.Template{Chart: chartfiles.Files(r.Chart), Options: r.Options, Shared: true}
	t.Debug = program.Debug && !r.HasSecrets
	t.Remotes = run.Remotes()
	t.KubeVersion = cmp.Or(t.KubeVersion, program.KubeVersion, kubeVersion)
	if len(t.APIVersions) == 0 {
		t.APIVersions = append(builtInAPIVersions(), program.APIVersions...)
	}
	return t
}

// MayRenderUnits reports whether the chart or its values mention an API group of Flux or Argo CD.
func (r Release) MayRenderUnits() bool {
	sets := strings.Join(slices.Concat(r.Set, r.SetString), "\n")
	return r.Chart.mentionsUnits() || mentionsUnits([]byte(sets)) ||
		slices.ContainsFunc(slices.Concat(r.Values, r.SetFile), func(f helm.File) bool { return mentionsUnits(f.Data) })
}

func (c Chart) mentionsUnits() bool {
	found, err := chartfiles.Files(c).Any(func(_ string, content []byte) bool { return mentionsUnits(content) })
	return found || err != nil
}

func mentionsUnits(text []byte) bool {
	return bytes.Contains(text, []byte("toolkit.fluxcd.io")) || bytes.Contains(text, []byte("argoproj.io"))
}

// Render returns the objects that helm prints, in its order.
// Renderings that share a helm.Program run helm once for each Key.
func (r Release) Render(ctx context.Context, run *gitops.Run) ([]*resource.Resource, error) {
	crds, objects, err := r.RenderApart(ctx, run)
	return append(crds, objects...), err
}

// RenderApart is Render, with the files of the chart's crds folders apart from what its templates make.
func (r Release) RenderApart(ctx context.Context, run *gitops.Run) (crds, objects []*resource.Resource, err error) {
	output, err := r.output(ctx, run)
	if err != nil {
		return nil, nil, diag.At(r.At, err)
	}
	read := func(text []byte) ([]*resource.Resource, error) {
		return helm.Objects(slices.Clone(text), run.Files(), r.At, run.Report)
	}
	// helm prints the CRDs first.
	end := len(output)
	firstTemplate := regexp.MustCompile(`(?m)^---\n# Source: ` + regexp.QuoteMeta(r.Chart.Metadata().Name) + `/(charts/[^/\n]+/)*templates/`)
	if found := firstTemplate.FindIndex(output); found != nil {
		end = found[0]
	}
	if crds, err = read(output[:end]); err != nil {
		return nil, nil, err
	}
	objects, err = read(output[end:])
	return crds, objects, err
}

func (r Release) output(ctx context.Context, run *gitops.Run) ([]byte, error) {
	program := run.External().Helm
	output, err := program.Template(ctx, r.template(run))
	if err == nil || !r.HasSecrets || ctx.Err() != nil || errors.Is(err, remote.ErrNotVendored) {
		return output, err
	}
	const hint = "helm's message could quote them, and is not shown: run helm template yourself to see it"
	if r.Masked == nil {
		return nil, diag.Errorf(r.At, "the chart fails, and has values from a Secret").Hint(hint)
	}
	// A template can quote a value in any disguise. What helm says without the values cannot.
	r.Options = *r.Masked
	r.HasSecrets = false
	if _, err = program.Template(ctx, r.template(run)); err != nil {
		return nil, fmt.Errorf("with the values from Secrets masked, %w", err)
	}
	return nil, diag.Errorf(r.At, "the chart fails with the values from Secrets, but not with masks in their place").Hint(hint)
}
