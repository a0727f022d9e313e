package kply

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Cluster is the units of Flux or Argo CD that some entries lead to, as for Render.
//
// In a review a variable that is not known stays as it is written, and the mask
// of an encrypted value changes with the value.
type Cluster struct {
	// Name goes before the names of its units, if there are several clusters. Empty means its first entry.
	Name    string
	Entries []string
	GitOps
}

// AffectedUnits returns, sorted, the units that a change to the given files or
// folders may alter, each as KIND/NAMESPACE/NAME. Of the Options, only External counts.
//
// If some clusters cannot be rendered, it returns what it found in the others, together with an error.
func AffectedUnits(ctx context.Context, clusters []Cluster, files []string, options Options) ([]string, error) {
	w, reviewed, err := reviewOf(clusters, options)
	if err != nil {
		return nil, asError(err)
	}
	units, err := w.AffectedUnits(ctx, reviewed, files)
	return units, joinErrors(err)
}

// AffectedUnitsAgainst is AffectedUnits for the change since a git revision. Having
// both states, it leaves out the units whose parent changes only in other objects.
func AffectedUnitsAgainst(ctx context.Context, clusters []Cluster, revision string, options Options) ([]string, error) {
	w, reviewed, err := reviewOf(clusters, options)
	if err != nil {
		return nil, asError(err)
	}
	units, err := w.AffectedUnitsAgainst(ctx, reviewed, revision)
	return units, joinErrors(err)
}

func reviewOf(clusters []Cluster, options Options) (review.Workspace, []review.Cluster, error) {
	if len(clusters) == 0 {
		return review.Workspace{}, nil, errors.New("there is no cluster to review")
	}
	w, err := NewBuilder(options).workspace()
	return w, forReview(clusters, options.External), err
}

func forReview(clusters []Cluster, external External) []review.Cluster {
	var reviewed []review.Cluster
	shared := newRenderer(external, true)
	for _, c := range clusters {
		each := review.Cluster{Start: cmp.Or(c.Entries...), Name: cmp.Or(c.Name, cmp.Or(c.Entries...))}
		if len(clusters) > 1 {
			each.Prefix = each.Name + ":"
		}
		each.Render = func(ctx context.Context, options gitops.Options) (gitops.Result, error) {
			return shared.render(ctx, c.Entries, c.GitOps, options)
		}
		reviewed = append(reviewed, each)
	}
	return reviewed
}

// joinErrors makes one *Error of the joined errors of several clusters.
func joinErrors(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || len(joined.Unwrap()) == 1 {
		return asError(err)
	}
	var all []Diagnostic
	for _, each := range joined.Unwrap() {
		all = append(all, diag.Of(each)...)
	}
	return &Error{Diagnostics: diag.Distinct(all)}
}

// ExplainInCluster is Explain for an object that a unit renders. Of options.Options,
// only External, Strict and IgnoreWarnings count.
func ExplainInCluster(ctx context.Context, cluster Cluster, object string, options ExplainOptions) (*Explanation, error) {
	rendered, err := newRenderer(options.External, true).render(ctx, cluster.Entries, cluster.GitOps, gitops.Options{Trace: true})
	if err != nil {
		return nil, err
	}
	search := explained{files: rendered.Files}
	owners := map[*resource.Resource]*gitops.Unit{}
	var unrendered []*gitops.Unit
	matched := false
	for _, u := range rendered.Units {
		if !options.picks(u.Id) {
			continue
		}
		if matched = true; u.Err != nil {
			unrendered = append(unrendered, u)
			continue
		}
		search.built, search.removed = append(search.built, u.Resources()...), append(search.removed, u.Objects.Removed()...)
		for _, r := range slices.Concat(u.Resources(), u.Objects.Removed()) {
			owners[r] = u
		}
	}
	if !matched {
		return nil, asError(unknownUnit(options.Unit, rendered.Units))
	}
	policy := diag.Policy{Strict: options.Strict, Ignore: options.IgnoreWarnings}
	options.Corrected = false
	search.ownerOf = func(r *resource.Resource) string { return owners[r].Shown() }
	explanation, r, err := search.explain(object, options)
	if r == nil {
		// The object may well be one of theirs.
		said := diag.Of(err)
		for _, u := range unrendered {
			failed, _ := concludeUnit(ctx, u, rendered.Files, diag.Policy{})
			said = append(said, failed.whyNotRendered(true)...)
		}
		notes := slices.DeleteFunc(rendered.Report.Diagnostics(rendered.Files, nil), func(d Diagnostic) bool { return d.Code != diag.NotRendered || policy.Drops(d) })
		return nil, &Error{Diagnostics: append(notes, said...)}
	}
	if err != nil {
		return nil, err
	}
	explanation.Unit = owners[r].Shown()
	if _, explanation.Warnings, err = owners[r].Print(ctx, rendered.Files, policy); err != nil {
		return nil, err
	}
	return explanation, nil
}

// picks reports whether Unit is empty, or is the end of a unit's KIND/NAMESPACE/NAME.
func (o ExplainOptions) picks(id gitops.Id) bool {
	return o.Unit == "" || strings.HasSuffix("/"+id.String(), "/"+o.Unit) || o.Unit == id.Kind+"/"+id.Name
}

func unknownUnit(name string, units []*gitops.Unit) error {
	var names []string
	for _, u := range units {
		names = append(names, u.Shown(), path.Base(u.Shown()))
	}
	return diag.Errorf(source.Pos{}, "there is no unit %s", name).Hint("kply render -o tree lists them").Hint(diag.DidYouMean(name, names))
}
