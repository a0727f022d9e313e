package kply

import (
	"context"
	"io/fs"
	"slices"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/diff"
)

// DiffOptions configures Diff and DiffAgainst.
type DiffOptions struct {
	// Options holds for the builds of both sides.
	Options
	// ShowSecrets leaves the values of Secrets in the result.
	ShowSecrets bool
	// Root is where DiffAgainst looks for kustomizations if it is given none, as for Affected.
	Root string
}

// DiffResult is what differs between two sides.
type DiffResult struct {
	// Builds holds the kustomizations that differ, by folder. It is empty exactly
	// when both sides print the same.
	Builds   []BuildDiff
	Warnings []Diagnostic
}

type (
	// BuildDiff is how the output of one kustomization differs.
	BuildDiff = diff.Build
	// ObjectDiff is how one object differs.
	ObjectDiff = diff.Object
	// FieldDiff is a FieldChange, embedded as Change, with the lines that wrote it.
	FieldDiff = diff.Field
	// DiffGroup is the changes that some kustomizations, and no others, have in common.
	DiffGroup = diff.Group
)

// Groups says each change to a kustomization that builds on both sides once,
// however many share it. The most widely shared come first.
func (r *DiffResult) Groups() []DiffGroup {
	return diff.Groups(slices.DeleteFunc(slices.Clone(r.Builds), func(b BuildDiff) bool { return b.Op != OpChanged || b.WasBroken }))
}

// Diff builds two folders and compares their objects.
func Diff(ctx context.Context, oldDir, newDir string, options DiffOptions) (*DiffResult, error) {
	return newDiffResult(review.Diff(ctx, oldDir, newDir, newTracingBuilder(options.Options).side, options.differ()))
}

// DiffAgainst compares the kustomizations in dirs with what they were at a git
// revision, leaving the checkout and the index alone. With no dirs it takes all
// under Root that the change affects, the deleted ones too. Options.FS must be nil.
//
// It fails if the working tree does not build, except that it passes over, with
// a warning, a folder that was not named and did not build before either. Of the
// builds' own warnings it returns only the new ones.
func DiffAgainst(ctx context.Context, revision string, dirs []string, options DiffOptions) (*DiffResult, error) {
	b := newTracingBuilder(options.Options)
	w, err := b.workspace()
	if err != nil {
		return nil, asError(err)
	}
	return newDiffResult(w.Diff(ctx, review.Against{
		Revision: revision, Dirs: dirs, Root: options.Root, Now: b.side, Past: options.past, Differ: options.differ(),
	}))
}

func newDiffResult(result review.Result, err error) (*DiffResult, error) {
	if err != nil {
		return nil, asError(err)
	}
	return &DiffResult{Builds: result.Builds, Warnings: result.Warnings}, nil
}

// past returns how to build an earlier revision, from files or if that is nil from disk.
func (o DiffOptions) past(files fs.FS) review.BuildFunc {
	o.Strict, o.Validate = false, false // It is too late to hold the past to those.
	if files != nil {
		o.FS, o.External = files, External{}
	}
	return newTracingBuilder(o.Options).side
}

func (o DiffOptions) differ() *diff.Differ {
	return &diff.Differ{Corrected: o.Corrected, ShowSecrets: o.ShowSecrets}
}

func (b *Builder) side(ctx context.Context, dir string) review.Side {
	result, read, err := b.run(ctx, dir)
	if err != nil {
		return review.Side{Read: read, Err: err}
	}
	return review.Side{
		Side:     diff.Side{Objects: result.Resources(), Documents: result.documents, Removed: result.objects.Removed(), Files: result.files},
		Warnings: result.Warnings, Read: read,
	}
}
