package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// HasKustomization reports whether dir has a kustomization file, which may be a Component's, or may have one that cannot be read.
func HasKustomization(files *snapshot.Snapshot, dir string) bool {
	return slices.ContainsFunc(settings.FileNames(), func(name string) bool { return mayBeFile(files, filepath.Join(dir, name)) })
}

// IsBuildable is HasKustomization, but false for a Component.
func IsBuildable(files *snapshot.Snapshot, dir string) bool {
	for _, path := range kustomizationsIn(files, dir) {
		if !isComponent(files, path) {
			return true
		}
	}
	return false
}

func kustomizationsIn(files *snapshot.Snapshot, dir string) (paths []string) {
	for _, name := range settings.FileNames() {
		path := filepath.Join(dir, name)
		if mayBeFile(files, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func mayBeFile(files *snapshot.Snapshot, path string) bool {
	found := files.Resolve(path)
	return !snapshot.IsMissing(found.Err) && !found.IsDir()
}

// isComponent is false for a file that cannot be read, so that its build reports why.
func isComponent(files *snapshot.Snapshot, path string) bool {
	data, err := files.ReadFile(path)
	if err != nil {
		return false
	}
	f, err := yamlread.Decode(new(source.Set), path, data)
	if err != nil || !strings.Contains(f.Text, settings.KindComponent) {
		return false
	}
	root, _ := yamlread.Settings(f, new(diag.Reporter).Spending(budget.New(budget.Aside)))
	for key, value := range node.Entries(root) {
		if strings.EqualFold(key.Value, "kind") {
			return value.Value == settings.KindComponent
		}
	}
	return false
}
