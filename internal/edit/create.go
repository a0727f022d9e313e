package edit

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Template is what a new kustomization starts with.
type Template struct {
	// These are lists with commas: of patterns, and of KEY:VALUE.
	Resources, Labels, Annotations string

	Namespace, NamePrefix, NameSuffix string
	// Detect adds the manifests in the folder, and Recursive those below it.
	Detect, Recursive bool
}

// Create writes a kustomization in a folder that has none. Its results are those of Apply.
func Create(ctx context.Context, disk *snapshot.Snapshot, t Template) ([]diag.Diagnostic, error) {
	unlock, err := lockFolder(ctx, disk, settings.FileNames()[0])
	if err != nil {
		return nil, err
	}
	defer unlock()
	if names := existing("."); len(names) > 0 {
		return nil, refusal(diag.Errorf(source.Pos{}, "%s already exists", names[0]).Hint(`change it with "kply edit"`))
	}
	return apply(ctx, disk, settings.FileNames()[0], nil, t.fill)
}

func (t Template) fill(f *File) error {
	f.root = withText(withText(f.root, "apiVersion", settings.VersionKustomization), "kind", settings.KindKustomization)
	resources, err := locate(commaList(t.Resources))
	if err != nil {
		return err
	}
	f.addPaths(resources, "resources")
	if t.Detect {
		found, err := f.detect(t.Recursive)
		if err != nil {
			return err
		}
		f.addPaths(slices.DeleteFunc(found, func(path string) bool { return slices.Contains(resources, path) }), "resources")
	}
	f.SetNamePrefix(t.NamePrefix)
	f.SetNameSuffix(t.NameSuffix)
	f.SetNamespace(t.Namespace)
	if err := f.AddPairs(Labels, commaList(t.Labels), false); err != nil {
		return err
	}
	return f.AddPairs(Annotations, commaList(t.Annotations), false)
}

func commaList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

// detect returns the files that kustomize can read as manifests. A folder with a
// kustomization of its own stands for all that is in it.
func (f *File) detect(recursive bool) ([]string, error) {
	var found []string
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case !entry.IsDir():
			objects, unreadable := f.dir.Resources(f.ctx, settings.Text{Value: path}, new(diag.Reporter))
			if errors.Is(unreadable, fs.ErrPermission) {
				return unreadable // It may well be a manifest.
			}
			if unreadable == nil && !slices.ContainsFunc(objects, func(r *resource.Resource) bool { return !r.Named() }) {
				found = append(found, filepath.ToSlash(path))
			}
			return f.ctx.Err()
		// Vendored bases are there for overlays to change, not to be deployed as they are.
		case !recursive || entry.Name() == lock.VendorName:
			return fs.SkipDir
		case len(existing(path)) > 0:
			found = append(found, filepath.ToSlash(path))
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}
