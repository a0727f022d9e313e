package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/helm/values"
)

// valueChanges is how the values of a release differ from those of another.
type valueChanges struct {
	leaves []*leaf
	// earlier holds what the other has in the place of each, if it has anything.
	earlier map[*values.Value]any
}

func (r *Rendering) changesSince(before *Rendering) *valueChanges {
	return r.changes.Get(before, func() (*valueChanges, bool) { return r.compareValues(before), true })
}

func (r *Rendering) compareValues(before *Rendering) *valueChanges {
	byPath := map[string]any{}
	for _, l := range before.inForce() {
		byPath[strings.Join(l.path, "\x00")] = l.Data
	}
	changes := &valueChanges{earlier: map[*values.Value]any{}}
	for _, l := range r.inForce() {
		data, existed := byPath[strings.Join(l.path, "\x00")]
		if data == l.Data {
			continue
		}
		changes.leaves = append(changes.leaves, l)
		if existed {
			changes.earlier[l.Value] = data
		}
	}
	return changes
}

// originOfChange is origin among the values that have changed. Here one that switches the field on counts too.
// With none, the change is in a template, or in what else the release is told.
func (s *search) originOfChange(ctx context.Context, changes *valueChanges) ([]cause, error) {
	s.earlier = changes.earlier
	changed := slices.Clone(changes.leaves)
	s.sortBySimilarity(changed)
	best := min(1, len(changed))
	err := cmp.Or(s.among(ctx, changed[:best]), s.among(ctx, changed[best:]))
	return s.causes(), err
}
