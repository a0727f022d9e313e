package snapshot

import (
	"io/fs"
	"path/filepath"
)

// view narrows a Snapshot to one folder, as a source of Flux or Argo CD is, or a remote base.
type view struct {
	// root is empty if the Snapshot is not narrowed.
	root  string
	label string
	// ignores is nil if the source leaves nothing out.
	ignores Ignorer
}

// Ignorer tells whether a source leaves out a file, which it names from its root, with slashes.
// A name that ends in a slash is a folder's. Its error is an Undecided.
type Ignorer func(name string) (bool, error)

// Absent is why a file that exists is not in a view.
type Absent string

func (a Absent) Error() string { return string(a) }

// ErrOutsideView is the Absent for a path that leaves the root.
const ErrOutsideView Absent = "it lies outside the source"

// Undecided is why kply cannot tell whether a file is in a view.
type Undecided string

func (u Undecided) Error() string { return string(u) }

// Is makes it count as fs.ErrPermission: the controller could read what kply cannot.
func (Undecided) Is(target error) bool { return target == fs.ErrPermission }

// View returns s with nothing outside a folder, whose path has no links in it.
// A label, if it is not empty, stands for that folder in messages.
func (s *Snapshot) View(root, label string) *Snapshot {
	narrowed := *s
	narrowed.view = view{root: root, label: label}
	return &narrowed
}

// ViewOrPresent is View for a folder that the user has supplied. If s is a revision that
// lacks it, the folder is no part of the repository's history, and is taken as it is now.
func (s *Snapshot) ViewOrPresent(root string) *Snapshot {
	if s.isDisk && IsMissing(s.follow(root, s.home).Err) {
		return s.DiskView(root)
	}
	return s.View(root, "")
}

// DiskView is View for a folder on disk that is no part of any revision, such as one of the cache.
func (s *Snapshot) DiskView(root string) *Snapshot {
	narrowed := s.View(root, "")
	narrowed.contents = newContents(disk{})
	return narrowed
}

// Ignoring returns a view without the files that ignores names, and without symbolic links.
// With nil, it has them all again.
func (s *Snapshot) Ignoring(ignores Ignorer) *Snapshot {
	filtered := *s
	filtered.view.ignores = ignores
	return &filtered
}

// Ignores reports whether a view leaves out a name, as its Ignorer takes one.
func (s *Snapshot) Ignores(name string) (bool, error) {
	if s.view.ignores == nil {
		return false, nil
	}
	return s.view.ignores(name)
}

// Root returns the folder of a view.
func (s *Snapshot) Root() string { return s.view.root }

// Path returns the absolute path of a name in a view. The name has slashes, and cannot climb out.
func (s *Snapshot) Path(name string) string {
	return filepath.Join(s.view.root, filepath.Clean(string(filepath.Separator)+filepath.FromSlash(name)))
}

// FromRoot is the reverse of Path.
func (s *Snapshot) FromRoot(path string) (name string, inside bool) {
	name, inside = Within(s.view.root, path)
	return filepath.ToSlash(name), inside
}

// nameOf returns "" for a path that messages show as any other.
func (v view) nameOf(path string, from store) string {
	if files, ok := from.(*layer); ok && files.files[path].name != "" {
		return files.files[path].name
	}
	if rest, inside := Within(v.root, path); inside && v.label != "" {
		return v.label + filepath.ToSlash(rest)
	}
	return ""
}

// check refuses what the controller would not have.
func (v view) check(e Entry) error {
	if !isContentOf(v.root, e.Path) {
		return ErrOutsideView
	}
	isFound := e.Err == nil
	if v.ignores == nil || !isFound {
		return nil
	}
	if e.Links != nil || e.Mode().Type() == fs.ModeSymlink {
		return Absent("the source has no symbolic links")
	}
	if e.IsDir() {
		return nil
	}
	name, _ := Within(v.root, e.Path)
	ignored, err := v.ignores(filepath.ToSlash(name))
	if ignored {
		return Absent("the ignore rules of the source leave it out")
	}
	return err
}
