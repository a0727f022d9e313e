// Package discover finds the kustomizations of a repository.
package discover

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Kustomizations returns, sorted, the folders at or under root that can be
// built: those with a kustomization that is not a Component. It leaves out
// hidden folders, vendored content, and the folders named in skip.
func Kustomizations(root string, skip ...string) ([]string, error) {
	skipped := map[string]bool{}
	for _, dir := range skip {
		skipped[filepath.Clean(dir)] = true
	}
	var dirs []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			return fmt.Errorf("cannot search %s: %w", root, err)
		case name != "." && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == remote.VendorName || skipped[path]):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(settings.FileNames(), entry.Name()) && !isComponent(path):
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// isComponent is false for a file that cannot be read, so that its build reports why.
func isComponent(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > yamlread.MaxFileSize {
		return false
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	f, err := yamlread.Decode(new(source.Set), path, data)
	if err != nil || !strings.Contains(f.Text, settings.KindComponent) {
		return false
	}
	root, _ := yamlread.Settings(f, new(diag.Reporter))
	for key, value := range node.Entries(root) {
		if strings.EqualFold(key.Value, "kind") {
			return value.Value == settings.KindComponent
		}
	}
	return false
}
