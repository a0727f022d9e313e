// Package snapshot is how kply reads a repository: the working tree, a git
// revision of it, unsaved text over either, or a source as a controller sees it.
//
// The rules:
//   - A file has the same absolute path in every Snapshot, so no result is ever renamed.
//   - A Snapshot keeps its answers. To see later changes, derive a new one with Edited.
//   - What a repository names stays inside it, after links are followed: see reach.go.
//   - Nothing is written, except by OnDisk for the sake of another program.
package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/memo"
)

// Snapshot is all files at one time. It is safe for concurrent use.
type Snapshot struct {
	*contents
	*session
	reach reach
	view  view
}

// contents is what the views of one state of the files share.
type contents struct {
	store  store
	infos  memo.Map[string, info]
	export memo.Results[string, string]

	// commit is set if the files are those of a commit, and not of the working tree.
	commit string
	// id tells it from others, and parent is the id of the one that it differs from in changed.
	id, parent *identity
	changed    []string
}

// identity lets a Snapshot name another without keeping it alive. It has a size so that each has its own address.
type identity struct{ _ byte }

func newContents(s store) *contents { return &contents{store: s, id: new(identity)} }

// session is what all Snapshots that derive from one another share.
type session struct {
	// home is the working folder, without symbolic links.
	home string
	// isDisk is false for an fs.FS.
	isDisk bool
	// fetch lets git get the objects that a partial clone lacks.
	fetch        bool
	tops         memo.Map[string, string]
	repositories memo.Map[string, *Repository]

	mu      sync.Mutex
	closers []func()
}

// Options says what the user has allowed. No file of a repository may set them.
type Options struct {
	// Home is the working folder. Empty means that of the process.
	Home string
	// AllowPaths holds the files and folders outside a repository that it may name.
	AllowPaths []string
	// Fetch lets git get the objects that a partial clone lacks.
	Fetch bool
}

// Disk returns the files on disk. The caller must Close it if it uses At, Repository or OnDisk.
func Disk(options Options) (*Snapshot, error) {
	home, err := filepath.Abs(options.Home)
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return nil, err
	}
	s := &Snapshot{contents: newContents(disk{}), session: &session{home: home, isDisk: true, fetch: options.Fetch}}
	for _, path := range options.AllowPaths {
		s.reach.allowed = append(s.reach.allowed, s.Real(path))
	}
	return s, nil
}

// OfFS returns the files of an fs.FS, whose root is the working folder.
func OfFS(files fs.FS) *Snapshot {
	return &Snapshot{contents: newContents(mounted{files}), session: &session{home: mountPoint}}
}

// Close ends the programs and removes the temporary folders of s, and of all Snapshots that derive from the same one.
func (s *Snapshot) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, closer := range s.closers {
		closer()
	}
	s.closers = nil
}

func (s *session) onClose(closer func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

// IsDisk reports whether s derives from Disk, and not from OfFS.
func (s *Snapshot) IsDisk() bool { return s.isDisk }

// Home returns the working folder.
func (s *Snapshot) Home() string { return s.home }

// Abs returns the clean, absolute form of a path that may start at the working folder.
func (s *Snapshot) Abs(path string) string { return Join(s.home, path) }

// Name returns what messages call an absolute path. That is usually the way from the working folder.
func (s *Snapshot) Name(path string) string {
	if name := s.view.nameOf(path, s.store); name != "" {
		return name
	}
	if rest, inside := Within(s.home, path); inside {
		return rest
	}
	if relative, err := filepath.Rel(s.home, path); err == nil {
		return relative
	}
	return path
}

// ChangedSince returns the paths in which s differs from another Snapshot.
// That is known only if they are the same, or one derives from the other by At or Edited.
func (s *Snapshot) ChangedSince(other *Snapshot) (paths []string, known bool) {
	switch {
	case s.id == other.id:
		return nil, true
	case s.parent == other.id:
		return s.changed, true
	case other.parent == s.id:
		return other.changed, true
	}
	return nil, false
}

// derive returns a Snapshot like s, whose store differs in some paths.
func (s *Snapshot) derive(from store, changed []string) *Snapshot {
	derived := *s
	derived.contents = newContents(from)
	derived.parent = s.id
	derived.changed = changed
	return &derived
}

// Join returns where a path leads that may start at a clean, absolute folder. It follows no link.
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if os.PathSeparator != '/' {
		return filepath.Join(dir, path)
	}
	// filepath.Join would spend its time on cleaning the folder. Most paths are plain names, after some dots.
	for {
		first, rest, _ := strings.Cut(path, "/")
		switch {
		case path == "":
			return dir
		case first == ".":
		case first == ".." && strings.LastIndexByte(dir, '/') > 0:
			dir = dir[:strings.LastIndexByte(dir, '/')]
		case fs.ValidPath(path) && dir != "/":
			return dir + "/" + path
		default:
			return filepath.Join(dir, path)
		}
		path = rest
	}
}

// Within returns the way from a folder to a path that is the folder or lies in it. Both are clean and absolute.
func Within(dir, path string) (relative string, inside bool) {
	switch {
	case path == dir:
		return ".", true
	case dir == "" || len(path) <= len(dir) || path[:len(dir)] != dir:
		return "", false
	case os.IsPathSeparator(dir[len(dir)-1]):
		return path[len(dir):], true
	case os.IsPathSeparator(path[len(dir)]):
		return path[len(dir)+1:], true
	}
	return "", false
}

// Holds reports whether a path is a folder, or lies in it.
func Holds(dir, path string) bool {
	_, inside := Within(dir, path)
	return inside
}
