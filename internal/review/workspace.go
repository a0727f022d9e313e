package review

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
)

// Workspace is the disk, seen from the working folder.
type Workspace struct {
	builder *build.Builder
	// home is the working folder, without symbolic links.
	home string
	// onNote, if set, takes the notes of the Affected methods, whose results have no place for them.
	onNote func(diag.Diagnostic)
}

// NewWorkspace takes a Builder that reads from the disk.
func NewWorkspace(builder *build.Builder, onNote func(diag.Diagnostic)) (Workspace, error) {
	dir, err := os.Getwd()
	return Workspace{builder, withoutLinks(dir), onNote}, err
}

func (w Workspace) note(notes []diag.Diagnostic) {
	if w.onNote != nil {
		for _, note := range notes {
			w.onNote(note)
		}
	}
}

func (w Workspace) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.home, path)
}

func (w Workspace) name(path string) string { return w.builder.Name(path) }

func (w Workspace) names(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, w.name(path))
	}
	slices.Sort(names)
	return names
}

// withoutLinks resolves as much of an absolute path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}

// root returns the folder to search for kustomizations.
func (w Workspace) root(given string) string {
	if top, ok := gittree.Top(w.home); ok && given == "" {
		return top
	}
	return withoutLinks(w.absolute(given))
}

func (w Workspace) roots(given []string) []string {
	if len(given) == 0 {
		return []string{w.root("")}
	}
	var roots []string
	for _, each := range given {
		roots = append(roots, w.root(each))
	}
	return roots
}

// repositoryOf returns the top of the repository that holds a folder. That of the
// working folder comes first, so that its revisions hold for its submodules too.
func (w Workspace) repositoryOf(dir string) string {
	path := withoutLinks(w.absolute(dir))
	if top, ok := gittree.Top(w.home); ok && isWithin(top, path) {
		return top
	}
	top, _ := gittree.Top(path)
	return cmp.Or(top, path)
}

func isWithin(dir, path string) bool {
	_, inside := diskpath.NameIn(dir, path)
	return inside
}

func isWithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return isWithin(dir, path) })
}
