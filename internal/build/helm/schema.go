package helm

import (
	"context"
	"errors"
	"path"
	"slices"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
)

// validateWhole checks the values against the chart's schemas, and against those at the URLs that these refer to.
// What is at hand depends on the release's lock, so the chart is loaded for it alone.
func (r Release) validateWhole(ctx context.Context) ([]engine.SchemaGap, error) {
	remotes := r.Remotes()
	chart, err := r.loadBy(&engine.Loader{Files: r.Files, FetchSchema: func(url string) ([]byte, error) { return remotes.File(ctx, url) }})
	if err != nil {
		return nil, err
	}
	return r.amended(chart).Validate(r.Values)
}

// closeGaps checks the values that the engine has left out, or says that they are not checked.
func (r Release) closeGaps(ctx context.Context, gaps []engine.SchemaGap) error {
	if len(gaps) == 0 {
		return nil
	}
	isAtHand := func(gap engine.SchemaGap) bool {
		_, err := r.Remotes().File(ctx, gap.URL)
		return !errors.Is(err, remote.ErrNotVendored)
	}
	if slices.ContainsFunc(gaps, isAtHand) {
		var err error
		gaps, err = r.validateWhole(ctx)
		if err != nil {
			return err
		}
	}
	for _, gap := range gaps {
		if gap.Err != nil && !errors.Is(gap.Err, remote.ErrNotVendored) {
			return diag.Errorf(gap.At, "this schema refers to a URL: %w", gap.Err)
		}
		r.Report.Warn(diag.UncheckedValues, gap.At, "%s is not vendored", redact.URL(gap.URL))
	}
	return nil
}

// takeOverSchemas keeps the program from opening whatever URL or file a values schema names.
// If any might name one, kply checks the values itself, and helm is told not to.
func (r *Release) takeOverSchemas(ctx context.Context) error {
	if r.SkipSchemas {
		return nil
	}
	reachesOut, err := r.Chart.Files.Any(func(name string, content []byte) bool {
		return path.Base(name) == chartfiles.Schema && jsonschema.MayReachOut(content)
	})
	if err != nil || !reachesOut {
		return err
	}
	r.SkipSchemas = true
	gaps, err := r.validateWhole(ctx)
	if err != nil || len(gaps) == 0 {
		return err
	}
	gap := gaps[0]
	if errors.Is(gap.Err, remote.ErrNotVendored) {
		return diag.Errorf(gap.At, "this schema refers to %s, which %w", redact.URL(gap.URL), remote.ErrNotVendored).Hint("give --fetch")
	}
	return diag.Errorf(gap.At, "this schema refers to a URL: %v", gap.Err)
}
