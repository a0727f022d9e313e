package vendoring

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/lock"
)

// include makes u need all that an earlier pin has.
func (u *use) include(old *lock.Pin, keptFor []string) {
	u.keptFor = append(u.keptFor, keptFor...)
	u.wanted = append(u.wanted, old.Names()...)
	if old.Source {
		u.wanted = append(u.wanted, old.Paths...)
	} else {
		u.paths = append(u.paths, old.Paths...)
	}
}

// pack returns the pin for a use, and its content.
func (u *use) pack() (*lock.Pin, lock.Content, error) {
	from := u.copies[0]
	pin := from.Pin
	wanted := sortedSet(u.wanted)
	if pin.Source {
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return !from.Pin.Knows(name) })
		wanted = append(wanted, ignoreFilesOf(from)...)
	}
	content, err := lock.Collect(from.Files, wanted...)
	if err != nil {
		return nil, content, fmt.Errorf("cannot vendor %s: %w", &pin, err)
	}

	pin.Files = content.Sums()
	pin.Links = content.Links
	pin.KeptFor = sortedSet(u.keptFor)
	pin.Paths = sortedSet(u.paths)
	if pin.Source {
		pin.Paths = fewestPaths(&pin, wanted)
	}
	pin.Folder = pin.FolderName()
	return &pin, content, pin.Validate()
}

func ignoreFilesOf(source remote.Served) (names []string) {
	// Collecting the files meets any fault again.
	_ = fs.WalkDir(source.Files.FS(source.Files.Root()), ".", func(name string, _ fs.DirEntry, _ error) error {
		if path.Base(name) == lock.SourceIgnore {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// fewestPaths returns the shortest list of paths that, together with the files and links of a pin, covers all of kept.
func fewestPaths(pin *lock.Pin, kept []string) (paths []string) {
	slices.SortStableFunc(kept, func(a, b string) int { return len(a) - len(b) })
	for _, name := range kept {
		isCovered := pin.Lists(name) || slices.ContainsFunc(paths, func(dir string) bool { return lock.Holds(dir, name) })
		if !isCovered {
			paths = append(paths, name)
		}
	}
	return sortedSet(paths)
}
