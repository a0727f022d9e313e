package snapshot

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// layer is a store that differs from another in some files. A revision, unsaved
// text and a folder that is assembled from others are all layers.
type layer struct {
	// below is nil if the layer has only its own files.
	below store
	files map[string]layerFile
	// removed holds the files and folders of below that the layer lacks.
	removed map[string]bool
	// folders holds, for each folder above one of files, the names that lead to one.
	folders map[string]map[string]bool
	// isTracked tells which folders of below OnDisk must copy. It links to the others.
	isTracked func(dir string) bool
}

// layerFile is a file or a symbolic link.
type layerFile struct {
	info info
	// read returns the content, or the target of a link.
	read func() ([]byte, error)
	// name, if set, is what messages call it.
	name string
	// original, if set, is the path of the file that it is a copy of.
	original string
}

func newLayer(below store) *layer {
	return &layer{below: below, files: map[string]layerFile{}, removed: map[string]bool{}, folders: map[string]map[string]bool{}}
}

func textFile(text string, mode fs.FileMode) layerFile {
	return layerFile{
		info: info{mode: mode, size: int64(len(text)), id: digest([]byte(text))},
		read: func() ([]byte, error) { return []byte(text), nil },
	}
}

// put may be called only before the layer is in use.
func (l *layer) put(path string, file layerFile) {
	l.files[path] = file
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if l.folders[dir] == nil {
			l.folders[dir] = map[string]bool{}
		}
		l.folders[dir][filepath.Base(path)] = true
	}
}

// showsBelow reports whether what the lower store has at a path is part of the layer.
func (l *layer) showsBelow(path string) bool {
	if l.below == nil {
		return false
	}
	for len(l.removed) > 0 && path != filepath.Dir(path) {
		if l.removed[path] {
			return false
		}
		path = filepath.Dir(path)
	}
	return true
}

func (l *layer) lstat(path string) info {
	if file, own := l.files[path]; own {
		return file.info
	}
	if l.folders[path] != nil {
		return info{mode: fs.ModeDir | 0o755}
	}
	if !l.showsBelow(path) {
		return info{err: fs.ErrNotExist}
	}
	return l.below.lstat(path)
}

func (l *layer) readLink(path string) (string, error) {
	if file, own := l.files[path]; own {
		target, err := file.read()
		return string(target), err
	}
	return l.below.readLink(path)
}

func (l *layer) readFile(path string, size int64) ([]byte, error) {
	if file, own := l.files[path]; own {
		return file.read()
	}
	return l.below.readFile(path, size)
}

func (l *layer) readDir(dir string) ([]fs.DirEntry, error) {
	own := l.folders[dir]
	if own == nil && len(l.removed) == 0 && l.below != nil {
		return l.below.readDir(dir)
	}
	byName := map[string]fs.DirEntry{}
	if l.showsBelow(dir) {
		entries, err := l.below.readDir(dir)
		if err != nil && (own == nil || !IsMissing(err)) {
			return nil, err
		}
		for _, entry := range entries {
			if !l.removed[Join(dir, entry.Name())] {
				byName[entry.Name()] = entry
			}
		}
	}
	for name := range own {
		byName[name] = dirEntry{name, l.lstat(Join(dir, name))}
	}

	var entries []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entries = append(entries, byName[name])
	}
	return entries, nil
}
