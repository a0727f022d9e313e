package remote

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/memo"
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
	// supplied names the entry that is being walked, if the lock cannot tell how to walk it again.
	supplied string

	session Session
	fetches memo.Results[identity, *origin]
	// read holds the paths that finished walks read, and entriesRead the names in
	// the vendor folder that they lie under.
	read, entriesRead map[string]bool
	// rendered holds those of read that the walks of clusters read.
	rendered map[string]bool

	mu    sync.Mutex
	uses  map[identity]*use
	notes []string
	// served counts the requests that were served.
	served int
	// short holds the sources of which a walk needed more than was vendored.
	short map[identity]bool
}

func newVendoring(s *store) *vendoring {
	v := &vendoring{store: s, session: Session{Files: s.files}, short: map[identity]bool{}}
	v.restart()
	return v
}

// restart forgets the walks so far, but not what they fetched or found short.
func (v *vendoring) restart() {
	v.read, v.entriesRead, v.rendered = map[string]bool{}, map[string]bool{}, map[string]bool{}
	v.uses, v.notes = map[identity]*use{}, nil
}

// An origin is a folder that was served, and the version of the remote in it.
type origin struct {
	files *snapshot.Snapshot
	pin   pin
}

// A use is what the walks needed of one remote.
type use struct {
	// fetched is set if it came from the network, and vendored if from the old
	// vendor folder. If both are, they hold the same version.
	fetched, vendored *origin
	paths, keptFor    []string
	// wanted lists the files and folders to keep.
	wanted []string
}

func (v *vendoring) resolve(ctx context.Context, r *Resolver, request request) (origin, error) {
	v.mu.Lock()
	known := v.uses[request.id]
	fetch := v.update || v.short[request.id] || known != nil && known.fetched != nil
	v.mu.Unlock()

	if !fetch {
		served, err := r.fromVendor(ctx, request)
		if err == nil {
			v.record(request, func(u *use) { u.vendored = &served })
		}
		if err == nil || !v.online {
			return served, err
		}
	}
	fetched, err := v.fetches.Get(ctx, request.id, func() (*origin, error) { return v.fetch(ctx, request) })
	if err != nil {
		return origin{}, err
	}
	v.record(request, func(u *use) { u.fetched = fetched })
	return *fetched, nil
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
		return &origin{v.store.files.DiskView(dir), fetched}, err
	}
	// Unlike a commit, a file or a chart version can change on the server.
	c := newContent()
	if err := c.collectFolder(dir); err != nil {
		return nil, err
	}
	if !maps.Equal(c.sums(), pinned.Files) {
		return nil, diag.Errorf(source.Pos{}, "%s is no longer what %s pins", request, LockName).
			Hint("to accept the new content, run `kply vendor --update`")
	}
	return &origin{v.store.files.DiskView(dir), fetched}, nil
}

func (v *vendoring) record(request request, note func(*use)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	u := v.uses[request.id]
	if u == nil {
		u = &use{}
		v.uses[request.id] = u
	}
	v.served++
	if note(u); v.supplied != "" {
		u.keptFor = append(u.keptFor, v.supplied)
	}
	if request.id.Git == "" {
		u.wanted = []string{"."}
	} else if !request.id.Source {
		u.paths = append(u.paths, request.repo.Path)
	}
}

// fallShort has a source fetched for the next walk, if that is allowed.
func (v *vendoring) fallShort(id identity) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.online {
		v.short[id] = true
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
			if snapshot.Holds(o.files.Root(), path) {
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
		if inside, ok := diskpath.NameIn(v.store.vendorDir(), name); ok {
			entry, _, _ := strings.Cut(inside, "/")
			v.entriesRead[entry] = true
		}
	}
	for id, u := range v.uses {
		if id.Git == "" {
			continue // It is kept whole.
		}
		for _, o := range u.origins() {
			for _, name := range read {
				if inside, ok := o.files.FromRoot(name); ok {
					u.wanted = append(u.wanted, inside)
				}
			}
		}
	}
}

// next returns the lock that the walks call for, with the content of each pin. It also has
// what the old lock has for the entries in held, which were not walked, or with keepOld all of it.
func (v *vendoring) next(keepOld bool, held []string) (*lock, map[*pin]content, error) {
	next, contents := new(lock), map[*pin]content{}
	keptFor := func(old *pin) (entries []string, kept bool) {
		entries = slices.DeleteFunc(slices.Clone(old.KeptFor), func(entry string) bool { return !keepOld && !slices.Contains(held, entry) })
		return entries, keepOld || len(entries) > 0
	}
	for _, old := range v.store.lock.Remotes {
		switch entries, kept := keptFor(old); {
		case kept && v.uses[old.identity] != nil:
			v.uses[old.identity].include(old, entries)
		case kept:
			p := *old
			p.KeptFor = entries
			next.Remotes = append(next.Remotes, &p)
		}
	}
	for _, u := range v.uses {
		p, c, err := u.pack()
		if err != nil {
			return nil, nil, err
		}
		next.Remotes, contents[p] = append(next.Remotes, p), c
	}
	return next, contents, nil
}

// include makes u need all that an earlier pin has.
func (u *use) include(old *pin, keptFor []string) {
	if u.keptFor = append(u.keptFor, keptFor...); old.Source {
		u.wanted = append(u.wanted, old.Paths...)
	} else {
		u.paths = append(u.paths, old.Paths...)
	}
	u.wanted = slices.AppendSeq(u.wanted, maps.Keys(old.Files))
	u.wanted = slices.AppendSeq(u.wanted, maps.Keys(old.Links))
}

func (u *use) pack() (*pin, content, error) {
	from := u.origins()[0] // One that was fetched is complete.
	p, c, wanted := from.pin, newContent(), sortedSet(u.wanted)
	if p.Source {
		wanted = from.keepable(wanted)
	}
	if err := c.collect(from.files, wanted); err != nil {
		return nil, c, err
	}
	p.Paths, p.KeptFor = sortedSet(u.paths), sortedSet(u.keptFor)
	if p.Files, p.Links = c.sums(), c.links; p.Source {
		p.Paths = p.unlisted(wanted)
	}
	p.Folder = p.folderName()
	return &p, c, p.validate()
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
