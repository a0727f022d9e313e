package vendoring

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
)

// recorder learns from walks what the next lock must hold. It is safe for concurrent use.
type recorder struct {
	*supply

	mu   sync.Mutex
	uses map[lock.Identity]*use
	// served counts the requests that were served.
	served int
	// readByPath holds the entries of the vendor folder that were read, and not as remotes.
	readByPath map[string]bool
	// built holds the folders of the kustomizations that were read, as trees or as their bases.
	built map[string]bool
	notes []string
}

func newRecorder(from *supply) *recorder {
	return &recorder{supply: from, uses: map[lock.Identity]*use{}, readByPath: map[string]bool{}, built: map[string]bool{}}
}

// use is what the walks have needed of one remote.
type use struct {
	// copies all hold the same version. Those that were fetched are complete, and come first.
	copies []remote.Served
	// wanted lists the files and folders to keep.
	wanted []string
	// paths and keptFor are as in a lock.Pin.
	paths, keptFor []string
}

// takeOver makes a Resolver serve one walk.
func (c *recorder) takeOver(r *remote.Resolver, m mode) *remote.Resolver {
	r.UseFor(remote.Vendoring{
		Store:  c.store,
		Online: m.online,
		Serve: func(ctx context.Context, request fetch.Request) (remote.Served, error) {
			served, err := c.get(ctx, r, request, m)
			if err == nil {
				c.record(request, served, m)
			}
			return served, err
		},
		Discard: c.discard,
		MarkIncomplete: func(id lock.Identity) {
			if m.online {
				c.mark(c.incomplete, id)
			}
		},
		PinsDespiteCopy: func(ctx context.Context, chart fetch.Request, dir string) bool {
			return c.pinsDespiteCopy(ctx, chart, dir, m)
		},
	})
	return r
}

func (c *recorder) record(request fetch.Request, served remote.Served, m mode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.served++
	id := served.Pin.Identity
	if c.uses[id] == nil {
		c.uses[id] = new(use)
	}
	u := c.uses[id]

	isKnown := slices.ContainsFunc(u.copies, func(known remote.Served) bool { return known.Files == served.Files })
	isVendored := served.Pin.Folder != ""
	switch {
	case isKnown:
	case isVendored:
		u.copies = append(u.copies, served)
	default:
		u.copies = slices.Insert(u.copies, 0, served)
	}
	if m.keptFor != "" {
		u.keptFor = append(u.keptFor, m.keptFor)
	}
	if folder := request.BaseFolder(); folder != "" {
		u.paths = append(u.paths, folder)
	}
	if id.File != "" || id.Chart != "" {
		u.wanted = []string{"."}
	}
}

func (c *recorder) discard(id lock.Identity) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.uses, id)
}

func (c *recorder) note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = append(c.notes, text)
}

// keep notes the absolute paths that a walk has read.
func (c *recorder) keep(read []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, path := range sortedSet(read) {
		if slices.Contains(settings.FileNames(), filepath.Base(path)) {
			c.built[filepath.Dir(path)] = true
		}
		if u, name := c.useAt(path); u != nil {
			u.wanted = append(u.wanted, name)
		} else if name, inside := nameIn(c.store.VendorDir(), path); inside {
			entry, _, _ := strings.Cut(name, "/")
			c.readByPath[entry] = true
		}
	}
}

// useAt returns the use of the remote that an absolute path lies in, and its name there. The caller holds mu.
func (c *recorder) useAt(path string) (*use, string) {
	if !snapshot.Holds(c.store.VendorDir(), path) && !snapshot.Holds(c.scratch, path) {
		return nil, ""
	}
	for _, u := range c.uses {
		for _, each := range u.copies {
			if name, inside := each.Files.FromRoot(path); inside {
				return u, name
			}
		}
	}
	return nil, ""
}

func (c *recorder) isInRemote(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	u, _ := c.useAt(path)
	return u != nil
}
