package kply

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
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
	for _, each := range d.all() {
		files = append(files, each.Files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// all returns d and all that it includes, each once.
func (d *Dependencies) all() []*Dependencies {
	all := []*Dependencies{d}
	seen := map[*Dependencies]bool{d: true}
	for i := 0; i < len(all); i++ {
		for _, included := range all[i].Includes {
			if !seen[included] {
				seen[included] = true
				all = append(all, included)
			}
		}
	}
	return all
}

// Deps returns all that the kustomization in dir names, without building it. If
// some of that cannot be loaded, it returns the rest together with the error.
func Deps(ctx context.Context, dir string, options Options) (*Dependencies, error) {
	options.External.Charts = true
	b := NewBuilder(options)
	if b.err != nil {
		return nil, b.err
	}
	log, err := b.builder.Load(ctx, dir)
	if log == nil || ctx.Err() != nil {
		return nil, diag.Resolve(b.builder.Files(), cmp.Or(ctx.Err(), err))
	}
	errs := []error{err}
	byDir := map[string]*Dependencies{}
	for each := range log.All() {
		byDir[each.Dir] = &Dependencies{Dir: b.builder.Name(each.Dir)}
	}
	for each := range log.All() {
		d := byDir[each.Dir]
		files, err := b.inputs(each)
		d.Files = append(d.Files, files...)
		errs = append(errs, err)
		slices.Sort(d.Files)
		d.Files = slices.Compact(d.Files)
		for _, included := range each.Includes {
			if !slices.Contains(d.Includes, byDir[included.Dir]) {
				d.Includes = append(d.Includes, byDir[included.Dir])
			}
		}
	}
	return byDir[log.Dir], diag.Resolve(b.builder.Files(), errors.Join(errs...))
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
		paths, err := b.filesAt(path)
		errs = append(errs, err)
		for _, each := range paths {
			names = append(names, b.builder.Name(each))
		}
	}
	return names, errors.Join(errs...)
}

// filesAt returns a link or a file itself, the files under a folder, and nothing for a dead end.
func (b *Builder) filesAt(path string) (paths []string, err error) {
	files := b.files
	if b.options.LoadAnywhere {
		files = files.Unconfined()
	}
	if slices.Contains(files.Resolve(path).Links, path) {
		return []string{path}, nil
	}
	var errs []error
	_ = files.Walk(path, func(path string, entry fs.DirEntry, err error) error { // Errors are collected.
		switch {
		case entry == nil:
		case err != nil:
			errs = append(errs, discover.Unreadable{Dir: path, Name: files.Name(path), Err: err})
		case !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	return paths, errors.Join(errs...)
}
