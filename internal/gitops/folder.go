package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/loader"
)

// Folder is a folder of a source. What is read through it is recorded for the
// unit. Names are relative to it, and have slashes.
type Folder struct {
	*loader.Dir
	builder   *build.Builder
	installer Installer
	run       *Run
}

// Open returns the folder at a path of a tree, from which all of the tree may be read.
// The path starts at the tree's root, and cannot climb out.
func (r *Run) Open(ctx context.Context, tree *snapshot.Snapshot, path settings.Text) (*Folder, error) {
	return r.OpenToBuild(ctx, tree, path, BuildOptions{Unrestricted: true})
}

// OpenToBuild is Open for a folder that kustomize is run in.
func (r *Run) OpenToBuild(ctx context.Context, tree *snapshot.Snapshot, path settings.Text, options BuildOptions) (*Folder, error) {
	builder := r.builder(tree, options)
	top := builder.At(tree.Root())
	name, _ := tree.FromRoot(tree.Path(path.Value))
	dir, err := top.Enter(ctx, settings.Text{Value: "./" + name, At: path.At})
	log := r.logFor(tree)
	log.Consulted(top.Log().Paths...)
	if err != nil {
		return nil, err
	}
	log.Include(dir.Log())
	folder := &Folder{Dir: dir, builder: builder, installer: options.Installer, run: r}
	r.folders = append(r.folders, folder)
	return folder, nil
}

// Reading is all that one unit has read through a Folder, for others that take over what came of it.
type Reading struct {
	log        *reads.Log
	unreadable error
}

// Finished returns what has been read through f, which is of no more use afterwards.
func (f *Folder) Finished() Reading { return Reading{f.Log(), f.run.unreadable} }

// TakeOver records that the unit depends on the same, as if it had been read through f.
func (f *Folder) TakeOver(reading Reading) {
	if reading.log == f.Log() {
		return
	}
	f.Log().Include(reading.log)
	f.run.unreadable = cmp.Or(f.run.unreadable, reading.unreadable)
}

// Name returns what messages call a file of f.
func (f *Folder) Name(name string) string {
	return f.Snapshot().Name(filepath.Join(f.Path(), filepath.FromSlash(name)))
}

// Stat follows a name, and fails if the source has nothing there.
func (f *Folder) Stat(name string) (fs.FileMode, error) {
	found := f.Snapshot().ResolveFrom(f.Path(), "./"+name)
	f.record(found, false)
	return found.Mode(), found.Err
}

// Entries lists a folder by name, without the files that the source ignores. Links are not followed.
func (f *Folder) Entries(name string) ([]fs.DirEntry, error) {
	found := f.Snapshot().ResolveFrom(f.Path(), "./"+name)
	f.record(found, true)
	entries, err := f.Snapshot().ReadDir(found)
	if err != nil {
		return nil, cannotRead(f.Name(name), err)
	}
	return entries, nil
}

// FS returns f for walking and matching. Listings and tests for a name are
// recorded, as by Entries and Stat. Read files with Text or Bytes.
func (f *Folder) FS() fs.FS {
	files := f.Snapshot().FS(f.Path())
	files.OnResolve = f.record
	return files
}

// record takes note of a look at a path.
func (f *Folder) record(found snapshot.Entry, listed bool) {
	switch {
	case found.Links != nil:
		f.Log().Consulted(found.Links...)
		f.Log().Consulted(found.Path)
	// To consult a folder would be to depend on all that is in it.
	case !found.IsDir():
		f.Log().Consulted(found.Asked)
	}
	err := found.Err
	if listed && found.IsDir() {
		f.Log().Matched(found.Path, "*")
		err = f.checkListing(found)
	}
	// The controller could have read it, so the unit fails even where a missing file would be passed over.
	if errors.Is(err, fs.ErrPermission) {
		f.run.unreadable = cannotRead(f.Snapshot().Name(found.Path), err)
	}
}

// checkListing fails if a folder cannot be listed, and fails the unit if it is empty only for want of a submodule.
func (f *Folder) checkListing(dir snapshot.Entry) error {
	tree := f.Snapshot()
	entries, err := tree.ReadDir(dir)
	if err == nil && len(entries) == 0 && f.run.needsSubmodules && isSubmodule(tree, dir.Path) {
		f.run.unreadable = Lackf(source.Pos{}, "the submodule %s is not checked out", tree.Name(dir.Path)).
			Hint("run git submodule update --init")
	}
	return err
}

// CheckSubmodulesAbove fails if a name may be missing only for want of a submodule.
func (f *Folder) CheckSubmodulesAbove(name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if found := f.Snapshot().ResolveFrom(f.Path(), "./"+dir); found.IsDir() {
			return cmp.Or(f.checkListing(found), f.run.unreadable)
		}
	}
	return nil
}

func isSubmodule(tree *snapshot.Snapshot, dir string) bool {
	name, _ := tree.FromRoot(dir)
	text, _ := tree.Ignoring(nil).ReadFile(tree.Path(".gitmodules")) // Most have none.
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" && strings.Trim(value, " \t\r\n\"") == name {
			return tree.Top(dir) != dir
		}
	}
	return false
}

func cannotRead(name string, err error) error { return fmt.Errorf("cannot read %s: %w", name, err) }

// KustomizationIn returns the name of the kustomization file of a folder, or "".
func (f *Folder) KustomizationIn(dir string) string {
	for _, name := range settings.FileNames() {
		if mode, err := f.Stat(dir + "/" + name); err == nil && !mode.IsDir() {
			return name
		}
	}
	return ""
}

// DependOn records that the unit depends on all that is at or under a name of a tree.
func (r *Run) DependOn(tree *snapshot.Snapshot, name string) {
	r.logFor(tree).Consulted(tree.Path(name))
}

// Watch records that the unit depends on the files of a name, in whatever folder of a tree they are or may come to be.
func (r *Run) Watch(tree *snapshot.Snapshot, name string) { r.logFor(tree).Watched(name) }

// Subfolders lists the folders in a folder of a tree, by name.
func (r *Run) Subfolders(tree *snapshot.Snapshot, name string) (names []string, err error) {
	r.logFor(tree).Matched(tree.Path(name), "*")
	entries, err := tree.ReadDir(tree.Resolve(tree.Path(name)))
	if err != nil {
		return nil, cannotRead(tree.Name(tree.Path(name)), err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// recordIndirectReads adds to the unit's Reads what the logs of its folders do not show by themselves.
func (r *Run) recordIndirectReads() {
	own := r.made.Reads
	for _, folder := range r.folders {
		tree := folder.Snapshot()
		for log := range folder.Log().All() {
			// A pinned revision takes its remotes from the lock of the working tree too.
			if tree.Commit() != "" {
				own.Inherits(log.Inherited...)
			}
			for _, path := range log.Files {
				if original := tree.Original(path); original != "" {
					own.Read(original)
				}
			}
		}
	}
}
