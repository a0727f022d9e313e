// Package discover finds the kustomizations of a repository.
package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Found is what a search for kustomizations has seen, and where it could not look.
type Found struct {
	// Dirs holds, sorted, the folders that can be built.
	Dirs []string
	// Unreadable holds the folders that may hide more. An answer that rests on Dirs must name them.
	Unreadable []Unreadable
}

// Unreadable is a folder that could not be listed, and the system's reason.
type Unreadable struct {
	Dir string
	Err error
}

func (u Unreadable) Error() string { return fmt.Sprintf("cannot search %s: %v", u.Dir, u.Err) }

// Kustomizations is Search for those who can use only a whole answer.
func Kustomizations(root string) ([]string, error) {
	found, err := Search(root)
	if len(found.Unreadable) > 0 {
		return nil, found.Unreadable[0]
	}
	return found.Dirs, err
}

// SearchAll is Search for several roots, which may overlap.
func SearchAll(roots []string) (Found, error) {
	var all Found
	for _, root := range roots {
		found, err := Search(root)
		if err != nil {
			return all, err
		}
		all.Dirs, all.Unreadable = append(all.Dirs, found.Dirs...), append(all.Unreadable, found.Unreadable...)
	}
	slices.Sort(all.Dirs)
	all.Dirs, all.Unreadable = slices.Compact(all.Dirs), slices.Compact(all.Unreadable)
	return all, nil
}

// Search finds the folders at or under root with a kustomization that is
// not a Component. It leaves out hidden folders, vendored content, and the
// folders named in skip. It fails only if it cannot read root itself.
func Search(root string, skip ...string) (Found, error) {
	skipped := map[string]bool{}
	for _, dir := range skip {
		skipped[filepath.Clean(dir)] = true
	}
	var found Found
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		switch {
		case err != nil && name == ".":
			return Unreadable{root, err}
		case err != nil:
			found.Unreadable = append(found.Unreadable, Unreadable{path, err})
		case name != "." && entry.IsDir() && (isHiddenFolder(entry) || entry.Name() == remote.VendorName || skipped[path]):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(settings.FileNames(), entry.Name()) && !isComponent(path):
			found.Dirs = append(found.Dirs, filepath.Dir(path))
		}
		return nil
	})
	slices.Sort(found.Dirs)
	found.Dirs = slices.Compact(found.Dirs)
	return found, err
}

// isComponent is false for a file that cannot be read, so that its build reports why.
func isComponent(path string) bool {
	payer := budget.New(budget.Aside)
	data, err := payer.ReadFile(path)
	if err != nil {
		return false
	}
	f, err := yamlread.Decode(new(source.Set), path, data)
	if err != nil || !strings.Contains(f.Text, settings.KindComponent) {
		return false
	}
	root, _ := yamlread.Settings(f, new(diag.Reporter).Spending(payer))
	for key, value := range node.Entries(root) {
		if strings.EqualFold(key.Value, "kind") {
			return value.Value == settings.KindComponent
		}
	}
	return false
}
