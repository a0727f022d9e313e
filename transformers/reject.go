package transformers

import (
	"slices"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// A rejection is an entry of reject in a replacement's target. It has two halves:
// an id, and selectors for labels and annotations. In select an object must match
// both, but here kustomize is content with either.
type rejection struct {
	written  *settings.Selector
	selector *resmap.Selector
}

func (e rejection) hasId() bool { return e.written.Target != settings.Target{} }

func (e rejection) hasSelectors() bool {
	return e.written.LabelSelector.Value+e.written.AnnotationSelector.Value != ""
}

// rejectionsByName returns a function that leaves out, from many entries, those whose name rules an object out.
func rejectionsByName(entries []rejection) func(*resource.Resource) []rejection {
	names := make([]string, len(entries))
	for i, e := range entries {
		if !e.hasSelectors() {
			names[i] = e.written.Name.Value
		}
	}
	set := pattern.NewSet(names)
	return func(r *resource.Resource) (left []rejection) {
		numbers := slices.Clone(set.Candidates(r.Id().Name))
		for id := range r.PreviousIds() {
			numbers = append(numbers, set.Candidates(id.Name)...)
		}
		slices.Sort(numbers)
		for _, i := range slices.Compact(numbers) {
			left = append(left, entries[i])
		}
		return left
	}
}

// isRejected reports whether any entry excludes r. It asks first if r matches no
// entry as a whole, and is excluded for half of one.
func isRejected(r *resource.Resource, entries []rejection, rep *diag.Reporter) (bool, error) {
	var half *rejection
	var halfIsId bool
	for i, e := range entries {
		byId := e.hasId() && r.HasHad(e.selector.MatchesId)
		byLabels := false
		if e.hasSelectors() {
			var err error
			// kustomize does not read a selector once the object is excluded.
			byLabels, err = e.selector.MatchesLabels(r)
			if err != nil && !byId && half == nil {
				return false, err
			}
		}
		switch {
		case !byId && !byLabels:
		case byId == e.hasId() && byLabels == e.hasSelectors():
			return true, nil
		case half == nil:
			half = &entries[i]
			halfIsId = byId
		}
	}
	if half == nil {
		return false, nil
	}
	s := half.written
	matched := describeTarget(s.Target)
	unmatched := describeTarget(settings.Target{}, s.LabelSelector, s.AnnotationSelector)
	if !halfIsId {
		matched, unmatched = unmatched, matched
	}
	return rep.Keep(diag.BroadReject, s.At, "%s matches %s, but not %s", r.Id(), matched, unmatched), nil
}
