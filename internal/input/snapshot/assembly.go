package snapshot

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Assembly makes a folder that exists only in memory, from the files of others.
// Its names start at its root, and have slashes.
type Assembly struct {
	files *layer
	view  *Snapshot
}

// Assemble starts an empty folder at an absolute path. A label is as for View.
func (s *Snapshot) Assemble(root, label string) *Assembly {
	a := &Assembly{files: newLayer(nil), view: s.View(root, label)}
	a.files.folders[root] = map[string]bool{}
	a.view.contents = newContents(a.files)
	return a
}

// Copy adds a file of another Snapshot, which is read only when it is needed. Messages call it as they do the original.
func (a *Assembly) Copy(name string, from *Snapshot, file Entry) error {
	copied := layerFile{
		info: file.info,
		read: func() ([]byte, error) { return from.store.readFile(file.Path, file.info.size) },
		name: from.Name(file.Path),
	}
	// Only the working tree can change, so a commit's files are nobody's input.
	if from.commit == "" {
		copied.original = cmp.Or(from.Original(file.Path), file.Path)
	}
	return a.put(name, copied)
}

// Alias adds a file of another Snapshot that is kept there under another name.
func (a *Assembly) Alias(name string, from *Snapshot, file Entry) error {
	return a.put(name, layerFile{
		info: file.info,
		read: func() ([]byte, error) { return from.store.readFile(file.Path, file.info.size) },
	})
}

// Write adds a file with some text.
func (a *Assembly) Write(name, text string) error { return a.put(name, textFile(text, 0o644)) }

// Link adds a symbolic link.
func (a *Assembly) Link(name, target string) error {
	return a.put(name, textFile(filepath.FromSlash(target), fs.ModeSymlink))
}

func (a *Assembly) put(name string, file layerFile) error {
	path := a.view.Path(name)
	if a.IsDir(name) {
		return fmt.Errorf("%s is a folder", name)
	}
	for dir := filepath.Dir(path); dir != a.view.Root(); dir = filepath.Dir(dir) {
		if _, isFile := a.files.files[dir]; isFile {
			return fmt.Errorf("%s lies below a file", name)
		}
	}
	a.files.put(path, file)
	return nil
}

// IsDir reports whether a name is the root, or something has been added below it.
func (a *Assembly) IsDir(name string) bool { return a.files.folders[a.view.Path(name)] != nil }

// ReadFile returns a file that has been added.
func (a *Assembly) ReadFile(name string) ([]byte, error) {
	file, added := a.files.files[a.view.Path(name)]
	if !added {
		return nil, fs.ErrNotExist
	}
	return file.read()
}

// View returns the folder. Nothing may be added afterwards.
func (a *Assembly) View() *Snapshot { return a.view }

// Original returns the file of the working tree that an Assembly has copied to a path, or "".
func (s *Snapshot) Original(path string) string {
	if assembled, ok := s.store.(*layer); ok {
		return assembled.files[path].original
	}
	return ""
}
