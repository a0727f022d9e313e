package chart

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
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
	// MaskedValues, if not nil, is Values with masks for all that came from Secrets.
	MaskedValues []helm.File
}

func (r Release) template(run *gitops.Run) helm.Template {
	program, t := run.External().Helm, helm.Template{Chart: r.Chart, Options: r.Options}
	t.KubeVersion = cmp.Or(t.KubeVersion, program.KubeVersion, kubeVersion)
	if len(t.APIVersions) == 0 {
		t.APIVersions = append(builtInAPIVersions(), program.APIVersions...)
	}
	return t
}

// Key is the same for two Releases only if helm gets the same input. It runs nothing.
func (r Release) Key(run *gitops.Run) string { return r.template(run).Key() }

// MayRenderUnits reports whether the chart or its values mention an API group of Flux or Argo CD.
func (r Release) MayRenderUnits() bool {
	sets := strings.Join(slices.Concat(r.Set, r.SetString), "\n")
	return r.Chart.mentionsUnits(new(reading)) || mentionsUnits([]byte(sets)) ||
		slices.ContainsFunc(slices.Concat(r.Values, r.SetFile), func(f helm.File) bool { return mentionsUnits(f.Data) })
}

func (c Chart) mentionsUnits(r *reading) bool {
	for name, data := range c {
		if mentionsUnits(data) {
			return true
		}
		if strings.HasSuffix(name, ".tgz") {
			if subchart, err := r.unpack(data); err != nil || subchart.mentionsUnits(r) {
				return true
			}
		}
	}
	return false
}

func mentionsUnits(text []byte) bool {
	return bytes.Contains(text, []byte("toolkit.fluxcd.io")) || bytes.Contains(text, []byte("argoproj.io"))
}

// Render returns the objects that helm prints, in its order. Renderings that
// share a helm.Program run helm once for each Key.
func (r Release) Render(ctx context.Context, run *gitops.Run) ([]*resource.Resource, error) {
	objects, err := r.render(ctx, run)
	if err == nil || r.MaskedValues == nil || ctx.Err() != nil {
		return objects, diag.At(r.At, err)
	}
	// A template can quote a value in any disguise. What helm says without the values cannot.
	r.Values = r.MaskedValues
	if _, err = r.render(ctx, run); err != nil {
		return nil, diag.At(r.At, fmt.Errorf("with the values from Secrets masked, %w", err))
	}
	return nil, diag.Errorf(r.At, "the chart fails with the values from Secrets, but not with masks in their place").
		Hint("helm's message could quote them, and is not shown: run helm template yourself to see it")
}

func (r Release) render(ctx context.Context, run *gitops.Run) ([]*resource.Resource, error) {
	output, err := run.External().Helm.Template(ctx, r.template(run), r.MaskedValues != nil)
	if err != nil {
		return nil, err
	}
	return function.Output{Label: "helm template", Text: slices.Clone(output), Source: helm.Templates(output)}.Objects(run.Files(), r.At, run.Report)
}
