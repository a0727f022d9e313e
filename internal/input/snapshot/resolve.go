package snapshot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxLinks is how many symbolic links one path may pass through.
const maxLinks = 40

// Entry is what a path leads to.
type Entry struct {
	// Path has no symbolic links in it. If the way ends early, it is where it does.
	Path string
	// Asked is the absolute path as it was given.
	Asked string
	// Links lists the symbolic links that were followed on the way.
	Links []string
	// Err says why there is nothing to read. It does not name the path.
	Err error

	info info
}

// Mode returns the type and the permissions of what was found.
func (e Entry) Mode() fs.FileMode { return e.info.mode }

// Size returns the length of a file, or 0 if that is not known before it is read.
func (e Entry) Size() int64 { return e.info.size }

// IsDir reports whether a folder was found.
func (e Entry) IsDir() bool { return e.Err == nil && e.info.mode.IsDir() }

// IsFile reports whether a regular file was found.
func (e Entry) IsFile() bool { return e.Err == nil && e.info.mode.IsRegular() }

// IsMissing reports whether an error means that nothing is there. Any other may hide a file.
func IsMissing(err error) bool {
	_, absent := errors.AsType[Absent](err)
	return absent || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Resolve follows a path that the user gave, or that kply has found. It may start at the working folder.
func (s *Snapshot) Resolve(path string) Entry {
	known := s.home
	if s.view.root != "" {
		known = s.view.root
	}
	return s.resolve("", s.Abs(path), known)
}

// ResolveFrom follows a path that is written in a file of dir. dir is absolute, and has no links in it.
func (s *Snapshot) ResolveFrom(dir, path string) Entry {
	return s.resolve(dir, Join(dir, path), dir)
}

// Real returns the absolute form of a path, with the links followed as far as it exists.
func (s *Snapshot) Real(path string) string {
	path = s.Abs(path)
	found := s.follow(path, s.home)
	if found.Err == nil {
		return found.Path
	}
	return filepath.Join(s.Real(filepath.Dir(path)), filepath.Base(path))
}

// Exists reports whether a folder without links in its path has an entry of some name, which may be a link to nothing.
func (s *Snapshot) Exists(dir, name string) bool { return !IsMissing(s.lstat(Join(dir, name)).err) }

// resolve follows a path, and refuses what s may not show.
func (s *Snapshot) resolve(origin, path, known string) Entry {
	e := s.follow(path, known)
	e.Asked = path
	var refusal error
	if s.view.root != "" {
		refusal = s.view.check(e)
	} else {
		refusal = s.checkReach(origin, e)
	}
	if refusal != nil {
		e.Err = refusal
	}
	return e
}

// follow takes a clean, absolute path. The folder known has no links in it,
// which saves asking about it or those above.
func (s *Snapshot) follow(path, known string) Entry {
	parent, name := filepath.Split(path)
	if name == "" || Holds(path, known) {
		return Entry{Path: path, info: info{mode: fs.ModeDir}}
	}
	if len(parent) > len(filepath.VolumeName(parent))+1 {
		parent = parent[:len(parent)-1]
	}
	from := s.follow(parent, known)
	if from.Path != parent {
		path = filepath.Join(from.Path, name)
	}
	return s.step(from, path)
}

// step goes from a folder to the path of one of its entries.
func (s *Snapshot) step(from Entry, path string) Entry {
	if from.Err != nil {
		return from
	}
	found := s.lstat(path)
	if found.mode&fs.ModeSymlink == 0 {
		return Entry{Path: path, Links: from.Links, Err: found.err, info: found}
	}

	from.Links = append(slices.Clip(from.Links), path)
	target, err := s.store.readLink(path)
	from.Err = reason(err)
	if len(from.Links) > maxLinks {
		from.Err = errors.New("too many symbolic links")
	}
	if filepath.IsAbs(target) {
		volume := filepath.VolumeName(target)
		from.Path = volume + string(filepath.Separator)
		target = target[len(volume):]
	}
	// Name by name, because .. after a link leaves its target, not its folder.
	for name := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		if name != "" && name != "." {
			from = s.step(from, filepath.Join(from.Path, name))
		}
	}
	return from
}

func (c *contents) lstat(path string) info {
	return c.infos.Get(path, func() (info, bool) {
		found := c.store.lstat(path)
		found.err = reason(found.err)
		return found, true
	})
}

// reason drops the absolute path from an error of the file system.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
