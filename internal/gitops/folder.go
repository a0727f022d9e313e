package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// BuildOptions are the flags with which a controller runs kustomize.
type BuildOptions struct {
	// Unrestricted lets a kustomization read any file of the source.
	Unrestricted bool
	KeepOrder    bool
	// Helm and Plugins take effect only if the user allows them too.
	Helm, Plugins bool
	// KubeVersion, if set, and APIVersions, with spaces between, are what helm is told.
	KubeVersion, APIVersions string
}

type builderKey struct {
	tree *sourcetree.Tree
	BuildOptions
}

// builder returns the one Builder for a tree, so that its units share files and bases. A nil tree is the whole disk.
func (r *renderer) builder(tree *sourcetree.Tree, o BuildOptions) *build.Builder {
	return r.builders.Get(builderKey{tree, o}, func() (*build.Builder, bool) {
		options := build.Options{
			Loader:    loader.Options{Unrestricted: o.Unrestricted, Remotes: r.sources.remotes, Files: r.Files, Tree: tree},
			KeepOrder: o.KeepOrder, Trace: r.Trace, Queue: r.queue,
		}
		if o.Helm {
			options.External.Helm, options.External.IgnoreConfigHome = r.External.Helm, r.External.IgnoreConfigHome
		}
		if own := options.External.Helm; own != nil && o.KubeVersion != "" {
			options.External.Helm = &helm.Program{
				Command: own.Command, Debug: own.Debug, Log: own.Log, KubeVersion: o.KubeVersion, APIVersions: strings.Fields(o.APIVersions),
			}
		}
		if o.Plugins {
			options.External.Functions = r.External.Functions
		}
		return build.New(options), true
	})
}

// Folder is a folder of a source. What is read through it is recorded for the
// unit. Names are relative to it, and have slashes.
type Folder struct {
	*loader.Dir
	tree    *sourcetree.Tree
	builder *build.Builder
	report  *diag.Reporter
	unit    *Unit
}

// Open returns the folder at a path of a tree. The path starts at the tree's root, and cannot climb out.
func (r *Run) Open(ctx context.Context, tree *sourcetree.Tree, path settings.Text, options BuildOptions) (*Folder, error) {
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
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || f.tree.Check(filepath.Join(path, e.Name()), e.Type(), e.Type() == fs.ModeSymlink) != nil
	}), nil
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

// Build builds f as if it held k in a file of the given name. A Folder is built once.
func (f *Folder) Build(ctx context.Context, fileName string, k *settings.Kustomization) (*resmap.ResMap, error) {
	built, err := f.builder.BuildAs(ctx, f.Dir, fileName, k)
	f.unit.cost += built.Report.Budget().Spent()
	if f.report.Join(built.Report); err != nil {
		return nil, err
	}
	if built.Objects.Trace {
		f.unit.Builds = append(f.unit.Builds, built)
	}
	return built.Objects.Fork(f.report), nil
}

// Kustomize builds k as if objects were its resources. k names no file.
func (r *Run) Kustomize(ctx context.Context, objects []*resource.Resource, k *settings.Kustomization) (*resmap.ResMap, error) {
	built, err := r.renderer.entryBuilder().BuildOver(ctx, objects, k)
	if r.Report.Join(built.Report); err != nil {
		return nil, err
	}
	return built.Objects.Fork(r.Report), nil
}

func (r *renderer) entryBuilder() *build.Builder {
	return r.builder(nil, BuildOptions{Unrestricted: true, KeepOrder: true, Helm: true, Plugins: true})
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
