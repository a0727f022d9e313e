// Package manifestfiles reads the files and folders that a user names, as kubectl reads those of -f.
package manifestfiles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

// File is YAML or JSON text, with the name that diagnostics give it.
type File struct {
	Name string
	Data []byte
}

// Reader bounds the memory of all that it reads together.
type Reader struct {
	// Recursive reads subfolders too.
	Recursive bool
	// Log, if set, records what is read.
	Log *reads.Log

	payer *budget.Budget
}

// Read returns the file at a path, or the YAML and JSON files of the folder there.
func (r *Reader) Read(files *snapshot.Snapshot, path string) ([]File, error) {
	paths, err := r.expand(files, path)
	if err != nil {
		return nil, err
	}
	var all []File
	for _, each := range paths {
		file, err := r.readFile(files, each)
		if err != nil {
			return nil, err
		}
		all = append(all, file)
	}
	return all, nil
}

// expand returns the paths of the files that a path stands for.
func (r *Reader) expand(files *snapshot.Snapshot, path string) ([]string, error) {
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		return nil, errors.New("kply works offline, and reads no URL: download the file first")
	}
	dir := files.Resolve(path)
	if !dir.IsDir() {
		return []string{path}, nil
	}
	paths, err := r.list(files, path)
	if err == nil && r.Log != nil {
		r.Log.Consulted(dir.Path)
	}
	return paths, err
}

func (r *Reader) list(files *snapshot.Snapshot, dir string) (paths []string, err error) {
	extensions := []string{".json", ".yaml", ".yml"}
	root := files.Abs(dir)
	err = files.Walk(root, func(path string, entry fs.DirEntry, err error) error {
		below, _ := snapshot.Within(root, path)
		switch {
		case err != nil:
			return fmt.Errorf("error reading %s: %w", nameOf(files, filepath.Join(dir, below)), err)
		case entry.IsDir() && path != root && !r.Recursive:
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(path)):
			paths = append(paths, filepath.Join(dir, below))
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("error reading %s: recognized file extensions are %v", nameOf(files, dir), extensions)
	}
	return paths, err
}

func (r *Reader) readFile(files *snapshot.Snapshot, path string) (File, error) {
	name := nameOf(files, path)
	found := files.Resolve(path)
	if errors.Is(found.Err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("the path %q does not exist", name)
	}
	if r.Log != nil {
		r.Log.Resolved(found)
		r.Log.Read(found.Path)
	}
	data, err := files.Read(found, r.Budget(), source.Pos{})
	if err != nil {
		return File{}, fmt.Errorf("error reading %s: %w", name, err)
	}
	return File{name, data}, nil
}

// Budget returns what pays for the files.
func (r *Reader) Budget() *budget.Budget {
	if r.payer == nil {
		r.payer = budget.New(budget.Limit)
	}
	return r.payer
}

// nameOf keeps a path as it is written, unless that is an absolute one into the repository, as those of kply.yaml are.
func nameOf(files *snapshot.Snapshot, path string) string {
	if filepath.IsAbs(path) && snapshot.Holds(cmp.Or(files.Boundary(files.Home()), files.Home()), path) {
		path = files.Name(path)
	}
	return filepath.ToSlash(path)
}
