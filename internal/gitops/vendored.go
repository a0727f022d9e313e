package gitops

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
)

// servedSource is another repository, which may be vendored only in part.
type servedSource struct {
	remote.Source
	url settings.Text
}

func (r *Run) vendored(ctx context.Context, repo Repository) (Source, error) {
	wanted := remote.Repository{URL: repo.URL.Value, Submodules: !repo.NoSubmodules}
	if repo.IsRange {
		wanted.Semver = repo.Revision.Value
	} else if repo.Revision.Value != "HEAD" {
		wanted.Ref = repo.Revision.Value
	}
	url := settings.Text{Value: redact.URL(repo.URL.Value), At: repo.URL.At}
	served, err := r.Remotes().Source(ctx, wanted)
	if errors.Is(err, remote.ErrNotVendored) {
		return Source{}, diag.Errorf(url.At, "%s is another repository, and %w", url.Value, remote.ErrNotVendored).Hint(r.HowToSupply("URL"))
	}
	if err != nil {
		return Source{}, diag.At(url.At, err)
	}
	r.served = append(r.served, servedSource{served, url})
	tree, err := r.Served(served.Files(), ".", url.Value+"//")
	return Source{tree, func(context.Context) string { return served.Commit() }}, err
}

// HowToSupply is the hint for a URL that is not vendored.
func (r *Run) HowToSupply(url string) string {
	return "run `" + r.Remotes().VendorCommand() + "`, allow --fetch, or give its folder with --source " + url + "=DIR"
}

// checkVendored fails if the unit has looked at a part of a repository that was not vendored. What came of that means nothing.
func (r *Run) checkVendored() error {
	if r.served == nil {
		return nil
	}
	looked := r.made.Reads.Looked()
	for _, source := range r.served {
		if name := source.Lacks(looked); name != "" {
			r.made.IsLeaf = false
			return diag.Errorf(source.url.At, "%s of %s %w", name, source.url.Value, remote.ErrNotVendored).
				Hint("other parts of it are: run `" + r.Remotes().VendorCommand() + "`")
		}
	}
	return nil
}

// MarkLeaf sets Rendering.IsLeaf.
func (r *Run) MarkLeaf() { r.made.IsLeaf = true }
