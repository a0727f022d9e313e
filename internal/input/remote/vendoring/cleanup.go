package vendoring

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/scratch"
)

// The vendor folder may hold a user's work: files of their own, or changes to a
// remote's. So a folder is deleted only if the lock shows that it is as kply wrote
// it. One that must make way and is not is set aside, and anything else stays.

// asideName is the folder, in the vendor folder, for what was set aside.
const asideName = ".set-aside"

// strays lists what the vendor folder holds besides the content of the next
// lock: the entries that are named as kply names them, and the others.
func strays(s *lock.Store, next *lock.Lock) (ours, foreign []string, err error) {
	entries, err := s.Files.ReadDir(s.Files.ResolveFrom(s.Dir, lock.VendorName))
	if snapshot.IsMissing(err) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", s.Files.Name(s.VendorDir()), err)
	}
	known := map[string]bool{lock.FinderFile: true, asideName: true}
	for _, control := range gitControls {
		known[control.name] = true
	}
	// Folders of no lock are left by a merge, or by a run that was killed.
	ownName := regexp.MustCompile(`^[a-z0-9._-]+-[0-9a-f]{12}$|^` + regexp.QuoteMeta(scratch.StagingPrefix) + `\d+$`)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case known[name] || next.InFolder(name) != nil:
		case s.InFolder(name) != nil || entry.IsDir() && ownName.MatchString(name):
			ours = append(ours, name)
		default:
			foreign = append(foreign, name)
		}
	}
	return ours, foreign, nil
}

// clear takes an entry out of the vendor folder. pin, which may be nil, tells what kply wrote there.
func (w *writer) clear(name string, pin *lock.Pin) error {
	if !w.Files.Exists(w.VendorDir(), name) {
		return nil
	}
	if strings.HasPrefix(name, scratch.StagingPrefix) || pin != nil && w.holdsOnly(pin) {
		return os.RemoveAll(filepath.Join(w.VendorDir(), name))
	}
	return w.setAside(name, "it is not as "+lock.FileName+" lists it; delete it if it holds no work of yours")
}

// holdsOnly reports whether all that is in the folder of a pin is as that lists it. Files may be missing.
func (w *writer) holdsOnly(pin *lock.Pin) bool {
	// The user may have saved a file there while the remotes were fetched.
	now := lock.Store{Lock: w.Lock, Files: w.Files.Edited(nil), Dir: w.Dir}
	err := now.Verify(pin)
	altered, isAltered := errors.AsType[lock.AlteredError](err)
	return err == nil || isAltered && altered.OnlyMissing()
}

// clearForeignControls sets aside the files for git that are about to be replaced, and that kply did not write.
func (w *writer) clearForeignControls() error {
	for _, control := range gitControls {
		found := w.Files.ResolveFrom(w.VendorDir(), control.name)
		if !found.IsFile() || found.Links != nil || w.hasText(found.Path, control.text) {
			continue
		}
		if err := w.setAside(control.name, "a clone needs kply's own rules there"); err != nil {
			return err
		}
	}
	return nil
}

// setAside moves an entry to where neither git nor a build sees it, and tells the user.
func (w *writer) setAside(name, reason string) error {
	root, err := os.OpenRoot(w.VendorDir())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(asideName, 0o777), root.WriteFile(asideName+"/.gitignore", []byte("*\n"), 0o666)); err != nil {
		return err
	}
	aside := freeName(root, filepath.Join(asideName, name))
	if err := root.Rename(name, aside); err != nil {
		return err
	}
	shown := func(name string) string { return w.Files.Name(filepath.Join(w.VendorDir(), name)) }
	w.notes = append(w.notes, fmt.Sprintf("moved %s to %s, since %s", shown(name), shown(aside), reason))
	return nil
}

// freeName appends to a name the first number with which nothing has it.
func freeName(root *os.Root, name string) string {
	for n := 1; ; n++ {
		numbered := fmt.Sprintf("%s.%d", name, n)
		if _, err := root.Lstat(numbered); err != nil {
			return numbered
		}
	}
}
