package chartfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Folder reads a chart as helm package would: without what its .helmignore names.
// A link is followed through fs.Stat, so fsys decides where links may lead.
func (r *Reader) Folder(fsys fs.FS) (Files, error) {
	rules, err := r.readIgnoreRules(fsys)
	if err != nil {
		return nil, err
	}
	return r.walk(fsys, rules)
}

// Unpacked reads a folder that holds the content of an archive, of which Helm ignores nothing.
func (r *Reader) Unpacked(fsys fs.FS) (Files, error) { return r.walk(fsys, nil) }

func (r *Reader) walk(fsys fs.FS, rules ignoreRules) (Files, error) {
	w := walker{Reader: r, fsys: fsys, ignored: rules, files: Files{}}
	err := w.addFolder(".")
	if errors.Is(err, ErrTooLarge) {
		return nil, diag.Errorf(source.Pos{}, "%w", err).Hint("leave out what it does not need, with .helmignore")
	}
	if err != nil {
		return nil, err
	}
	return w.files, nil
}

type walker struct {
	*Reader
	fsys    fs.FS
	ignored ignoreRules
	files   Files
}

func (w walker) addFolder(dir string) error {
	entries, err := fs.ReadDir(w.fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.add(path.Join(dir, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) add(name string, entry fs.DirEntry) error {
	if entry.Type() == fs.ModeSymlink {
		target, err := fs.Stat(w.fsys, name)
		switch {
		case errors.Is(err, fs.ErrNotExist): // Helm refuses even one that is ignored.
			return fmt.Errorf("the link %s in the chart leads to nothing", name)
		case err != nil && w.ignored.has(name, false):
			return w.count(name, 0)
		case err != nil:
			return fmt.Errorf("cannot follow the link %s in the chart: %w", name, err)
		}
		entry = fs.FileInfoToDirEntry(target)
	}
	if w.ignored.has(name, entry.IsDir()) {
		return w.count(name, 0)
	}
	if entry.IsDir() {
		if err := w.count(name, 0); err != nil {
			return err
		}
		return w.addFolder(name)
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	w.files[name], err = w.readFile(w.fsys, name, info)
	return err
}

func (r *Reader) readFile(fsys fs.FS, name string, info fs.FileInfo) ([]byte, error) {
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s in the chart is not a regular file", name)
	}
	if err := r.count(name, info.Size()); err != nil {
		return nil, err
	}
	return fs.ReadFile(fsys, name)
}
