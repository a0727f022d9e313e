package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
)

// ErrNoUnits is the cause of the error for entries that define no unit.
var ErrNoUnits = errors.New("there is nothing to render")

// ErrDefinedTwice is the cause of the error for entries that disagree on a unit.
var ErrDefinedTwice = errors.New("is defined twice")

// readEntries reads what the cluster starts with.
func (r *renderer) readEntries(ctx context.Context, entries []string) error {
	var errs []error
	for _, entry := range entries {
		found := r.sources.files.Resolve(entry)
		if r.isChart(found) {
			errs = append(errs, r.addChartEntry(ctx, found))
		} else {
			errs = append(errs, r.readEntry(ctx, entry, found))
		}
	}
	if r.Values != nil && r.chartEntries == nil {
		errs = append(errs, fmt.Errorf("files of values go with an entry that is a chart, and %s is none", strings.Join(entries, ", ")))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return r.findRoots(entries)
}

// readEntry reads a file, builds a folder that has a kustomization, and searches any other.
func (r *renderer) readEntry(ctx context.Context, name string, found snapshot.Entry) error {
	ctx, end := worklog.Begin(ctx, "reading this entry", source.Location{File: name, Line: 1})
	defer end()
	files := r.sources.files
	r.Reads.Resolved(found)
	if !found.IsDir() {
		return r.readEntryFile(ctx, name, found)
	}
	children, err := files.ReadDir(found)
	if err != nil {
		return cannotRead(name, err)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(children, func(e fs.DirEntry) bool { return slices.Contains(names, e.Name()) })
	}
	if has(settings.FileNames()...) {
		return r.buildEntry(ctx, found.Path)
	}

	r.Reads.Matched(found.Path, "*")
	if has("Chart.yaml") {
		return diag.Errorf(source.Pos{}, "%s is a Helm chart, within an entry of plain files", name).
			Hint("give the files beside it as entries, and the chart as one of its own unless an Application or a HelmRelease installs it")
	}
	var errs []error
	for _, child := range children {
		isHidden := strings.HasPrefix(child.Name(), ".") || child.Name() == lock.VendorName
		if !isHidden && (child.IsDir() || discover.IsYAML(child.Name())) {
			errs = append(errs, r.readEntry(ctx, filepath.Join(name, child.Name()), files.ResolveFrom(found.Path, child.Name())))
		}
	}
	return errors.Join(errs...)
}

func (r *renderer) readEntryFile(ctx context.Context, name string, found snapshot.Entry) error {
	if found.Err != nil && !errors.Is(found.Err, fs.ErrNotExist) {
		return cannotRead(name, found.Err)
	}
	dir := r.entryBuilder().At(filepath.Dir(found.Path))
	file := settings.Text{Value: "./" + filepath.Base(found.Path)}
	if found.Err != nil {
		// The loader says that it does not exist, and what may be meant.
		dir = r.entryBuilder().At(r.Files.Home())
		file.Value = AsPath(name)
	}
	objects, err := dir.Applied(ctx, file, r.Report)
	r.Reads.Read(found.Path)
	r.entries = append(r.entries, objects...)
	return err
}

func (r *renderer) buildEntry(ctx context.Context, dir string) error {
	built, err := r.entryBuilder().Build(ctx, dir)
	r.Report.Join(built.Report)
	if built.Reads != nil {
		r.Reads.Include(built.Reads)
	}
	if err != nil {
		return err
	}
	r.entries = append(r.entries, built.Objects.Resources()...)
	if r.Trace {
		r.Builds = append(r.Builds, built)
	}
	return nil
}

// AsPath keeps a name such as git@host:a/b from being taken for a URL.
func AsPath(path string) string {
	if strings.ContainsAny(path, ":@") && !filepath.IsAbs(path) || strings.HasPrefix(path, "github.com/") {
		return "./" + path
	}
	return path
}

func (r *renderer) findRoots(entries []string) error {
	var errs []error
	for _, d := range slices.Concat(r.chartEntries, r.definitionsIn(r.entries, nil)) {
		switch last := len(r.roots) - 1; {
		case last < 0 || r.roots[last].Id != d.Id:
			r.roots = append(r.roots, d)
		case !sameSpec(r.roots[last].Object, d.Object):
			errs = append(errs, diag.Errorf(PlaceOf(d.Object), "%s %w", d.Id, ErrDefinedTwice).
				Also(PlaceOf(r.roots[last].Object), "it is first defined here").
				Hint("entries that are rendered together count as one cluster: render each cluster on its own"))
		}
	}
	if len(r.roots) > 0 {
		return errors.Join(errs...)
	}
	problem := diag.Errorf(source.Pos{}, "%w in %s", ErrNoUnits, strings.Join(entries, ", ")).
		Hint("an entry holds Flux Kustomizations, a FluxInstance or Argo CD Applications; for a plain kustomization, use kply build")
	for _, object := range r.entries {
		if reason := r.misspeltKind(object); reason != "" {
			return problem.Hint(reason)
		}
	}
	return problem
}
