package kply

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
)

// Dependencies is what a kustomization reads. Paths are as in diagnostics:
// relative to the working folder, or to the root of Options.FS.
type Dependencies struct {
	Dir string
	// Files holds, sorted, the files that it reads itself, and the symbolic links on the way.
	Files []string
	// Includes holds its bases and components, in order. One that is included in
	// several places is the same value in all of them.
	Includes []*Dependencies
}

// AllFiles returns, sorted, the Files of d and of all that it includes, however deep.
func (d *Dependencies) AllFiles() []string {
	var files []string
	seen := map[*Dependencies]bool{}
	for queue := []*Dependencies{d}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], files, queue = true, append(files, next.Files...), append(queue, next.Includes...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Deps builds the kustomization in dir, and returns what that read.
func Deps(ctx context.Context, dir string, options Options) (*Dependencies, error) {
	b := NewBuilder(options)
	_, log, err := b.run(ctx, dir)
	if err != nil {
		return nil, err
	}
	byDir := map[string]*Dependencies{}
	for each := range log.All() {
		byDir[each.Dir] = &Dependencies{Dir: b.builder.Name(each.Dir)}
	}
	for each := range log.All() {
		d := byDir[each.Dir]
		d.Files = append(d.Files, b.inputs(each)...)
		slices.Sort(d.Files)
		d.Files = slices.Compact(d.Files)
		for _, included := range each.Includes {
			if !slices.Contains(d.Includes, byDir[included.Dir]) {
				d.Includes = append(d.Includes, byDir[included.Dir])
			}
		}
	}
	return byDir[log.Dir], nil
}

// inputs names the files that one kustomization read, the links that it
// followed, and the files in the folders that it gave to a program.
func (b *Builder) inputs(log *reads.Log) []string {
	var names []string
	for _, path := range log.Files {
		names = append(names, b.builder.Name(path))
	}
	for _, path := range log.Paths {
		name := b.builder.Name(path)
		if b.options.FS != nil {
			if _, err := fs.Lstat(b.options.FS, filepath.ToSlash(name)); err == nil {
				names = append(names, name)
			}
			continue
		}
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error { // A dead end is no file.
			if err == nil && !entry.IsDir() {
				names = append(names, b.builder.Name(path))
			}
			return nil
		})
	}
	return names
}
