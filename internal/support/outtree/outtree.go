// Package outtree writes the many results of one run into a folder, and finds
// the results of earlier runs that no longer have a source.
//
// The folder may hold a user's files too. So a record in it lists what kply
// wrote, with checksums, and only a file that still matches is ever removed.
// It may hold the output of other runs too, so the record also says what each was made from.
package outtree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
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
// parent is the file that defines this one's source, or "".
func (t *Tree) Stage(name string, data []byte, parent string) error {
	if err := t.folder.Stage(name, data); err != nil {
		return err
	}
	sum := checksum(data)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.staged[name] = output{sum: sum, origin: origin{Parent: parent}}
	return nil
}

// Options says what Commit may do.
type Options struct {
	// Inputs are neither replaced nor removed.
	Inputs *atomicfile.Inputs
	Source Source
	// IsGone is asked of each file of the Source that this run did not write. It reports whether the name is
	// that of an output whose source is known to be gone. One that failed, or was not looked at, is not.
	IsGone func(name string) bool
	// IsUntried, if set, tells the outputs whose sources are there, but which this run did not try to make.
	// Neither they nor those that they define are stale.
	IsUntried func(name string) bool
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

// StaleFile is a file whose source is gone.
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
	unlock, err := atomicfile.Lock(ctx, t.folder.Path(RecordName))
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	before, err := readRecord(root)
	if err != nil {
		return Outcome{}, err
	}
	refused := t.folder.Spare(options.Inputs)
	for name := range t.staged {
		if from := before[name].origin; !options.Source.mayReplace(from) && exists(root, name) {
			t.folder.Drop(name)
			refused[name] = fmt.Errorf("cannot write %s: it holds the output of %s; give each an output tree of its own",
				t.folder.Path(name), strings.Join(from.Paths, ", "))
		}
	}
	created := t.folder.Created()
	var outcome Outcome
	outcome.Failed, err = t.folder.Commit()
	if err != nil {
		return outcome, err
	}
	maps.Copy(outcome.Failed, refused)

	after := record{}
	for name, earlier := range before {
		if exists(root, name) {
			after[name] = earlier
		}
	}
	isSameRun := false
	for name, staged := range t.staged {
		if outcome.Failed[name] == nil {
			isSameRun = isSameRun || before[name].origin.Paths == nil && before[name].sum == staged.sum
			staged.origin.Repository = options.Source.Repository
			staged.origin.Paths = options.Source.Paths
			after[name] = staged
		}
	}
	if isSameRun {
		after.adopt(options.Source)
	}
	outcome.Stale, err = t.sweep(root, after, created, options)
	if !bytes.Equal(before.text(), after.text()) {
		err = errors.Join(err, after.write(t.folder))
	}
	return outcome, err
}

// adopt gives a Source the outputs of an earlier release, which have no origin. It is for a run
// that has made one of those again, byte for byte, and so is of the same cluster or folder.
func (r record) adopt(source Source) {
	for name, written := range r {
		if written.origin.Paths == nil {
			written.origin = origin{Repository: source.Repository, Paths: source.Paths}
			r[name] = written
		}
	}
}

// isStale reports whether this run shows that the source of a file is gone.
func (t *Tree) isStale(name string, written record, options Options) bool {
	recorded, isRecorded := written[name]
	if t.staged[name].sum != "" || !options.IsGone(name) {
		return false
	}
	if isRecorded && (recorded.origin.Paths == nil || !options.Source.hasSeenAll(recorded.origin)) {
		return false
	}
	seen := map[string]bool{}
	for each := name; options.IsUntried != nil && each != "" && !seen[each]; each = written[each].origin.Parent {
		if options.IsUntried(each) {
			return false
		}
		seen[each] = true
	}
	return true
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
		case !entry.Type().IsRegular() || name == RecordName || !t.isStale(name, written, options):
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
