package matchcost

import (
	"io/fs"
	"strings"
)

// Search counts the folders that one glob lists. Links that lead back up, or several **,
// make their number grow exponentially in a small tree. The zero Search has listed none.
type Search struct {
	meter  Meter
	listed map[string]int
}

// List pays for a folder that has been listed. Its path has slashes. Limit lasts for about 300,000
// folders, but for far fewer that are very deep, that hold many links, or that have been listed before.
func (s *Search) List(path string, entries []fs.DirEntry) error {
	if s.listed == nil {
		s.listed = map[string]int{}
	}
	s.listed[path]++
	depth := Steps(strings.Count(path, "/"))
	cost := 1000*Steps(s.listed[path]) + 4*depth*depth*depth
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			cost += 5000
		} else {
			cost += 50
		}
	}
	return s.meter.Spend(cost)
}

// Glob is a library's glob, such as fs.Glob, but fails with ErrTooCostly rather than take too long.
func Glob(fsys fs.FS, pattern string, glob func(fs.FS, string) ([]string, error)) ([]string, error) {
	if err := CheckGlob(pattern); err != nil {
		return nil, err
	}
	searched := &searchedFS{FS: fsys}
	matches, err := glob(searched, pattern)
	if searched.err != nil {
		return nil, searched.err // The libraries pass over a folder that cannot be listed.
	}
	return matches, err
}

// A searchedFS has no more files once its Search has passed the limit.
type searchedFS struct {
	fs.FS
	search Search
	err    error
}

func (f *searchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if f.err != nil {
		return nil, f.err
	}
	entries, err := fs.ReadDir(f.FS, name)
	f.err = f.search.List(name, entries)
	return entries, err
}

func (f *searchedFS) Stat(name string) (fs.FileInfo, error) {
	if f.err == nil {
		f.err = f.search.meter.Spend(1000)
	}
	if f.err != nil {
		return nil, f.err
	}
	return fs.Stat(f.FS, name)
}
