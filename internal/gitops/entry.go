package gitops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resource"
)

// ErrNoUnits is the cause of the error for entries that define no unit.
var ErrNoUnits = errors.New("there is nothing to render")

// goBack returns the entries that the earlier revision has, and takes what is given from there too, if git had it.
func (r *renderer) goBack(entries []string) (earlier []string) {
	for _, entry := range entries {
		if _, err := os.Lstat(r.Earlier(entry)); err == nil {
			earlier = append(earlier, r.Earlier(entry))
		}
	}
	r.Given = slices.Clone(r.Given)
	for i, file := range r.Given {
		path := r.Earlier(file.Name)
		now, _ := diskpath.Real(file.Name) // A name that is no path is not in the copy either.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != now {
			r.Given[i].Data, _ = os.ReadFile(path) // It has just been written.
		}
	}
	return earlier
}

// readEntries reads what the cluster starts with.
func (r *renderer) readEntries(ctx context.Context, entries []string) error {
	home, err := r.entryBuilder().Open(ctx, ".")
	if err != nil {
		return err
	}
	var errs []error
	for _, entry := range entries {
		if err := r.readEntry(ctx, home, entry); err != nil && (r.IsDeleted == nil || !r.IsDeleted(entry)) {
			errs = append(errs, err)
		}
	}
	// The working folder's own kustomization is no input, so its Log is not included.
	r.Reads.Files, r.Reads.Paths = home.Log().Files, home.Log().Paths
	for _, file := range r.Given {
		errs = append(errs, r.readGiven(file))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return r.findRoots(entries)
}

func (r *renderer) readGiven(file File) error {
	if path, err := diskpath.Real(file.Name); err == nil {
		r.Reads.Read(path)
	}
	objects, err := r.objectsIn(file)
	r.given = append(r.given, objects...)
	return err
}

func (r *renderer) readEntryFile(ctx context.Context, home *loader.Dir, path string) error {
	ctx, end := worklog.Begin(ctx, "reading this entry", source.Location{File: path, Line: 1})
	defer end()
	data, err := home.Bytes(ctx, settings.Text{Value: asPath(path)})
	if err != nil {
		return err
	}
	if resolved, err := diskpath.Real(path); err == nil {
		path = r.entryBuilder().Name(resolved)
	}
	objects, err := r.objectsIn(File{path, data})
	r.entries = append(r.entries, objects...)
	return err
}

func (r *renderer) objectsIn(file File) ([]*resource.Resource, error) {
	f, err := yamlread.Decode(r.Files, file.Name, slices.Clone(file.Data))
	if err != nil {
		return nil, err
	}
	objects, err := manifest.ReadApplied(f, r.Report)
	return objects, diag.At(f.Pos(0, 0), err)
}

// readEntry reads a file, builds a folder that has a kustomization, and searches any other.
func (r *renderer) readEntry(ctx context.Context, home *loader.Dir, path string) error {
	if !diskpath.IsDir(path) {
		return r.readEntryFile(ctx, home, path)
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(children, func(e fs.DirEntry) bool { return slices.Contains(settings.FileNames(), e.Name()) }) {
		built, err := r.entryBuilder().Build(ctx, asPath(path))
		if r.Report.Join(built.Report); built.Reads != nil {
			r.Reads.Include(built.Reads)
		}
		if err == nil {
			r.entries = append(r.entries, built.Objects.Resources()...)
		}
		if err == nil && r.Trace {
			r.Builds = append(r.Builds, built)
		}
		return err
	}
	if dir, err := r.entryBuilder().Open(ctx, asPath(path)); err == nil {
		r.Reads.Matched(dir.Path(), "*")
	}
	var errs []error
	for _, child := range children {
		name := child.Name()
		if !strings.HasPrefix(name, ".") && name != remote.VendorName && (child.IsDir() || IsYAML(name)) {
			errs = append(errs, r.readEntry(ctx, home, filepath.Join(path, name)))
		}
	}
	return errors.Join(errs...)
}

// IsYAML reports whether the controllers take a file for YAML by its name.
func IsYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

// asPath keeps a name such as git@host:a/b from being taken for a URL.
func asPath(path string) string {
	if strings.ContainsAny(path, ":@") && !filepath.IsAbs(path) || strings.HasPrefix(path, "github.com/") {
		return "./" + path
	}
	return path
}

func (r *renderer) findRoots(entries []string) error {
	var errs []error
	for _, d := range r.definitionsIn(r.entries, "") {
		switch last := len(r.roots) - 1; {
		case last < 0 || r.roots[last].id != d.id:
			r.roots = append(r.roots, d)
		case !sameSpec(r.roots[last].object, d.object):
			errs = append(errs, diag.Errorf(placeOf(d.object), "%s is defined twice", d.id).Also(placeOf(r.roots[last].object), "it is first defined here").
				Hint("entries that are rendered together count as one cluster: render each cluster on its own"))
		}
	}
	if len(r.roots) > 0 {
		return errors.Join(errs...)
	}
	problem := diag.Errorf(source.Pos{}, "%w in %s", ErrNoUnits, strings.Join(entries, ", ")).
		Hint("an entry holds Flux Kustomizations or Argo CD Applications; for a plain kustomization, use kply build")
	if i := slices.IndexFunc(r.entries, func(object *resource.Resource) bool { return r.remark(object) != "" }); i >= 0 {
		problem.Hint(r.remark(r.entries[i]))
	}
	return problem
}
