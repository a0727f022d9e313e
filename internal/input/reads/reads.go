// Package reads records which files a build depends on. All paths are absolute.
package reads

import (
	"iter"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kply/kply/internal/input/snapshot"
)

// Log is what one kustomization read, with the Logs of those that it includes.
// It may be added to concurrently, and read once the kustomization is built.
type Log struct {
	// Dir is the folder of the kustomization.
	Dir string
	// Files were read.
	Files []string
	// Paths were not read, but a change at or beneath one may alter the build:
	// symbolic links, paths that lead nowhere, and folders given to a program.
	Paths []string
	// Globs were matched against the entries of folders.
	Globs []Glob
	// Names are those of files that count in whatever folder they appear.
	Names []string
	// Inherited are the names of files and folders that count at or above the folder where the build starts.
	Inherited []string
	// Includes holds its bases and components, in order. They may be shared.
	Includes []*Log

	mu sync.Mutex
	// pulled maps the folder where kustomize would have unpacked a chart to where it is.
	pulled map[string]pulledChart
}

type pulledChart struct {
	files *snapshot.Snapshot
	dir   string
}

// Glob is a pattern for path.Match, and the folder whose entries it was tried on.
type Glob struct{ Dir, Pattern string }

// Read adds to Files.
func (l *Log) Read(path string) { l.add(&l.Files, path) }

// Consulted adds to Paths.
func (l *Log) Consulted(paths ...string) { l.add(&l.Paths, paths...) }

// Watched adds to Names.
func (l *Log) Watched(name string) { l.add(&l.Names, name) }

// Inherits adds to Inherited.
func (l *Log) Inherits(names ...string) { l.add(&l.Inherited, names...) }

// Resolved records what a path's meaning depends on: the links on its way, and a dead end.
func (l *Log) Resolved(found snapshot.Entry) {
	l.Consulted(found.Links...)
	if found.Err != nil {
		l.Consulted(found.Path)
	}
}

// Matched adds to Globs.
func (l *Log) Matched(dir, pattern string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Globs = append(l.Globs, Glob{dir, pattern})
}

func (l *Log) add(list *[]string, paths ...string) {
	if len(paths) > 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		*list = append(*list, paths...)
	}
}

// Pulled records that the chart which a kustomization expects at home is in a folder of files.
func (l *Log) Pulled(home string, files *snapshot.Snapshot, dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pulled == nil {
		l.pulled = map[string]pulledChart{}
	}
	l.pulled[home] = pulledChart{files, dir}
}

// InPulled returns where a path really is, if it lies in a chart that l or one
// of its Includes has pulled so far. Otherwise the Snapshot is nil.
func (l *Log) InPulled(path string) (*snapshot.Snapshot, string) {
	for each := range l.All() {
		for home := path; len(each.pulled) > 0 && home != filepath.Dir(home); home = filepath.Dir(home) {
			if chart, ok := each.pulled[home]; ok {
				return chart.files, chart.dir + path[len(home):]
			}
		}
	}
	return nil, ""
}

// Include adds to Includes.
func (l *Log) Include(other *Log) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Includes = append(l.Includes, other)
}

// All yields l and every Log that it includes, however deep, each once.
func (l *Log) All() iter.Seq[*Log] {
	return func(yield func(*Log) bool) {
		seen := map[*Log]bool{l: true}
		for queue := []*Log{l}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, included := range queue[0].Includes {
				if !seen[included] {
					seen[included] = true
					queue = append(queue, included)
				}
			}
		}
	}
}

// AllFiles returns the Files of All, sorted.
func (l *Log) AllFiles() []string {
	var files []string
	for each := range l.All() {
		files = append(files, each.Files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Touched returns the Files and Paths of All. A nil Log has none.
func (l *Log) Touched() []string {
	if l == nil {
		return nil
	}
	var paths []string
	for each := range l.All() {
		paths = append(append(paths, each.Files...), each.Paths...)
	}
	return paths
}

// Looked returns what is Touched, and the folders that were listed. A nil Log has none.
func (l *Log) Looked() []string {
	paths := l.Touched()
	if l != nil {
		for each := range l.All() {
			for _, glob := range each.Globs {
				paths = append(paths, glob.Dir)
			}
		}
	}
	return paths
}
