package remote

import (
	"context"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
)

// Vendoring is how package vendoring takes over a Resolver, to learn what a build or a cluster needs.
type Vendoring struct {
	// Store takes the place of the nearest lock, and need not be written yet.
	Store *lock.Store
	// Online means that Serve may fetch.
	Online bool
	// Serve answers every request.
	Serve func(ctx context.Context, request fetch.Request) (Served, error)
	// Discard is told of a file that was served, and has turned out not to be needed.
	Discard func(id lock.Identity)
	// MarkIncomplete is told of a source of which a unit needs more than is vendored.
	MarkIncomplete func(id lock.Identity)
	// PinsDespiteCopy answers for the Resolver's method of that name.
	PinsDespiteCopy func(ctx context.Context, chart fetch.Request, dir string) bool
}

// UseFor hands r over to a run of vendoring, before anything is asked of it.
func (r *Resolver) UseFor(v Vendoring) {
	r.vendoring = &v
	r.store = func() (*lock.Store, error) { return v.Store, nil }
}
