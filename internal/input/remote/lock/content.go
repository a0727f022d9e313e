package lock

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

// Content is the files of one remote, by slash-separated path.
type Content struct {
	Files map[string]File
	// Links holds only symbolic links that stay inside.
	Links map[string]string
}

// File is a plain file of a remote.
type File struct {
	Data       []byte
	Executable bool
}

// Sum returns the SHA-256 of some bytes, as a lock spells it.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Sums returns the Sum of each file.
func (c Content) Sums() map[string]string {
	sums := make(map[string]string, len(c.Files))
	for name, f := range c.Files {
		sums[name] = Sum(f.Data)
	}
	return sums
}

// Fingerprint is one Sum for all of c.
func (c Content) Fingerprint() string { return fingerprint(c.Sums(), c.Links) }

func fingerprint(sums, links map[string]string) string {
	return Sum(fmt.Appendf(nil, "%q %q", sums, links)) // fmt sorts keys.
}

// Collect reads the files and links of a view that are, or lie under, one of the
// wanted paths. A link in a wanted folder brings its target, and the links on the way there.
func Collect(view *snapshot.Snapshot, wanted ...string) (Content, error) {
	c := Content{Files: map[string]File{}, Links: map[string]string{}}
	files, targets, err := list(view)
	if err != nil {
		return c, err
	}
	kept := pathSet{}
	for _, name := range wanted {
		kept[name] = true
	}
	onTheWay := kept.addTargets(targets)

	for name, target := range targets {
		if !kept.covers(name) && !onTheWay[target] {
			continue
		}
		written, err := view.ReadLink(view.Path(name))
		if err != nil {
			return c, fmt.Errorf("cannot read %s: %w", name, err)
		}
		c.Links[name] = filepath.ToSlash(written)
	}
	payer := budget.New(budget.Limit)
	for _, name := range files {
		if !kept.covers(name) {
			continue
		}
		found := view.Resolve(view.Path(name))
		data, err := view.Read(found, payer, source.Pos{})
		if err != nil {
			return c, fmt.Errorf("cannot read %s: %w", name, err)
		}
		c.Files[name] = File{Data: data, Executable: found.Mode()&0o100 != 0}
	}
	return c, nil
}

// list returns the names of the plain files of a view, and where each of its links ends.
func list(view *snapshot.Snapshot) (files []string, targets map[string]string, err error) {
	targets = map[string]string{}
	err = fs.WalkDir(view.FS(view.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Type() == fs.ModeSymlink:
			targets[name], _ = view.FromRoot(view.Resolve(view.Path(name)).Path)
		case entry.Type().IsRegular():
			files = append(files, name)
		}
		return err
	})
	return files, targets, err
}

// pathSet holds slash-separated paths.
type pathSet map[string]bool

// covers reports whether s has a name, or a folder above it.
func (s pathSet) covers(name string) bool {
	for !s[name] && name != "." {
		name = path.Dir(name)
	}
	return s[name]
}

// addTargets adds the targets of the links in the folders of s, until there
// are no more. It returns those targets, and the folders above them.
func (s pathSet) addTargets(targets map[string]string) (onTheWay pathSet) {
	onTheWay = pathSet{}
	followed := map[string]bool{}
	for grown := true; grown; {
		grown = false
		for link, target := range targets {
			if followed[link] || !s.covers(path.Dir(link)) {
				continue
			}
			followed[link] = true
			s[target] = true
			grown = true
			for dir := target; !onTheWay[dir]; dir = path.Dir(dir) {
				onTheWay[dir] = true
			}
		}
	}
	return onTheWay
}
