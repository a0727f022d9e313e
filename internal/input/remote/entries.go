package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// Entry is where one cluster of Flux or Argo CD starts.
type Entry struct {
	// Paths are files or folders.
	Paths []string
	// Supplied tells that Walk has more to go by than Paths. A run that does not
	// name such an Entry cannot walk it, and keeps the pins that it used last.
	Supplied bool
	Walk     EntryWalk
}

// EntryWalk renders a cluster, asking r for each remote. It fails only if no unit could be tried.
type EntryWalk func(ctx context.Context, paths []string, r *Resolver) (Walked, error)

// Walked is what came of an EntryWalk.
type Walked struct {
	// Read holds the absolute paths that were read or looked for, and the folders that were listed.
	Read []string
	// Unfinished names the units that could not be followed to their end, and Notes those that are forgiven.
	Unfinished error
	Notes      []string
	// Broken tells that some unit may need again what it did not get to ask for.
	Broken bool
}

// moveUnderLock makes the paths of e relative to the folder of its lock, which it returns.
func (v Vendor) moveUnderLock(e *Entry) (home string, err error) {
	if len(e.Paths) == 0 {
		return "", errors.New("a cluster has no entry")
	}
	e.Paths = slices.Clone(e.Paths)
	for i, given := range e.Paths {
		found := v.Files.Resolve(given)
		if errors.Is(found.Err, snapshot.ErrOutside) {
			return "", fmt.Errorf("cannot vendor %s: %w", given, found.Err)
		}
		if found.Err != nil {
			return "", fmt.Errorf("%s is not a file or a folder", redact.Text(given))
		}
		path := found.Path
		if i == 0 && found.IsDir() {
			home = v.homeOfLock(path)
		} else if i == 0 {
			home = v.homeOfLock(filepath.Dir(path))
		}
		var inside bool
		if e.Paths[i], inside = diskpath.NameIn(home, path); !inside || holds(VendorName, e.Paths[i]) {
			return "", fmt.Errorf("%s is itself vendored, or lies outside the folder of %s", given, display(filepath.Join(home, LockName)))
		}
	}
	return home, nil
}

func (e Entry) listed() listedEntry { return listedEntry{e.Paths, e.Supplied} }

// walkEntries walks entries as the trees before them were walked.
func (p *plan) walkEntries(ctx context.Context, work *vendoring, entries []Entry) error {
	defer func() { work.supplied = "" }()
	for _, entry := range entries {
		var paths []string
		for _, path := range entry.Paths {
			paths = append(paths, display(filepath.Join(work.store.dir, path)))
		}
		r := work.resolver(paths[0])
		if r.isEntry, work.supplied = true, ""; entry.Walk == nil {
			p.hold(work, entry, r)
			continue
		}
		if entry.Supplied {
			work.supplied = entry.listed().name()
		}
		before := work.served
		walked, err := entry.Walk(ctx, paths, r)
		if work.keepRendered(walked); ctx.Err() != nil || err != nil && work.named {
			return cmp.Or(ctx.Err(), err)
		}
		if p.servedEntries = p.servedEntries || work.served > before; walked.Broken || err != nil {
			p.keepsOld = true
			work.note(fmt.Sprintf("removed nothing, because not all of %s is rendered", paths[0]))
		}
		if work.named {
			work.notes = append(work.notes, walked.Notes...)
			if walked.Unfinished != nil {
				p.unfinished = append(p.unfinished, walked.Unfinished)
			}
		}
	}
	return nil
}

// walkUnlistedClusters walks, without fetching, each of folders that has units which no
// cluster has read, as a copied or renamed cluster has. It returns those that use a remote.
func (v Vendor) walkUnlistedClusters(ctx context.Context, work *vendoring, folders []string) (clusters []string) {
	s := work.store
	if v.WalkEntry == nil || s.lock.oldestVersion() == 1 {
		return nil // No cluster was vendored, and rendering runs helm.
	}
	defer func() { work.supplied = "" }()
	work.online, work.update, work.named = false, false, false
	for _, name := range folders {
		dir := filepath.Join(s.dir, name)
		isListed := func(e listedEntry) bool {
			return e.Supplied && slices.ContainsFunc(e.Paths, func(path string) bool { return holds(path, name) })
		}
		if ctx.Err() != nil || slices.ContainsFunc(s.lock.Entries, isListed) || !work.hasUnreadUnits(dir) {
			continue
		}
		// Naming it in its pins keeps the lock at version 2, so that the next run looks again.
		work.supplied = name
		before := work.served
		walked, _ := v.WalkEntry(ctx, []string{display(dir)}, work.resolver(display(dir))) // What it used before a fault is kept too.
		if work.keepRendered(walked); work.served > before {
			clusters = append(clusters, name)
		}
	}
	return clusters
}

func (v *vendoring) keepRendered(walked Walked) {
	v.keep(walked.Read)
	for _, path := range walked.Read {
		v.rendered[path] = true
	}
}

// hasUnreadUnits reports whether a manifest in dir that no cluster has read mentions Flux or Argo CD.
func (v *vendoring) hasUnreadUnits(dir string) bool {
	entries, _ := os.ReadDir(dir) // The search for folders has told of any fault.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		path := filepath.Join(dir, entry.Name())
		if v.rendered[path] || !entry.Type().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			return false
		}
		text, _ := budget.New(budget.Limit).ReadFile(path) // What cannot be read defines no unit.
		return bytes.Contains(text, []byte("toolkit.fluxcd.io/")) || bytes.Contains(text, []byte("argoproj.io/"))
	})
}

// hold keeps the pins of an entry that cannot be walked. Its files can still be verified.
func (p *plan) hold(work *vendoring, entry Entry, r *Resolver) {
	name := entry.listed().name()
	if p.held = append(p.held, name); !work.named {
		return
	}
	again := "run `" + r.VendorCommand() + "` with the flags that it was vendored with"
	work.note(fmt.Sprintf("did not look at what %s needs now: to do so, %s", r.tree, again))
	for _, old := range work.store.lock.Remotes {
		if !slices.Contains(old.KeptFor, name) || work.uses[old.identity] != nil {
			continue
		}
		if err := work.store.verify(old); err != nil {
			p.unfinished = append(p.unfinished, diag.Errorf(source.Pos{}, "%w", err).Hint("restore it from git, or "+again))
		}
	}
}

// list puts entries into the next lock, unless none needs it, and version 1 will do.
func (p *plan) list(work *vendoring, entries []Entry) {
	if !p.servedEntries && p.next.oldestVersion() == 1 && (!p.keepsOld || work.store.lock.Entries == nil) {
		return
	}
	for _, entry := range entries {
		if !slices.ContainsFunc(p.next.Entries, func(e listedEntry) bool { return slices.Equal(e.Paths, entry.Paths) }) {
			p.next.Entries = append(p.next.Entries, entry.listed())
		}
	}
}
