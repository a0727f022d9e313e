package reads

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/memo"
)

// Changes is a set of paths that were, or will be, written, added or
// removed. It is safe for concurrent use.
type Changes struct {
	paths  map[string]bool
	sorted []string
	// entries holds, for each folder above a changed path, the names that lead to one.
	entries map[string]map[string]bool
	// names holds the names of paths, and of the folders above them.
	names map[string]bool
	// times are the states of the files that are known.
	times   []*snapshot.Snapshot
	reached memo.Map[*Log, bool]
}

// NewChanges takes absolute paths with no symbolic link above their last name.
// A folder stands for all that is in it. times are the files before the changes, after them, or both.
func NewChanges(paths []string, times ...*snapshot.Snapshot) *Changes {
	c := &Changes{times: times, names: map[string]bool{}, paths: map[string]bool{}, entries: map[string]map[string]bool{}}
	for _, changed := range paths {
		c.paths[changed] = true
		for dir := filepath.Dir(changed); dir != changed; changed, dir = dir, filepath.Dir(dir) {
			if c.entries[dir] == nil {
				c.entries[dir] = map[string]bool{}
			}
			c.entries[dir][filepath.Base(changed)] = true
			c.names[filepath.Base(changed)] = true
		}
	}
	c.sorted = slices.Sorted(maps.Keys(c.paths))
	return c
}

// Paths returns the changes, sorted.
func (c *Changes) Paths() []string { return slices.Clone(c.sorted) }

// Reach reports whether the changes may alter the build that l records. The Log
// may be from before them or after: a build that meets none of them goes the
// same way at both times.
func (c *Changes) Reach(l *Log) bool {
	for each := range l.All() {
		if c.reached.Get(each, func() (bool, bool) { return c.reachDirectly(each), true }) {
			return true
		}
		if slices.ContainsFunc(each.Inherited, func(name string) bool { return c.touchAbove(l.Dir, name) }) {
			return true
		}
	}
	return false
}

// Touch reports whether a change lies at or beneath an entry of a folder.
func (c *Changes) Touch(dir, name string) bool { return c.entries[dir][name] }

// touchAbove is Touch for a folder and all above it. Without a folder, any will do.
func (c *Changes) touchAbove(dir, name string) bool {
	if dir == "" {
		return c.hasName(name)
	}
	for !c.Touch(dir, name) {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

func (c *Changes) reachDirectly(l *Log) bool {
	// A folder with two kustomizations fails before it reads either.
	if slices.ContainsFunc(settings.FileNames(), func(name string) bool { return c.Touch(l.Dir, name) }) {
		return true
	}
	if slices.ContainsFunc(l.Names, c.hasName) {
		return true
	}
	for _, paths := range [][]string{l.Files, l.Paths} {
		for _, used := range paths {
			if c.covers(used) || c.entries[used] != nil {
				return true
			}
		}
	}
	for _, glob := range l.Globs {
		if c.covers(glob.Dir) || c.altersMatches(glob) {
			return true
		}
	}
	return false
}

func (c *Changes) hasName(name string) bool { return c.names[name] }

// covers reports whether a path, or a folder above it, is one of the changes.
func (c *Changes) covers(used string) bool {
	const fewChanges = 32
	if len(c.paths) <= fewChanges {
		return slices.ContainsFunc(c.sorted, func(changed string) bool { return snapshot.Holds(changed, used) })
	}
	for ; !c.paths[used]; used = filepath.Dir(used) {
		if used == filepath.Dir(used) {
			return false
		}
	}
	return true
}

// altersMatches reports whether a name that fits the pattern may come or go. If
// it is a folder at all times, the Log already holds what matters inside it.
func (c *Changes) altersMatches(glob Glob) bool {
	for name := range c.entries[glob.Dir] {
		if fits, _ := path.Match(glob.Pattern, name); !fits {
			continue
		}
		entry := filepath.Join(glob.Dir, name)
		isNoFolder := func(files *snapshot.Snapshot) bool { return !files.Resolve(entry).IsDir() }
		if c.paths[entry] || slices.ContainsFunc(c.times, isNoFolder) {
			return true
		}
	}
	return false
}
