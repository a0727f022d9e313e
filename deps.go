package kply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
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

// Deps returns all that the kustomization in dir names, without building it. If
// some of that cannot be loaded, it returns the rest together with the error.
func Deps(ctx context.Context, dir string, options Options) (deps *Dependencies, err error) {
	b := NewBuilder(options)
	defer func() {
		if value := recover(); value != nil {
			deps, err = nil, fmt.Errorf("kply has a bug, met while loading %s: %w", dir, parallel.Caught(value))
		}
		err = diag.Resolve(b.builder.Files(), err)
	}()
	log, err := b.builder.Load(ctx, dir)
	if log == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	errs := []error{err}
	byDir := map[string]*Dependencies{}
	for each := range log.All() {
		byDir[each.Dir] = &Dependencies{Dir: b.builder.Name(each.Dir)}
	}
	for each := range log.All() {
		d := byDir[each.Dir]
		files, err := b.inputs(each)
		d.Files, errs = append(d.Files, files...), append(errs, err)
		slices.Sort(d.Files)
		d.Files = slices.Compact(d.Files)
		for _, included := range each.Includes {
			if !slices.Contains(d.Includes, byDir[included.Dir]) {
				d.Includes = append(d.Includes, byDir[included.Dir])
			}
		}
	}
	return byDir[log.Dir], errors.Join(errs...)
}

// inputs names the files that one kustomization read, the links that it
// followed, and the files in the folders that it gave to a program.
func (b *Builder) inputs(log *reads.Log) ([]string, error) {
	var names []string
	var errs []error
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
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, b.builder.Name(path))
			} else if err != nil && entry != nil { // With no entry it is a dead end, and no file.
				errs = append(errs, discover.Unreadable{Dir: b.builder.Name(path), Err: errors.Unwrap(err)})
			}
			return nil
		})
	}
	return names, errors.Join(errs...)
}
