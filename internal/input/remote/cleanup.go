package remote

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The vendor folder may hold a user's work: files of their own, or changes to a
// remote's. So a folder is deleted only if the lock shows that it is as kply wrote
// it. One that must make way and is not is set aside, and anything else stays.

// asideName is the folder, in the vendor folder, for what was set aside.
const asideName = ".set-aside"

// strays lists what the vendor folder holds besides the content of a lock: the
// entries that are named as kply names them, and the others.
func (s *store) strays(l *lock) (ours, foreign []string, err error) {
	known := map[string]bool{".DS_Store": true, asideName: true}
	for _, control := range gitControls {
		known[control.name] = true
	}
	for _, p := range l.Remotes {
		known[p.Folder] = true
	}
	entries, err := os.ReadDir(s.vendorDir())
	if isMissing(err) {
		return nil, nil, nil
	}
	// Folders of no lock are left by a merge, or by a run that was killed.
	named := regexp.MustCompile(`^[a-z0-9._-]+-[0-9a-f]{12}$|^` + regexp.QuoteMeta(stagingPrefix) + `\d+$`)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case known[name]:
		case s.pinIn(name) != nil || entry.IsDir() && named.MatchString(name):
			ours = append(ours, name)
		default:
			foreign = append(foreign, name)
		}
	}
	return ours, foreign, err
}

// pinIn returns the pin whose content has a name in the vendor folder, or nil.
func (s *store) pinIn(folder string) *pin {
	if i := slices.IndexFunc(s.lock.Remotes, func(p *pin) bool { return p.Folder == folder }); i >= 0 {
		return s.lock.Remotes[i]
	}
	return nil
}

// clear takes an entry out of the vendor folder. p, which may be nil, tells what kply wrote there.
func (s *store) clear(name string, p *pin) error {
	path := filepath.Join(s.vendorDir(), name)
	if _, err := os.Lstat(path); isMissing(err) {
		return nil
	}
	if strings.HasPrefix(name, stagingPrefix) || p != nil && s.holdsOnly(p) {
		return os.RemoveAll(path)
	}
	aside, err := s.setAside(name)
	if err == nil {
		s.notes = append(s.notes, fmt.Sprintf("moved %s to %s, since it is not as %s lists it; delete it if it holds no work of yours",
			display(path), display(aside), LockName))
	}
	return err
}

// clearForeignControls sets aside the files for git that are about to be replaced, and that kply did not write.
func (s *store) clearForeignControls() error {
	for _, control := range gitControls {
		path := filepath.Join(s.vendorDir(), control.name)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || hasText(path, control.text) {
			continue
		}
		aside, err := s.setAside(control.name)
		if err != nil {
			return err
		}
		s.notes = append(s.notes, fmt.Sprintf("moved %s to %s, since a clone needs kply's own rules there", display(path), display(aside)))
	}
	return nil
}

// holdsOnly reports whether all that is in the folder of p is as p lists it. Files may be missing.
func (s *store) holdsOnly(p *pin) bool {
	err := s.verify(p)
	altered, _ := errors.AsType[alteredError](err)
	return err == nil || altered.how == howMissing
}

// setAside moves an entry to where neither git nor a build sees it, and returns where.
func (s *store) setAside(name string) (string, error) {
	root, err := os.OpenRoot(s.vendorDir())
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(asideName, 0o777), root.WriteFile(asideName+"/.gitignore", []byte("*\n"), 0o666)); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		aside := filepath.Join(asideName, fmt.Sprintf("%s.%d", name, n))
		if _, err := root.Lstat(aside); err != nil {
			return filepath.Join(s.vendorDir(), aside), root.Rename(name, aside)
		}
	}
}
