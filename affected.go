package kply

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/review"
)

// Affected returns, sorted, the kustomizations at or under root that a change to
// the given files or folders may alter. Those need not exist, and neither need
// the kustomizations build. An empty root is the top of the git repository
// around the working folder, or else that folder. Options.FS must be nil.
//
// If some folders cannot be searched, it returns what it found in the others,
// together with an error that names them. A root with no kustomization is an error.
func Affected(ctx context.Context, root string, files []string, options Options) ([]string, error) {
	w, err := NewBuilder(options).workspace()
	if err != nil {
		return nil, asError(err)
	}
	dirs, err := w.Affected(ctx, root, files)
	return dirs, asError(err)
}

// AffectedAgainst is Affected for the files in which the working tree differs
// from a git revision, untracked ones included.
func AffectedAgainst(ctx context.Context, root, revision string, options Options) ([]string, error) {
	w, err := NewBuilder(options).workspace()
	if err != nil {
		return nil, asError(err)
	}
	dirs, err := w.AffectedAgainst(ctx, root, revision)
	return dirs, asError(err)
}

func (b *Builder) workspace() (review.Workspace, error) {
	if b.options.FS != nil {
		return review.Workspace{}, errors.New("changes can be followed only on disk, not in Options.FS")
	}
	return review.NewWorkspace(b.builder, b.options.OnNote)
}
