package reads

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/memo"
)

// Changes is a set of paths on disk that were, or will be, written, added or
// removed. It is safe for concurrent use.
type Changes struct {
	paths map[string]bool
	// entries holds, for each folder above a changed path, the names that lead to one.
	entries map[string]map[string]bool
	reached memo.Map[*Log, bool]
}

// NewChanges takes absolute paths with no symbolic link above their last name.
// A folder stands for all that is in it.
func NewChanges(paths []string) *Changes {
	c := &Changes{paths: map[string]bool{}, entries: map[string]map[string]bool{}}
	for _, changed := range paths {
		c.paths[changed] = true
		for dir := filepath.Dir(changed); dir != changed; changed, dir = dir, filepath.Dir(dir) {
			if c.entries[dir] == nil {
				c.entries[dir] = map[string]bool{}
			}
			c.entries[dir][filepath.Base(changed)] = true
		}
	}
	return c
}

// Reach reports whether the changes may alter the build that l records. The Log
// may be from before them or after: a build that meets none of them goes the
// same way at both times.
func (c *Changes) Reach(l *Log) bool {
	for each := range l.All() {
		if c.reached.Get(each, func() (bool, bool) { return c.reachDirectly(each), true }) {
			return true
		}
	}
	return false
}

// Touch reports whether a change lies at or beneath an entry of a folder.
func (c *Changes) Touch(dir, name string) bool { return c.entries[dir][name] }

func (c *Changes) reachDirectly(l *Log) bool {
	// A folder with two kustomizations fails before it reads either.
	if slices.ContainsFunc(settings.FileNames(), func(name string) bool { return c.Touch(l.Dir, name) }) {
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

// covers reports whether a path, or a folder above it, is one of the changes.
func (c *Changes) covers(used string) bool {
	for ; !c.paths[used]; used = filepath.Dir(used) {
		if used == filepath.Dir(used) {
			return false
		}
	}
	return true
}

// altersMatches reports whether a name that fits the pattern may come or go. If
// it is a folder that is there, the Log already holds what matters inside it.
func (c *Changes) altersMatches(glob Glob) bool {
	for name := range c.entries[glob.Dir] {
		if fits, _ := path.Match(glob.Pattern, name); !fits {
			continue
		}
		if entry := filepath.Join(glob.Dir, name); c.paths[entry] || !diskpath.IsDir(entry) {
			return true
		}
	}
	return false
}
