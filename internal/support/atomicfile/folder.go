package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/worklog"
)

// Folder writes files under names that kply chooses. The user chose only the
// folder, so no link is followed out of it, and a file with hard links is parted
// from them. Files are first staged, which changes none, and then committed.
// It is safe for concurrent use.
type Folder struct {
	// dir is the folder as the user named it, and real is where that leads.
	dir, real string
	// ctx is that of OpenFolder: once it is cancelled, nothing more is staged or committed.
	ctx  context.Context
	stop func() bool

	// busy is held shared while a file is staged, and alone to work on all of them.
	busy sync.RWMutex
	mu   sync.Mutex
	// files holds what is staged, by name, and owners the name for each resolved path.
	files  map[string]*staged
	owners map[string]string
	// created holds the resolved paths of the folders that were made for staged files.
	created map[string]bool
}

// OpenFolder creates dir if need be. The caller must call Close. Cancelling ctx does so at once.
func OpenFolder(ctx context.Context, dir string) (*Folder, error) {
	f := &Folder{dir: dir, ctx: ctx, files: map[string]*staged{}, owners: map[string]string{}, created: map[string]bool{}}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		f.real, err = realFolder(dir)
	}
	if err != nil {
		return nil, failure(dir, err)
	}
	f.stop = context.AfterFunc(ctx, f.discard)
	return f, nil
}

// Path returns the path of a file in f as the user would write it.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// Stage does the part of writing that is likely to fail. name is a clean,
// slash-separated path in f.
func (f *Folder) Stage(name string, data []byte) error {
	f.busy.RLock()
	defer f.busy.RUnlock()
	if err := f.ctx.Err(); err != nil {
		return err
	}
	path, err := f.locate(name)
	if err != nil {
		return failure(f.Path(name), err)
	}
	s := &staged{path: path, data: data}
	if !f.hasCreated(filepath.Dir(path)) || f.hasCreated(path) {
		s, err = plan(path, data)
	}
	if err == nil {
		err = s.writeAside(f.ctx)
	}
	if err == nil {
		err = f.add(name, s)
	}
	return failure(f.Path(name), err)
}

func (f *Folder) add(name string, s *staged) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if other, taken := f.owners[s.path]; taken {
		s.discard()
		return fmt.Errorf("another result is written to the same file, as %s", f.Path(other))
	}
	f.files[name], f.owners[s.path] = s, name
	return nil
}

// locate returns the resolved path for a name, and makes the folders above it.
func (f *Folder) locate(name string) (string, error) {
	if _, err := filepath.Localize(name); err != nil {
		return "", errors.New("it is not a name inside the output folder")
	}
	path := f.real
	parts := strings.Split(name, "/")
	for i, part := range parts {
		inNew := f.hasCreated(path)
		path = filepath.Join(path, part)
		if f.hasCreated(path) {
			continue
		}
		var info fs.FileInfo
		err := fs.ErrNotExist // A folder that this run made holds no links.
		if !inNew {
			info, err = os.Lstat(path)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) && i == len(parts)-1:
			err = nil
		case errors.Is(err, fs.ErrNotExist):
			err = f.makeFolder(path)
		case err == nil && info.Mode().Type() == fs.ModeSymlink:
			path, err = f.follow(path, strings.Join(parts[:i+1], "/"))
		}
		if err != nil {
			return "", err
		}
	}
	return path, nil
}

// follow returns where the link at path, which has a name in f, leads.
func (f *Folder) follow(path, name string) (string, error) {
	path, err := resolve(path)
	if err != nil {
		return "", err
	}
	switch target, inside := diskpath.NameIn(f.real, path); {
	case !inside:
		return "", fmt.Errorf("the link %s leads out of the output folder", f.Path(name))
	// The folder may be the top of a checkout, and a commit can hold such a link.
	case slices.Contains(strings.Split(strings.ToLower(target), "/"), ".git"):
		return "", fmt.Errorf("the link %s leads into git's own data", f.Path(name))
	}
	return path, nil
}

func (f *Folder) makeFolder(path string) error {
	err := os.Mkdir(path, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil // Another file needed it too.
	}
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.created[path] = true
		worklog.NewFolder(f.ctx, path)
	}
	return err
}

func (f *Folder) hasCreated(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.created[path]
}

// Created returns the names of the folders that were made for what is staged, and so held nothing before.
func (f *Folder) Created() map[string]bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	names := make(map[string]bool, len(f.created))
	for path := range f.created {
		name, _ := diskpath.NameIn(f.real, path)
		names[name] = true
	}
	return names
}

// Spare drops each staged file that would replace one of inputs, and returns an error for it, by name.
func (f *Folder) Spare(inputs *Inputs) map[string]error {
	f.busy.Lock()
	defer f.busy.Unlock()
	refused := map[string]error{}
	for name, s := range f.files {
		if err := inputs.check(s.old); err != nil {
			s.discard()
			delete(f.files, name)
			refused[name] = failure(f.Path(name), err)
		}
	}
	return refused
}

// Commit puts the staged files in place, and returns an error for each that it
// could not, by name. Once begun it is not interrupted, since it is quick and
// half of it would mix two runs.
func (f *Folder) Commit() (failed map[string]error, err error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(f.files))
	errs := make([]error, len(names))
	parallel.Each(len(names), func(i int) { errs[i] = f.files[names[i]].commit() })
	failed = map[string]error{}
	for i, name := range names {
		if errs[i] != nil {
			failed[name] = failure(f.Path(name), errs[i])
		}
	}
	clear(f.files)
	clear(f.owners)
	clear(f.created)
	return failed, nil
}

// Close drops what was not committed.
func (f *Folder) Close() {
	f.stop()
	f.discard()
}

func (f *Folder) discard() {
	f.busy.Lock()
	defer f.busy.Unlock()
	for _, s := range f.files {
		s.discard()
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(f.created))) {
		_ = os.Remove(dir) // It stays if another process has put something in it.
	}
	clear(f.files)
	clear(f.created)
}

// Drop takes back a file that was staged.
func (f *Folder) Drop(name string) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if s, staged := f.files[name]; staged {
		s.discard()
		delete(f.files, name)
	}
}
