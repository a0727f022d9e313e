package helm

import (
	"context"
	"reflect"
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// A Tracer follows fields back through some releases, of which one may have printed the values of another.
//
// Its questions share one bound on their work. Once that is passed, or their context is done,
// a field stays on the line of its template. It is not safe for concurrent use.
type Tracer struct {
	// Renderings is searched in order.
	Renderings []*Rendering

	work float64
	// What is known from an earlier question is not paid for again.
	paidExperiments map[experiment]bool
	paidCopies      map[copiesKey]bool
}

const (
	// maxChain is through how many charts a value is followed.
	maxChain = 10
	// maxTracerWork takes a few seconds.
	maxTracerWork = 5e9
)

func (t *Tracer) renderingAt(at source.Pos) *Rendering {
	if t == nil || !at.IsPrinted() || t.work > maxTracerWork {
		return nil
	}
	for _, r := range t.Renderings {
		if r.documentAt(at) != nil {
			return r
		}
	}
	return nil
}

// Origins returns where the values behind the field at a place were written, the likeliest first. It returns
// nothing if no chart has printed the field, or if its template is the origin. A nil Tracer knows no charts.
func (t *Tracer) Origins(ctx context.Context, at source.Pos) []source.Pos {
	return t.origins(ctx, cause{at: at}, nil, maxChain)
}

// origins looks only among the values that differ from those of another time, in the releases which that has too.
func (t *Tracer) origins(ctx context.Context, field cause, other *Tracer, steps int) (places []source.Pos) {
	r := t.renderingAt(field.at)
	if r == nil || steps == 0 {
		return nil
	}
	var changes *valueChanges
	if counterpart := other.Counterpart(r); counterpart != nil {
		changes = r.changesSince(counterpart)
	} else {
		// The fields of a new release may come from values that are old.
		other = nil
	}
	if changes != nil && len(changes.leaves) == 0 {
		return nil
	}
	for _, each := range t.causes(ctx, r, field, changes) {
		further := t.origins(ctx, each, other, steps-1)
		if further == nil && each.at.Known() {
			further = []source.Pos{each.at}
		}
		places = append(places, further...)
	}
	return places
}

// causes finds the values behind a field of r: among all, or among some that have changed.
// It drops the errors, since whoever has cancelled ctx wants no answer.
func (t *Tracer) causes(ctx context.Context, r *Rendering, field cause, changes *valueChanges) (causes []cause) {
	if t.paidExperiments == nil {
		t.paidExperiments = map[experiment]bool{}
		t.paidCopies = map[copiesKey]bool{}
	}
	if key := (copiesKey{r.documentAt(field.at).output, changes}); len(key.output.text) >= largeOutput {
		copies, err := r.copiesIn(ctx, key)
		if err != nil {
			return nil
		}
		if !t.paidCopies[key] {
			t.paidCopies[key] = true
			t.work += copies.work
		}
		causes = copies.shownIn(field)
		if causes != nil {
			return causes
		}
	}

	s := r.newSearch(field)
	if s == nil {
		return nil
	}
	s.paid = t.paidExperiments
	if changes == nil {
		causes, _ = s.origin(ctx)
	} else {
		causes, _ = s.originOfChange(ctx, changes)
	}
	t.work += s.left.spent() - s.repeated
	return causes
}

// Origin returns the first of the Origins, or else the place itself. It keeps the mark of a Secret.
func (t *Tracer) Origin(ctx context.Context, at source.Pos) source.Pos {
	return firstOr(t.Origins(ctx, at), at)
}

// OriginOfChange is Origin for a field that is otherwise, or is not there, in the releases of another time.
// Only the values that differ count, unless the field's release is not among those.
func (t *Tracer) OriginOfChange(ctx context.Context, at source.Pos, other *Tracer) source.Pos {
	return firstOr(t.origins(ctx, cause{at: at}, other, maxChain), at)
}

func firstOr(places []source.Pos, at source.Pos) source.Pos {
	if len(places) == 0 {
		return at
	}
	return places[0].AsSecretAs(at)
}

// Counterpart returns the first release that has the names of another, or nil. A nil Tracer has none.
func (t *Tracer) Counterpart(r *Rendering) *Rendering {
	if t == nil {
		return nil
	}
	i := slices.IndexFunc(t.Renderings, func(other *Rendering) bool {
		sameRelease := other.release.Name == r.release.Name && other.release.Namespace == r.release.Namespace
		return sameRelease && other.chart.metadata.Name == r.chart.metadata.Name
	})
	if i < 0 {
		return nil
	}
	return t.Renderings[i]
}

// IsLike reports whether another release, which may be nil, has the same chart and the same values, so that Helm would not upgrade it.
func (r *Rendering) IsLike(other *Rendering) bool {
	if other == nil || r == other {
		return r == other
	}
	// Each Load makes a file of its own.
	sameChart := r.chart.metadataFile == other.chart.metadataFile && r.chart.metadata.Version == other.chart.metadata.Version
	return sameChart && reflect.DeepEqual(r.chart.plainDefaults, other.chart.plainDefaults) &&
		reflect.DeepEqual(r.release.Values.Plain(nil), other.release.Values.Plain(nil))
}
