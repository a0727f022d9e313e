// Package outtree writes the many results of one run into a folder, and finds
// the results of earlier runs that no longer have a source.
//
// The folder may hold a user's files too. So a record in it lists what kply
// wrote, with checksums, and only a file that still matches is ever removed.
package outtree

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"sync"

	"github.com/kply/kply/internal/support/atomicfile"
)

// Tree is one run's writing to a folder. Names are slash-separated paths in it.
type Tree struct {
	folder *atomicfile.Folder

	mu     sync.Mutex
	staged record
}

// Open creates dir if need be. The caller must call Close.
func Open(ctx context.Context, dir string) (*Tree, error) {
	folder, err := atomicfile.OpenFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Tree{folder: folder, staged: record{}}, nil
}

// Close drops what was not committed.
func (t *Tree) Close() { t.folder.Close() }

// Stage readies a file, and changes none. It may be called concurrently.
func (t *Tree) Stage(name string, data []byte) error {
	if err := t.folder.Stage(name, data); err != nil {
		return err
	}
	sum := checksum(data)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.staged[name] = sum
	return nil
}

// Options says what Commit may do.
type Options struct {
	// Inputs are neither replaced nor removed.
	Inputs *atomicfile.Inputs
	// Stale is asked of each file that this run did not write. It reports whether
	// the name is that of an output whose source is known to be gone. The output
	// of a source that failed, or was not looked at, is not stale.
	Stale func(name string) bool
	// Prune removes the stale files that kply wrote.
	Prune bool
}

// Outcome is what Commit did.
type Outcome struct {
	// Failed holds an error for each staged file that was not written, by name.
	Failed map[string]error
	// Stale is in the order of names.
	Stale []StaleFile
}

// StaleFile is a file for which Options.Stale holds.
type StaleFile struct {
	// Path starts with the folder as the user named it.
	Path string
	// Ours tells that kply wrote it, and that it has not changed since.
	Ours    bool
	Removed bool
}

// Commit puts the staged files in place, and looks for stale ones. Runs that
// share a folder take turns at it.
func (t *Tree) Commit(ctx context.Context, options Options) (Outcome, error) {
	root, err := os.OpenRoot(t.folder.Path("."))
	if err != nil {
		return Outcome{}, err
	}
	defer root.Close()
	unlock, err := atomicfile.Lock(ctx, t.folder.Path(recordName))
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	before, err := readRecord(root)
	if err != nil {
		return Outcome{}, err
	}
	refused, created := t.folder.Spare(options.Inputs), t.folder.Created()
	var outcome Outcome
	if outcome.Failed, err = t.folder.Commit(); err != nil {
		return outcome, err
	}
	maps.Copy(outcome.Failed, refused)
	maps.DeleteFunc(t.staged, func(name, _ string) bool { return outcome.Failed[name] != nil })

	after := maps.Clone(t.staged)
	for name, sum := range before {
		if after[name] == "" && exists(root, name) {
			after[name] = sum
		}
	}
	outcome.Stale, err = t.sweep(root, after, created, options)
	if !maps.Equal(before, after) {
		err = errors.Join(err, after.write(t.folder))
	}
	return outcome, err
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// sweep finds the stale files, which cannot be in the folders that this run created.
// Those that it removes, it also takes out of written.
func (t *Tree) sweep(root *os.Root, written record, created map[string]bool, options Options) ([]StaleFile, error) {
	var found []StaleFile
	var errs []error
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error { // Errors are collected.
		switch {
		case err != nil:
			if written.hasUnder(name) {
				errs = append(errs, t.failure("cannot look for stale output in", name, err))
			}
			return nil
		case entry.IsDir() && (entry.Name() == ".git" || created[name]):
			return fs.SkipDir
		case !entry.Type().IsRegular() || t.staged[name] != "" || name == recordName || !options.Stale(name):
			return nil
		}
		if info, _ := entry.Info(); options.Inputs.Has(info) {
			return nil
		}
		file := StaleFile{Path: t.folder.Path(name), Ours: written.matches(root, name)}
		if file.Ours && options.Prune {
			if err := remove(root, name); err != nil {
				errs = append(errs, t.failure("cannot remove", name, err))
				return nil
			}
			file.Removed = true
			delete(written, name)
		}
		found = append(found, file)
		return nil
	})
	return found, errors.Join(errs...)
}

// remove removes a file, and the folders that this leaves empty.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
		name = path.Dir(name)
	}
	return nil
}

func (t *Tree) failure(what, name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: what, Path: t.folder.Path(name), Err: err}
}
