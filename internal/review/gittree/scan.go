package gittree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The modes of git's entries, besides that of a plain file.
const (
	modeNone       = "000000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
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
	// Unlike git diff, diff-index never refreshes the index.
	records, err := r.list(ctx, "diff-index", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none", commit, "--")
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
	var suspects []blob
	for ; len(records) >= 2; records = records[2:] {
		var oldMode, newMode, id string
		if _, err := fmt.Sscanf(records[0], ":%s %s %s", &oldMode, &newMode, &id); err != nil {
			return fmt.Errorf("cannot read the answer of git diff-index: %w", err)
		}
		name := path.Join(prefix, records[1])
		switch {
		case oldMode == modeSubmodule && isTop(t.onDisk(name)):
			delete(t.added, name)
			if err := t.scan(ctx, name, id); err != nil {
				return fmt.Errorf("in the submodule %s: %w", name, err)
			}
		case oldMode == modeNone || oldMode == modeSubmodule:
			t.added[name] = true
		default:
			delete(t.added, name) // It is untracked if it was only taken out of the index.
			t.listed = append(t.listed, name)
			suspects = append(suspects, blob{r, records[1], id, fileMode(oldMode)})
		}
	}
	return t.keepChanged(ctx, r, prefix, suspects)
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

// keepChanged records the blobs that really differ from the disk: diff-index also
// lists the files that were only touched.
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

func (t *Tree) keep(name string, b blob) {
	t.blobs[name] = b
	for ; name != "."; name = path.Dir(name) {
		if t.folders[path.Dir(name)] == nil {
			t.folders[path.Dir(name)] = map[string]bool{}
		}
		t.folders[path.Dir(name)][path.Base(name)] = true
	}
}
