package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/loader"
)

// Folder is a folder of a source. What is read through it is recorded for the
// unit. Names are relative to it, and have slashes.
type Folder struct {
	*loader.Dir
	tree    *sourcetree.Tree
	builder *build.Builder
	report  *diag.Reporter
	unit    *Unit
}

// Open returns the folder at a path of a tree, from which all of the tree may be read. The path starts at the tree's root, and cannot climb out.
func (r *Run) Open(ctx context.Context, tree *sourcetree.Tree, path settings.Text) (*Folder, error) {
	return r.OpenToBuild(ctx, tree, path, BuildOptions{Unrestricted: true})
}

// OpenToBuild is Open for a folder that kustomize is run in.
func (r *Run) OpenToBuild(ctx context.Context, tree *sourcetree.Tree, path settings.Text, options BuildOptions) (*Folder, error) {
	builder, absolute := r.renderer.builder(tree, options), tree.Path(path.Value)
	top, err := builder.Open(ctx, tree.Root)
	if err != nil {
		return nil, diag.At(path.At, err)
	}
	name, _ := tree.Name(absolute)
	dir, err := top.Enter(ctx, settings.Text{Value: "./" + name, At: path.At})
	r.unit.Reads.Consulted(top.Log().Paths...)
	if err != nil {
		return nil, err
	}
	r.unit.Reads.Include(dir.Log())
	return &Folder{dir, tree, builder, r.Report, r.unit}, nil
}

// Name returns what messages call a file of f.
func (f *Folder) Name(name string) string { return f.builder.Name(f.absolute(name)) }

func (f *Folder) absolute(name string) string {
	return filepath.Join(f.Path(), filepath.FromSlash(name))
}

// Stat follows a name, and fails if the source has nothing there.
func (f *Folder) Stat(name string) (fs.FileMode, error) {
	path := f.absolute(name)
	resolved := path
	info, err := os.Lstat(path)
	// f's own path has no links, so for most names there is nothing to follow.
	if err == nil && (info.Mode().Type() == fs.ModeSymlink || filepath.Dir(path) != f.Path()) {
		if resolved, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Stat(resolved)
		}
	}
	if err == nil {
		err = f.tree.Check(resolved, info.Mode(), resolved != path)
	}
	// To consult a folder would be to depend on all that is in it.
	if err != nil || !info.IsDir() || resolved != path {
		f.Log().Consulted(path)
	}
	if errors.Is(err, fs.ErrPermission) {
		return 0, f.cannotRead(name, err)
	}
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

// Entries lists a folder by name, without the files that the source ignores. Links are not followed.
func (f *Folder) Entries(name string) ([]fs.DirEntry, error) {
	path := f.absolute(name)
	f.Log().Matched(path, "*")
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, f.cannotRead(name, err)
	}
	if inTree, _ := f.tree.Name(path); len(entries) == 0 && f.unit.needsSubmodules && gittree.HasSubmodule(f.tree.Root, inTree) {
		f.unit.unreadable = Lackf(source.Pos{}, "the submodule %s is not checked out", f.Name(name)).Hint("run git submodule update --init")
	}
	kept := entries[:0]
	for _, e := range entries {
		switch err := f.tree.Check(filepath.Join(path, e.Name()), e.Type(), e.Type() == fs.ModeSymlink); {
		case errors.Is(err, fs.ErrPermission):
			return nil, f.cannotRead(name, err)
		case err == nil && e.Name() != ".git":
			kept = append(kept, e)
		}
	}
	return kept, nil
}

// cannotRead words the failure to look at a name. If kply may not, the unit fails even where
// a missing file would be passed over: the controller could have read it.
func (f *Folder) cannotRead(name string, err error) error {
	err = cannotRead(f.Name(name), err)
	if errors.Is(err, fs.ErrPermission) {
		f.unit.unreadable = err
	}
	return err
}

func cannotRead(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// KustomizationIn returns the name of the kustomization file of a folder, or "".
func (f *Folder) KustomizationIn(dir string) string {
	for _, name := range settings.FileNames() {
		if mode, err := f.Stat(dir + "/" + name); err == nil && !mode.IsDir() {
			return name
		}
	}
	return ""
}

// Name returns what messages call a path in a tree.
func (r *Run) Name(tree *sourcetree.Tree, path string) string {
	if shown, ok := tree.Shown(path); ok {
		return shown
	}
	return r.renderer.entryBuilder().Name(path)
}

// DependOn records that the unit depends on all that is at or under a name of a tree.
func (r *Run) DependOn(tree *sourcetree.Tree, name string) { r.unit.Reads.Consulted(tree.Path(name)) }

// Subfolders lists the folders in a folder of a tree, by name.
func (r *Run) Subfolders(tree *sourcetree.Tree, name string) (names []string, err error) {
	r.unit.Reads.Matched(tree.Path(name), "*")
	entries, err := os.ReadDir(tree.Path(name))
	if err != nil {
		return nil, cannotRead(r.Name(tree, tree.Path(name)), err)
	}
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != ".git" {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Text reads a file that messages may point into.
func (f *Folder) Text(ctx context.Context, name settings.Text) (*source.File, error) {
	data, err := f.Bytes(ctx, name)
	if err != nil {
		return nil, err
	}
	return yamlread.Decode(f.builder.Files(), f.Name(name.Value), slices.Clone(data))
}

// FS returns f for walking and matching. Listings and tests for a name are
// recorded, as by Entries and Stat. Read files with Text or Bytes.
func (f *Folder) FS() fs.FS { return folderFS{os.DirFS(f.Path()), f} }

type folderFS struct {
	fs.FS
	folder *Folder
}

func (f folderFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := f.folder.Stat(name); err != nil {
		return nil, err
	}
	return f.folder.Entries(name)
}

func (f folderFS) Stat(name string) (fs.FileInfo, error) {
	if _, err := f.folder.Stat(name); err != nil {
		return nil, err
	}
	return fs.Stat(f.FS, name)
}
