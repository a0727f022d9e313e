package vendoring

import (
	"context"
	"os"
	"sync"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/memo"
)

// supply gets remotes for the walks of one lock: from its vendor folder if that
// will do, and else from their servers. It writes only to its scratch folder.
type supply struct {
	store   *lock.Store
	session *remote.Session
	fetcher *fetch.Fetcher
	scratch string
	fetched memo.Results[fetch.Key, remote.Served]

	mu sync.Mutex
	// moved holds the pins that an update has fetched anew. All who share one move with it.
	moved map[lock.Identity]bool
	// incomplete holds the sources of which a walk needed more than was vendored.
	incomplete map[lock.Identity]bool
}

func newSupply(store *lock.Store, fetcher *fetch.Fetcher) *supply {
	return &supply{
		store: store, session: &remote.Session{Files: store.Files}, fetcher: fetcher,
		moved: map[lock.Identity]bool{}, incomplete: map[lock.Identity]bool{},
	}
}

// mode is what one walk may do.
type mode struct {
	// online allows fetching, and update lets pins move.
	online, update bool
	// named means that the user has asked for the tree or the entry.
	named bool
	// keptFor names the entry, if the lock cannot tell how to walk it again.
	keptFor string
}

func (s *supply) get(ctx context.Context, r *remote.Resolver, request fetch.Request, m mode) (remote.Served, error) {
	pinned := s.store.Find(request.Identities()...)
	moves, isIncomplete := s.stateOf(request, pinned)
	moves = moves || m.update
	if !m.online || !moves && !isIncomplete {
		served, err := r.FromVendor(ctx, request)
		if err == nil || !m.online {
			return served, err
		}
	}
	if moves {
		pinned = nil
	}
	return s.fetched.Get(ctx, request.Key(), func() (remote.Served, error) { return s.fetch(ctx, request, pinned, moves) })
}

// stateOf reports whether another walk has moved the pin that would serve a request, or found it incomplete.
func (s *supply) stateOf(request fetch.Request, pinned *lock.Pin) (hasMoved, isIncomplete bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range request.Identities() {
		if s.moved[id] || pinned != nil && pinned.Identity == id {
			return s.moved[id], s.incomplete[id]
		}
	}
	return false, false
}

func (s *supply) fetch(ctx context.Context, request fetch.Request, pinned *lock.Pin, moves bool) (remote.Served, error) {
	dir, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return remote.Served{}, err
	}
	fetched, err := s.fetcher.Into(ctx, dir, request, pinned)
	if err != nil {
		return remote.Served{}, err
	}
	if moves {
		s.mark(s.moved, fetched.Pin.Identity)
	}
	return remote.Served{Files: s.store.Files.DiskView(dir), Pin: fetched.Pin}, nil
}

func (s *supply) mark(set map[lock.Identity]bool, id lock.Identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set[id] = true
}
