package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
)

// content is the files of one remote, by slash-separated path.
type content struct {
	files map[string]file
	// links holds only symbolic links that stay inside.
	links map[string]string
	payer *budget.Budget
}

type file struct {
	data       []byte
	executable bool
}

func newContent() content {
	return content{map[string]file{}, map[string]string{}, budget.New(budget.Limit)}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// sums returns the SHA-256 of each file.
func (c content) sums() map[string]string {
	sums := make(map[string]string, len(c.files))
	for name, f := range c.files {
		sums[name] = digest(f.data)
	}
	return sums
}

// fingerprint is one digest of the given sums and links.
func fingerprint(sums, links map[string]string) string {
	return digest(fmt.Appendf(nil, "%q %q", sums, links)) // fmt sorts keys.
}

// collectFolder adds to c all files and links of a folder that has just been fetched.
func (c content) collectFolder(dir string) error {
	view, err := viewOf(dir)
	if err != nil {
		return err
	}
	return c.collect(view, []string{"."})
}

func viewOf(dir string) (*snapshot.Snapshot, error) {
	files, err := snapshot.Disk(snapshot.Options{Home: dir})
	if err != nil {
		return nil, err
	}
	return files.View(files.Home(), ""), nil
}

// collect adds to c the files and links of a view that are, or lie under, one of
// the wanted paths.
func (c content) collect(view *snapshot.Snapshot, wanted []string) error {
	isWanted := func(name string) bool {
		return slices.ContainsFunc(wanted, func(w string) bool { return holds(w, name) })
	}
	// A link inside a wanted folder makes its target wanted, and other links on the way.
	var reached []string
	targets := map[string]string{}
	fsys := view.FS(view.Root())
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Type() == fs.ModeSymlink:
			targets[name], _ = view.FromRoot(view.Resolve(view.Path(name)).Path)
			if isWanted(path.Dir(name)) {
				reached = append(reached, targets[name])
			}
		case entry.Type().IsRegular() && isWanted(name):
			c.files[name], err = c.readFile(fsys, name)
		}
		return err
	})
	for name, target := range targets {
		if err == nil && (isWanted(name) || slices.ContainsFunc(reached, func(r string) bool { return holds(target, r) })) {
			target, err = view.ReadLink(view.Path(name))
			c.links[name] = filepath.ToSlash(target)
		}
	}
	if reached = slices.DeleteFunc(reached, isWanted); err != nil || len(reached) == 0 {
		return err
	}
	return c.collect(view, slices.Concat(wanted, reached))
}

// holds reports whether name is the path dir or lies under it.
func holds(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

func (c content) readFile(fsys fs.FS, name string) (file, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return file{}, err
	}
	if !c.payer.Spend(source.Pos{}, info.Size()+budget.PerNode) {
		return file{}, fmt.Errorf("cannot read %s: %w", name, c.payer.Err())
	}
	data, err := fs.ReadFile(fsys, name)
	return file{data, info.Mode()&0o100 != 0}, err
}

// write creates the files of c in an empty folder.
func (c content) write(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, f := range c.files {
		mode := fs.FileMode(0o666)
		if f.executable {
			mode = 0o777
		}
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, f.data, mode); err != nil {
			return err
		}
	}
	return nil
}

// confine removes from dir git's own data, and every symbolic link that does not
// lead to something inside dir. After that no path in dir reaches outside it.
func confine(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	view, err := viewOf(dir)
	if err != nil {
		return err
	}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			if err := root.RemoveAll(name); err != nil || !entry.IsDir() {
				return err
			}
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			if _, err := root.Stat(name); err != nil || view.Resolve(view.Path(name)).Err != nil {
				return root.Remove(name)
			}
		}
		return nil
	})
}

// stagingPrefix starts the name of a folder that is still being filled.
const stagingPrefix = ".new-"

// publish makes a folder appear whole or not at all: fill writes into a folder
// in parent and returns the name that it is to have. If another process was
// faster, its folder stays.
func publish(ctx context.Context, parent string, fill func(dir string) (name string, err error)) (string, error) {
	holder, remove, err := scratch.Dir(ctx, parent, stagingPrefix)
	if err != nil {
		return "", err
	}
	defer remove()
	// Unlike holder, this has the permissions that the user's umask gives.
	staged := filepath.Join(holder, "content")
	if err := os.Mkdir(staged, 0o777); err != nil {
		return "", err
	}
	name, err := fill(staged)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	dir := filepath.Join(parent, name)
	if err := os.Rename(staged, dir); err != nil && !diskpath.IsDir(dir) {
		return "", err
	}
	return dir, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
