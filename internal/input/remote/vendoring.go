package remote

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// vendoring serves remotes to the walks of one lock's trees, and learns from
// them what the next lock must hold. It writes only to its scratch folder.
type vendoring struct {
	store   *store
	scratch string
	// online allows fetching, update lets pins move, and named tells that the user
	// asked for the tree. They change only between walks.
	online, update, named bool

	session Session
	fetches outcomes[identity, *origin]
	// read holds the paths that finished walks read, and entriesRead the names in
	// the vendor folder that they lie under.
	read, entriesRead map[string]bool

	mu    sync.Mutex
	uses  map[identity]*use
	notes []string
}

func newVendoring(s *store) *vendoring {
	return &vendoring{store: s, read: map[string]bool{}, entriesRead: map[string]bool{}, uses: map[identity]*use{}}
}

// An origin is a folder that was served, and the version of the remote in it.
type origin struct {
	dir string
	pin pin
}

// A use is what the walks needed of one remote.
type use struct {
	// fetched is set if it came from the network, and vendored if from the old
	// vendor folder. If both are, they hold the same version.
	fetched, vendored *origin
	paths             []string
	// wanted lists the files and folders to keep.
	wanted []string
}

func (v *vendoring) resolve(ctx context.Context, r *Resolver, request request) (string, error) {
	v.mu.Lock()
	known := v.uses[request.id]
	alreadyFetched := known != nil && known.fetched != nil
	v.mu.Unlock()

	if !v.update && !alreadyFetched {
		dir, err := r.fromVendor(ctx, request)
		if err == nil {
			v.record(request, func(u *use) { u.vendored = &origin{dir, *r.pinOf(request)} })
		}
		if err == nil || !v.online {
			return dir, err
		}
	}
	fetched, err := v.fetches.do(ctx, request.id, func() (*origin, error) { return v.fetch(ctx, request) })
	if err != nil {
		return "", err
	}
	v.record(request, func(u *use) { u.fetched = fetched })
	return fetched.dir, nil
}

func (v *vendoring) fetch(ctx context.Context, request request) (*origin, error) {
	dir, err := os.MkdirTemp(v.scratch, "")
	if err != nil {
		return nil, err
	}
	var pinned *pin
	if !v.update {
		pinned = v.store.lock.find(request.id)
	}
	fetched, err := request.fetchInto(ctx, dir, pinned)
	if err == nil {
		err = confine(dir)
	}
	if err != nil || pinned == nil || pinned.Git != "" {
		return &origin{dir, fetched}, err
	}
	// Unlike a commit, a file or a chart version can change on the server.
	c := newContent()
	if err := c.collect(dir, []string{"."}); err != nil {
		return nil, err
	}
	if !maps.Equal(c.sums(), pinned.Files) {
		return nil, diag.Errorf(source.Pos{}, "%s is no longer what %s pins", request, LockName).
			Hint("to accept the new content, run `kply vendor --update`")
	}
	return &origin{dir, fetched}, nil
}

func (v *vendoring) record(request request, note func(*use)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	u := v.uses[request.id]
	if u == nil {
		u = &use{}
		v.uses[request.id] = u
	}
	note(u)
	if request.id.Git == "" {
		u.wanted = []string{"."}
	} else {
		u.paths = append(u.paths, request.repo.Path)
	}
}

func (v *vendoring) forget(id identity) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.uses, id)
}

func (v *vendoring) note(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.notes = append(v.notes, text)
}

// isRemote reports whether a path lies in a remote that was served.
func (v *vendoring) isRemote(path string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, u := range v.uses {
		for _, o := range u.origins() {
			if _, inside := relative(o.dir, path); inside {
				return true
			}
		}
	}
	return false
}

func (u *use) origins() []*origin {
	return slices.DeleteFunc([]*origin{u.fetched, u.vendored}, func(o *origin) bool { return o == nil })
}

// keep notes the files and folders that a walk read.
func (v *vendoring) keep(read []string) {
	for _, name := range read {
		v.read[name] = true
		if inside, ok := relative(v.store.vendorDir(), name); ok {
			entry, _, _ := strings.Cut(inside, "/")
			v.entriesRead[entry] = true
		}
	}
	for _, u := range v.uses {
		for _, o := range u.origins() {
			for _, name := range read {
				if inside, ok := relative(o.dir, name); ok {
					u.wanted = append(u.wanted, inside)
				}
			}
		}
	}
}

// next returns the lock that the walks call for, with the content of each pin.
// With keepOld, it also has all that the old lock has.
func (v *vendoring) next(keepOld bool) (*lock, map[*pin]content, error) {
	next := &lock{Version: lockVersion}
	contents := map[*pin]content{}
	for id, u := range v.uses {
		if old := v.store.lock.find(id); old != nil && keepOld {
			u.paths = append(u.paths, old.Paths...)
			u.wanted = slices.AppendSeq(u.wanted, maps.Keys(old.Files))
			u.wanted = slices.AppendSeq(u.wanted, maps.Keys(old.Links))
		}
		p, c, err := u.pack()
		if err != nil {
			return nil, nil, err
		}
		next.Remotes, contents[p] = append(next.Remotes, p), c
	}
	for _, old := range v.store.lock.Remotes {
		if keepOld && v.uses[old.identity] == nil {
			next.Remotes = append(next.Remotes, old)
		}
	}
	return next, contents, nil
}

func (u *use) pack() (*pin, content, error) {
	from := u.origins()[0] // One that was fetched is complete.
	c := newContent()
	if err := c.collect(from.dir, slices.Compact(slices.Sorted(slices.Values(u.wanted)))); err != nil {
		return nil, c, err
	}
	p := from.pin
	p.Paths = slices.Compact(slices.Sorted(slices.Values(u.paths)))
	p.Files, p.Links = c.sums(), c.links
	p.Folder = p.folderName()
	return &p, c, p.validate()
}
