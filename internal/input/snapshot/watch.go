package snapshot

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// Watch is the disk for a process that stays. It keeps every answer, and can tell which have gone stale.
//
// To ask again costs a system call for each path. Unlike notifications that works on every file
// system, has no limit to run into, and covers just what was read.
type Watch struct {
	disk

	mu       sync.Mutex
	infos    map[string]info
	listings map[string]listing
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

// Watched is Disk, but all Snapshots that derive from this one by Edited share what they have seen of the disk.
func Watched(options Options) (*Snapshot, *Watch, error) {
	s, err := Disk(options)
	if err != nil {
		return nil, nil, err
	}
	w := &Watch{infos: map[string]info{}, listings: map[string]listing{}}
	s.store = w
	if top := s.Top(s.home); top != "" {
		w.lstat(Join(top, gitName))
	}
	return s, w, nil
}

func (w *Watch) lstat(path string) info {
	return remembered(&w.mu, w.infos, path, w.disk.lstat)
}

func (w *Watch) readDir(path string) ([]fs.DirEntry, error) {
	found := remembered(&w.mu, w.listings, path, w.list)
	return slices.Clone(found.entries), found.err
}

func (w *Watch) list(path string) listing {
	entries, err := w.disk.readDir(path)
	return listing{entries, err}
}

// remembered asks without the lock. Of two answers at once, the first to arrive counts for both.
func remembered[T any](mu *sync.Mutex, answers map[string]T, path string, ask func(string) T) T {
	mu.Lock()
	answer, isKnown := answers[path]
	mu.Unlock()
	if isKnown {
		return answer
	}
	answer = ask(path)
	mu.Lock()
	defer mu.Unlock()
	if first, isKnown := answers[path]; isKnown {
		return first
	}
	answers[path] = answer
	return answer
}

// Stale returns, sorted, the files and folders that are no longer as they were seen, and forgets them.
func (w *Watch) Stale() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	stale := map[string]bool{}
	for path, then := range w.infos {
		if !isSameEntry(path, then, w.disk.lstat(path)) {
			stale[path] = true
			delete(w.infos, path)
		}
	}
	for path, then := range w.listings {
		if !slices.EqualFunc(then.entries, w.list(path).entries, isSameName) {
			stale[path] = true
			delete(w.listings, path)
		}
	}
	return slices.Sorted(maps.Keys(stale))
}

func isSameEntry(path string, then, now info) bool {
	if then.mode != now.mode || (then.err == nil) != (now.err == nil) {
		return false
	}
	// A folder counts by its listing. But git replaces a file at the top of its own on each checkout and commit.
	if now.mode.IsDir() && filepath.Base(path) != gitName {
		return true
	}
	return then.size == now.size && then.modified == now.modified
}

func isSameName(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.Type() == b.Type() }
