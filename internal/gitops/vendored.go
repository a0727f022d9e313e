package gitops

import (
	"cmp"
	"context"
	"errors"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// servedSource is another repository or an artifact, which may be vendored only in part.
type servedSource struct {
	remote.Source
	url settings.Text
}

func (r *Run) vendored(ctx context.Context, repo Repository) (Source, error) {
	wanted := fetch.Repository{URL: repo.URL.Value, Submodules: !repo.NoSubmodules, Rules: repo.Rules}
	if repo.IsRange {
		wanted.Semver = repo.Revision.Value
	} else if repo.Revision.Value != "HEAD" {
		wanted.WrittenRef = repo.Revision.Value
		wanted.Ref = cmp.Or(repo.FullRef, wanted.WrittenRef)
	}
	found, err := r.serve(ctx, repo.URL, wanted.Request())
	if errors.Is(err, remote.ErrNotVendored) {
		shown := redact.URL(repo.URL.Value)
		return found, diag.Errorf(repo.URL.At, "%s is another repository, and %w", shown, remote.ErrNotVendored).Hint(r.HowToSupply("URL"))
	}
	return found, err
}

// Artifact finds an OCI artifact, vendored or fetched. at is where its URL is written.
func (r *Run) Artifact(ctx context.Context, at source.Pos, wanted fetch.Artifact) (Source, error) {
	found, err := r.serve(ctx, settings.Text{Value: wanted.URL, At: at}, wanted.Request())
	if !errors.Is(err, remote.ErrNotVendored) {
		return found, err
	}
	kind := "artifact"
	if wanted.IsChart {
		kind = "chart"
	}
	shown := redact.URL(wanted.URL)
	return found, diag.Errorf(at, "the %s %s %w at %s", kind, shown, remote.ErrNotVendored, cmp.Or(wanted.Semver, wanted.Ref)).
		Hint(r.HowToSupply(shown))
}

func (r *Run) serve(ctx context.Context, url settings.Text, request fetch.Request) (Source, error) {
	served, err := r.Remotes().Source(ctx, request)
	if err != nil {
		return Source{}, diag.At(url.At, err)
	}
	url.Value = redact.URL(url.Value)
	r.served = append(r.served, servedSource{served, url})
	tree, err := r.Served(served.Files, ".", url.Value+"//")
	return Source{Tree: tree, Commit: func(context.Context) string { return served.Revision() }, Tag: served.Pin.Tag}, err
}

// HowToSupply is the hint for a URL that is not vendored.
func (r *Run) HowToSupply(url string) string {
	return "run `" + r.Remotes().VendorCommand() + "`, allow --fetch, or give its folder with --source " + url + "=DIR"
}

// checkVendored fails if the unit has looked at a part of a source that was not vendored. What came of that means nothing.
func (r *Run) checkVendored() error {
	if r.served == nil {
		return nil
	}
	looked := r.made.Reads.Looked()
	for _, served := range r.served {
		if name := served.Lacks(looked); name != "" {
			r.made.IsLeaf = false
			return diag.Errorf(served.url.At, "%s of %s %w", name, served.url.Value, remote.ErrNotVendored).
				Hint("other parts of it are: run `" + r.Remotes().VendorCommand() + "`")
		}
	}
	return nil
}

// MarkLeaf sets Rendering.IsLeaf.
func (r *Run) MarkLeaf() { r.made.IsLeaf = true }
