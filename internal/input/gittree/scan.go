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

// blob is a file or symbolic link as the revision has it.
type blob struct {
	repo repo
	// path is its name in repo, which may be a submodule.
	path, id string
	mode     fs.FileMode
}

func (b blob) read(ctx context.Context) (string, error) {
	if b.mode == fs.ModeSymlink {
		return b.repo.git(ctx, "", "cat-file", "blob", b.id)
	}
	// Filters make it what a checkout would be: line ends, decryption, large files.
	return b.repo.git(ctx, "", "cat-file", "--filters", "--path="+b.path, b.id)
}

// scan records how a working tree, which lies at prefix in t, differs from a commit.
func (t *Tree) scan(ctx context.Context, prefix, commit string) error {
	r := repo(t.onDisk(prefix))
	entries, err := r.entries(ctx, commit)
	if err != nil {
		return err
	}
	untracked, err := r.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range untracked {
		t.added[path.Join(prefix, name)] = true
	}
	sparse := false
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.skipped }) {
		if sparse, err = r.isSparse(ctx); err != nil {
			return err
		}
	}
	var suspects []blob
	for _, e := range entries {
		name := path.Join(prefix, e.path)
		if e.oldMode == modeSubmodule || e.newMode == modeSubmodule {
			err = t.scanSubmodule(ctx, r, name, e)
		} else if b := (blob{r, e.path, e.id, fileMode(e.oldMode)}); t.note(name, b, e, sparse) {
			suspects = append(suspects, b)
		}
		if err != nil {
			return fmt.Errorf("in the submodule %s: %w", name, err)
		}
	}
	return t.keepChanged(ctx, r, prefix, suspects)
}

// note records what the entry of a file tells, and reports whether only its content can tell the rest.
func (t *Tree) note(name string, b blob, e *entry, sparse bool) (suspect bool) {
	t.tracked[name] = true
	if sparse && e.skipped {
		if _, err := os.Lstat(t.onDisk(name)); errors.Is(err, fs.ErrNotExist) {
			t.absent[name] = e.differs
		}
	}
	if e.oldMode == modeNone {
		t.added[name] = true
		return false
	}
	delete(t.added, name) // It is untracked if it was only taken out of the index.
	if _, absent := t.absent[name]; absent || e.newMode != e.oldMode && e.newMode != modeNone {
		t.keep(name, b)
		return false
	}
	return e.differs || e.assumed || e.skipped
}

// scanSubmodule enters even one that git calls unchanged, since git may be told to overlook files in it.
func (t *Tree) scanSubmodule(ctx context.Context, r repo, name string, e *entry) error {
	checkedOut := IsTop(t.onDisk(name))
	switch {
	case e.oldMode == modeSubmodule && checkedOut:
		delete(t.added, name)
		return t.scan(ctx, name, e.id)
	case !e.differs:
		return nil
	case !checkedOut:
		t.unseen = append(t.unseen, name)
	}
	if e.oldMode == modeNone || e.oldMode == modeSubmodule {
		t.added[name] = true
	} else {
		t.tracked[name] = true
		t.keep(name, blob{r, e.path, e.id, fileMode(e.oldMode)})
	}
	return nil
}

func fileMode(gitMode string) fs.FileMode {
	switch gitMode {
	case modeLink:
		return fs.ModeSymlink
	case modeExecutable:
		return 0o755
	}
	return 0o644
}

// keepChanged records the blobs that really differ from the disk.
func (t *Tree) keepChanged(ctx context.Context, r repo, prefix string, suspects []blob) error {
	var files []blob
	var request strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, b := range suspects {
		name := path.Join(prefix, b.path)
		info, err := os.Lstat(t.onDisk(name))
		switch {
		case err != nil || info.Mode().Type() != b.mode.Type() || t.isBelowAdded(name):
			t.keep(name, b)
		case b.mode == fs.ModeSymlink:
			was, err := t.read(b)
			if err != nil {
				return err
			}
			if is, _ := os.Readlink(t.onDisk(name)); filepath.ToSlash(is) != was {
				t.keep(name, b)
			}
		case !canOpen(t.onDisk(name)):
			t.keep(name, b) // The builds that need it will say so.
		default:
			files = append(files, b)
			request.WriteString(`"` + quote.Replace(b.path) + "\"\n")
		}
	}
	answer, err := r.git(ctx, request.String(), "hash-object", "--stdin-paths")
	ids := strings.Fields(answer)
	for i, b := range files {
		if i >= len(ids) || ids[i] != b.id {
			t.keep(path.Join(prefix, b.path), b)
		}
	}
	return err
}

func canOpen(path string) bool {
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}

func (t *Tree) keep(name string, b blob) {
	t.blobs[name] = b
	for ; name != "."; name = path.Dir(name) {
		if t.folders[path.Dir(name)] == nil {
			t.folders[path.Dir(name)] = map[string]bool{}
		}
		t.folders[path.Dir(name)][path.Base(name)] = true
	}
}
