package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// maxLinks is how many symbolic links one path may pass through.
const maxLinks = 40

// target is what a path leads to.
type target struct {
	// path has no symbolic links in it, unless it is the path of one.
	path string
	mode fs.FileMode
	size int64
	err  error
	// links lists the symbolic links that were followed on the way.
	links []string
}

// resolve follows a clean, absolute path. The folder known has no links in it,
// which saves asking about it or those above.
func (l *Loader) resolve(path, known string) target {
	parent, name := filepath.Split(path)
	if _, ok := within(path, known); ok || name == "" {
		return target{path: path, mode: fs.ModeDir}
	}
	if len(parent) > len(filepath.VolumeName(parent))+1 {
		parent = parent[:len(parent)-1]
	}
	from := l.resolve(parent, known)
	if from.path != parent {
		path = filepath.Join(from.path, name)
	}
	return l.step(from, path)
}

// step goes from a folder to the path of one of its entries.
func (l *Loader) step(from target, path string) target {
	if from.err != nil {
		return from
	}
	to := l.paths.Get(path, func() (target, bool) {
		info, err := l.system.lstat(path)
		if err != nil {
			return target{path: path, err: err}, true
		}
		return target{path: path, mode: info.Mode(), size: info.Size()}, true
	})
	to.links = from.links
	if to.mode&fs.ModeSymlink == 0 {
		return to
	}
	from.links = append(from.links[:len(from.links):len(from.links)], path)
	link, err := l.system.readLink(path)
	if err == nil && len(from.links) > maxLinks {
		err = errors.New("too many symbolic links")
	}
	if from.err = err; filepath.IsAbs(link) {
		from.path, link = filepath.VolumeName(link)+string(filepath.Separator), link[len(filepath.VolumeName(link)):]
	}
	// Name by name, because .. after a link leaves its target, not its folder.
	for name := range strings.SplitSeq(filepath.ToSlash(link), "/") {
		if name != "" && name != "." {
			from = l.step(from, filepath.Join(from.path, name))
		}
	}
	return from
}

// unreachable explains why an entry leads nowhere.
func (l *Loader) unreachable(entry settings.Text, t target) error {
	if !errors.Is(t.err, fs.ErrNotExist) {
		return diag.Errorf(entry.At, "cannot read %s: %w", entry.Value, reason(t.err))
	}
	return diag.Errorf(entry.At, "%w", missingError{entry.Value}).Suggest(func() string {
		name := filepath.Base(t.path)
		return diag.DidYouMean(name, l.namesNear(filepath.Dir(t.path), name))
	})
}

// namesNear returns the entries of a folder that a missing name could be meant for.
func (l *Loader) namesNear(dir, name string) []string {
	return l.shortlists.Get(dir, func() (func(string) []string, bool) {
		var names []string
		entries, _ := l.system.readDir(dir) // Without them there is just no hint.
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return diag.Shortlist(names), true
	})(name)
}

type missingError struct{ name string }

func (e missingError) Error() string { return fmt.Sprintf("%s does not exist", e.name) }

func (missingError) Unwrap() error { return fs.ErrNotExist }

// reason drops the absolute path from an error of the file system.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
