package gittree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// scan records how a working tree, which lies at prefix in d, differs from a commit.
func (d *Difference) scan(ctx context.Context, prefix, commit string) error {
	r := Open(d.repository.path(prefix), d.repository.fetch)
	entries, err := r.entries(ctx, commit)
	if err != nil {
		return err
	}
	untracked, err := r.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range untracked {
		// A name that ends in a slash is another repository, such as a source that CI has checked out here.
		if !strings.HasSuffix(name, "/") {
			d.added[path.Join(prefix, name)] = true
		}
	}
	sparse := false
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.skipped }) {
		sparse, err = r.isSparse(ctx)
		if err != nil {
			return err
		}
	}
	var suspects []Blob
	for _, e := range entries {
		name := path.Join(prefix, e.path)
		if e.oldMode == modeSubmodule || e.newMode == modeSubmodule {
			err = d.scanSubmodule(ctx, r, name, e)
		} else if d.note(name, e.blob(r), e, sparse) {
			suspects = append(suspects, e.blob(r))
		}
		if err != nil {
			return fmt.Errorf("in the submodule %s: %w", name, err)
		}
	}
	return d.keepChanged(ctx, r, prefix, suspects)
}

// note records what the entry of a file tells, and reports whether only its content can tell the rest.
func (d *Difference) note(name string, b Blob, e *entry, sparse bool) (suspect bool) {
	d.tracked[name] = true
	if sparse && e.skipped {
		if _, err := os.Lstat(d.repository.path(name)); errors.Is(err, fs.ErrNotExist) {
			d.absent[name] = e.differs
		}
	}
	if e.oldMode == modeNone {
		d.added[name] = true
		return false
	}
	d.addFolders(name)
	delete(d.added, name) // It is untracked if it was only taken out of the index.
	if _, absent := d.absent[name]; absent || e.newMode != e.oldMode && e.newMode != modeNone {
		d.blobs[name] = b
		return false
	}
	return e.differs || e.assumed || e.skipped
}

// scanSubmodule enters even one that git calls unchanged, since git may be told to overlook files in it.
func (d *Difference) scanSubmodule(ctx context.Context, r *Repository, name string, e *entry) error {
	checkedOut := isCheckedOut(d.repository.path(name))
	if e.oldMode != modeNone {
		d.addFolders(name)
	}
	switch {
	case e.oldMode == modeSubmodule && checkedOut:
		delete(d.added, name)
		return d.scan(ctx, name, e.id)
	case !e.differs:
		return nil
	case !checkedOut:
		d.unseen = append(d.unseen, name)
	}
	if e.oldMode == modeNone || e.oldMode == modeSubmodule {
		d.added[name] = true
	} else {
		d.tracked[name] = true
		d.blobs[name] = e.blob(r)
	}
	return nil
}

// keepChanged records the blobs that really differ from the disk.
func (d *Difference) keepChanged(ctx context.Context, r *Repository, prefix string, suspects []Blob) error {
	var files []Blob
	var request strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, b := range suspects {
		name := path.Join(prefix, b.path)
		info, err := os.Lstat(d.repository.path(name))
		switch {
		case err != nil || info.Mode().Type() != b.Mode.Type() || d.isBelowAdded(name):
			d.blobs[name] = b
		case b.Mode == fs.ModeSymlink:
			was, err := d.Read(ctx, b)
			if err != nil {
				return err
			}
			if is, _ := os.Readlink(d.repository.path(name)); filepath.ToSlash(is) != was {
				d.blobs[name] = b
			}
		case !canOpen(d.repository.path(name)):
			d.blobs[name] = b // The builds that need it will say so.
		default:
			files = append(files, b)
			request.WriteString(`"` + quote.Replace(b.path) + "\"\n")
		}
	}
	answer, err := r.git(ctx, request.String(), "hash-object", "--stdin-paths")
	ids := strings.Fields(answer)
	for i, b := range files {
		if i >= len(ids) || ids[i] != b.ID {
			d.blobs[path.Join(prefix, b.path)] = b
		}
	}
	return err
}

func canOpen(path string) bool {
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}

func (e *entry) blob(r *Repository) Blob {
	return Blob{ID: e.id, Mode: fileMode(e.oldMode), repository: r, path: e.path}
}

// addFolders records that the revision has the folders above a name.
func (d *Difference) addFolders(name string) {
	for dir := path.Dir(name); !d.folders[dir]; dir = path.Dir(dir) {
		d.folders[dir] = true
	}
}
