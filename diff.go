package kply

import (
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/workspace"
)

// DiffOptions configures Diff and DiffAgainst. What it leaves open is taken from kply.yaml.
type DiffOptions struct {
	// Options holds for the builds of both sides. Strict refuses only the warnings
	// that the old side lacks, and whatever is not compared. What Validate finds
	// goes among the Warnings as errors, unless the revision had it too.
	Options
	// ShowSecrets leaves the values of Secrets in the result.
	ShowSecrets bool
	// ShowHidden leaves in the changes of the fields that kply.yaml hides.
	ShowHidden bool
	// GitOps holds for every cluster, beneath its own.
	GitOps
	// Roots are where DiffAgainst looks for kustomizations and clusters, if it is given no folder.
	Roots []string
	// Exclude holds paths under the roots, or patterns for them, in which not to look.
	Exclude []string
	// Ignore drops warnings and notes by their place, as the comment kply:ignore CODE does.
	Ignore []IgnoreRule
	// Clusters are compared too by DiffAgainst, unit by unit. It then searches no root that is not given.
	Clusters []Cluster
	// KeepGoing returns, with the error for the builds that fail, a result for the others.
	KeepGoing bool
	// AllowPartial makes a note of each unit that only lacks an input, so that Strict does not refuse it. It is still in NotCompared.
	AllowPartial bool
}

// DiffResult is what differs between two sides. They print the same exactly when
// both Builds and NotCompared are empty.
type DiffResult struct {
	// Builds holds the kustomizations that differ, by folder, and then the units, with their names for folders.
	Builds []BuildDiff
	// NotCompared holds those that may differ in ways that Builds does not show.
	NotCompared []NotCompared
	// Unchanged holds the others that were named, or found under the roots.
	Unchanged []string
	Warnings  []Diagnostic
	// Against is the revision that DiffAgainst has compared with.
	Against string
	// Found names the clusters, if they were neither named nor listed in kply.yaml.
	Found []string

	// defaultRevision is Against, if the caller has left that to kply.
	defaultRevision string
}

type (
	// BuildDiff is how the output of one kustomization differs.
	BuildDiff = diff.Build
	// ObjectDiff is how one object differs.
	ObjectDiff = diff.Object
	// FieldDiff is a FieldChange, embedded as Change, with the lines that wrote it.
	FieldDiff = diff.Field
	// VolatileField is one that a chart makes of chance or of the clock.
	VolatileField = diff.VolatileField
	// DiffGroup is the changes that some kustomizations, and no others, have in common.
	DiffGroup = diff.Group
	// NotCompared is a kustomization that could not be compared, or a folder that could not be searched, and why.
	NotCompared = review.NotCompared
)

// Groups says each change to a kustomization that builds on both sides once,
// however many share it. The most widely shared come first.
func (r *DiffResult) Groups() []DiffGroup { return diff.Groups(r.Builds) }

// Losses says once what the change destroys, the gravest first. All objects of a group have the same cause.
func (r *DiffResult) Losses() []DiffGroup { return diff.Losses(r.Builds) }

// FailOn is what makes a diff fail.
type FailOn string

// A diff fails on any change, or only on one that puts data at stake.
const (
	FailOnChange   FailOn = "change"
	FailOnDataLoss FailOn = "data-loss"
)

// Fails reports whether the result has what on names. So may anything that was not compared, which therefore always fails.
func (r *DiffResult) Fails(on FailOn) bool {
	if len(r.NotCompared) > 0 {
		return true
	}
	if on != FailOnDataLoss {
		return len(r.Builds) > 0
	}
	return slices.ContainsFunc(r.Builds, func(build BuildDiff) bool {
		return slices.ContainsFunc(build.Objects, func(object ObjectDiff) bool { return object.DataAtStake != "" })
	})
}

// Diff builds two folders and compares their objects. Under Strict, Validate and
// KeepGoing it may return a result together with an error.
func Diff(ctx context.Context, oldDir, newDir string, options DiffOptions) (*DiffResult, error) {
	request := options.request()
	request.Dirs = []string{oldDir, newDir}
	request.Waivers = options.Ignore
	return inWorkspace(options.Options, options.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*DiffResult, error) {
		e, err := w.Evaluate(ctx, files, request, nil)
		if err != nil {
			return nil, err
		}
		result, err := review.DiffFolders(ctx, e, oldDir, newDir, options.forReview())
		return newDiffResult(result, e), err
	})
}

// DiffAgainst compares the kustomizations in dirs with what they were at a git
// revision, leaving the checkout and the index alone. A revision that ends in
// "..." stands for its merge base with HEAD. An empty one is the merge base with the remote's
// default branch, or else HEAD. With no dirs it takes all under the roots that the
// change affects, the deleted ones too, and the clusters. Options.FS must be nil.
//
// It fails if the working tree does not build, except that a folder that was not
// named and did not build before either is only listed in NotCompared. Of the
// builds' own warnings it returns only the new ones. Under Strict, Validate and
// KeepGoing it may return a result together with an error.
func DiffAgainst(ctx context.Context, revision string, dirs []string, options DiffOptions) (*DiffResult, error) {
	if options.FS != nil {
		return nil, asError(errors.New("changes can be followed only on disk, not in Options.FS"))
	}
	request := options.request()
	request.Against = revision
	request.Dirs = dirs
	if len(dirs) == 0 {
		request.Roots = options.Roots
	}
	request.Exclude = options.Exclude
	request.Clusters = clustersOf(options.Clusters)
	request.Supplies = options.supplies()
	request.Waivers = options.Ignore
	return inWorkspace(options.Options, options.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*DiffResult, error) {
		change, err := w.Compare(ctx, files, request)
		if err != nil {
			return nil, err
		}
		result, err := review.Diff(ctx, change, options.forReview())
		if result == nil {
			return nil, err
		}
		compared := newDiffResult(result, change.After)
		compared.Against = change.Against
		if revision == "" {
			compared.defaultRevision = change.Against
		}
		return compared, err
	})
}

func (o DiffOptions) forReview() review.Options {
	return review.Options{
		ShowSecrets: o.ShowSecrets, ShowHidden: o.ShowHidden, Validate: o.Validate, KeepGoing: o.KeepGoing, AllowPartial: o.AllowPartial,
	}
}

func newDiffResult(result *review.Result, e *workspace.Evaluation) *DiffResult {
	if result == nil {
		return nil
	}
	return &DiffResult{
		Builds: result.Builds, NotCompared: result.NotCompared, Unchanged: result.Unchanged, Warnings: result.Warnings,
		Found: foundIn(e.Scope),
	}
}
