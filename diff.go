package kply

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/growth"
)

// DiffOptions configures Diff and DiffAgainst.
type DiffOptions struct {
	// Options holds for the builds of both sides. Strict refuses only the warnings
	// that the old side lacks, and whatever is not compared. What Validate finds
	// goes among the Warnings as errors, unless the revision had it too.
	Options
	// ShowSecrets leaves the values of Secrets in the result.
	ShowSecrets bool
	// Root is where DiffAgainst looks for kustomizations if it is given none, as for
	// Affected. Roots holds more such folders.
	Root  string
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
	// NotCompared is a kustomization that could not be compared, or a folder that could not be searched, and why.
	NotCompared = review.NotCompared
)

// Groups says each change to a kustomization that builds on both sides once,
// however many share it. The most widely shared come first.
func (r *DiffResult) Groups() []DiffGroup {
	return diff.Groups(slices.DeleteFunc(slices.Clone(r.Builds), func(b BuildDiff) bool { return b.Op != OpChanged || b.WasBroken }))
}

// Losses says once what the change destroys: deletions, then replacements, then
// changes to immutable fields. All objects of a group have the same cause.
func (r *DiffResult) Losses() []DiffGroup { return diff.Losses(r.Builds) }

// Diff builds two folders and compares their objects. Under Strict, Validate and
// KeepGoing it may return a result together with an error.
func Diff(ctx context.Context, oldDir, newDir string, options DiffOptions) (*DiffResult, error) {
	b := options.builder()
	validator, err := options.validator()
	if err != nil {
		return nil, err
	}
	build := func(ctx context.Context, dir string) review.Side {
		if dir != newDir {
			return b.sides(nil)(ctx, dir)
		}
		return b.sides(validator)(ctx, dir)
	}
	return newDiffResult(review.Diff(ctx, oldDir, newDir, build, options.forReview(ctx)))
}

// DiffAgainst compares the kustomizations in dirs with what they were at a git
// revision, leaving the checkout and the index alone. A revision that ends in
// "..." stands for its merge base with HEAD. With no dirs it takes all under the
// roots that the change affects, the deleted ones too. Options.FS must be nil.
//
// It fails if the working tree does not build, except that a folder that was not
// named and did not build before either is only listed in NotCompared. Of the
// builds' own warnings it returns only the new ones. Under Strict, Validate and
// KeepGoing it may return a result together with an error.
func DiffAgainst(ctx context.Context, revision string, dirs []string, options DiffOptions) (*DiffResult, error) {
	options.queue = budget.NewQueue()
	b := options.builder()
	w, err := b.workspace()
	if err != nil {
		return nil, asError(err)
	}
	roots := options.Roots
	if options.Root != "" {
		roots = append([]string{options.Root}, roots...)
	}
	against := review.Against{Revision: revision, Dirs: dirs, Roots: roots, Clusters: forReview(options.Clusters, options.External)}
	validator, err := options.validator()
	if err != nil {
		return nil, err
	}
	against.Now, against.Copy = b.sides(validator), options.builder().sides(validator)
	against.At = func(revision *gittree.Tree) review.BuildFunc {
		return (&Builder{options: b.options, builder: b.builder.At(revision)}).sides(validator)
	}
	against.Excluded = glob.NewSet(options.Exclude...).Covers
	for i := range against.Clusters {
		against.Clusters[i].Validator = validator
	}
	return newDiffResult(w.Diff(ctx, against, options.forReview(ctx)))
}

func newDiffResult(result *review.Result, err error) (*DiffResult, error) {
	return (*DiffResult)(result), asError(err)
}

// builder fails no build for a warning or an invalid object. Only the comparison knows which are new.
func (o DiffOptions) builder() *Builder {
	b := newTracingBuilder(o.Options)
	b.options.Strict, b.options.Validate = false, false
	return b
}

// validator returns nil if none is asked for.
func (o DiffOptions) validator() (*validate.Validator, error) {
	if !o.Validate {
		return nil, nil
	}
	return newValidator(o.Options)
}

func (o DiffOptions) forReview(ctx context.Context) review.Options {
	return review.Options{
		Differ:       &diff.Differ{Corrected: o.Corrected, ShowSecrets: o.ShowSecrets},
		Policy:       newPolicy(ctx, o.Strict, o.IgnoreWarnings, o.Ignore),
		KeepGoing:    o.KeepGoing,
		AllowPartial: o.AllowPartial,
	}
}

// sides puts what a validator, which may be nil, finds among the warnings: invalid objects can still be compared.
func (b *Builder) sides(validator *validate.Validator) review.BuildFunc {
	return func(ctx context.Context, dir string) review.Side {
		result, read, err := b.run(ctx, dir)
		if err == nil {
			err = result.payForComparing()
		}
		if err == nil && validator != nil {
			_, end := worklog.Begin(ctx, "validating this kustomization", result.files.Locate(result.at))
			defer end()
			err = result.addVerdicts(validator)
		}
		if err != nil {
			return review.Side{Read: read, Err: err}
		}
		return review.Side{
			Side:     diff.Side{Objects: result.Resources(), Documents: result.documents, Removed: result.objects.Removed(), Files: result.files},
			Warnings: result.Warnings, Read: read,
		}
	}
}

// addVerdicts fails only if it runs out of memory, since that is no verdict which an old side could excuse.
func (r *Result) addVerdicts(validator *validate.Validator) error {
	rep := r.objects.Report.Fork()
	rep.WithholdLike(r.objects.Report)
	roots, files := r.nodes()
	found := validator.Objects(roots, rep)
	if err := rep.Overspent(); err != nil {
		return diag.Resolve(files, err)
	}
	r.Warnings = slices.Concat(r.Warnings, rep.Diagnostics(files, found))
	return nil
}

// payForComparing refuses an object that is too large to compare and to show.
func (r *Result) payForComparing() error {
	const copies, noticeable = 6, 256 << 10
	// A node takes at least two bytes to print.
	const mostPerByte = budget.PerNode/2 + 2*budget.PerByte
	rep := r.objects.Report
	for i, object := range r.Resources() {
		if size := int64(r.documents[i].Len()); size > noticeable && size*mostPerByte*copies > rep.Budget().Left() {
			if err := growth.PayBriefly(object.Node(), copies, source.Of(object.Node()), rep); err != nil {
				return diag.Resolve(r.files, err)
			}
		}
	}
	return nil
}
