package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/atomicfile"
)

// A store is a lock and the vendor folder beside it.
//
// The vendor folder holds plain files only, under names that mean nothing to
// git, so that it comes out of any checkout as it went in. Each remote's folder
// is named after its content. A change therefore adds folders, then replaces the
// lock, then removes folders: wherever it stops, the lock's folders are whole.
type store struct {
	// dir is the absolute folder of the lock, without symbolic links.
	dir  string
	lock *lock
}

// gitControls overrule, for the vendor folder, the repository's own ignore rules
// and every conversion of content.
var gitControls = [...]struct{ name, text string }{
	{".gitattributes", "* -text -filter -ident !working-tree-encoding linguist-vendored\n"},
	{".gitignore", "!*\n/.new-*\n.DS_Store\n"},
}

// findLock returns the nearest folder at or above dir that has a lock, or "".
func findLock(dir string) string { return findUpward(dir, LockName) }

func findUpward(dir, name string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// openStore reads the lock in dir. Without one, the store is empty.
func openStore(dir string) (*store, error) {
	s := &store{dir: dir, lock: &lock{Version: lockVersion}}
	if info, err := os.Lstat(s.vendorDir()); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s must be a folder, not a file or a link", display(s.vendorDir()))
	}
	data, err := os.ReadFile(s.lockFile())
	if isMissing(err) {
		return s, nil
	}
	if err == nil {
		s.lock, err = parseLock(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", display(s.lockFile()), err)
	}
	return s, nil
}

func (s *store) lockFile() string { return filepath.Join(s.dir, LockName) }

func (s *store) vendorDir() string { return filepath.Join(s.dir, VendorName) }

func (s *store) folder(p *pin) string { return filepath.Join(s.vendorDir(), p.Folder) }

// storedName disarms the names that git would obey or refuse, such as .gitignore.
func storedName(name string) string {
	const suffix = ".kply"
	parts := strings.Split(name, "/")
	for i, part := range parts {
		switch lower := strings.ToLower(part); lower {
		case ".git", ".gitignore", ".gitattributes", ".gitmodules", ".ds_store":
			parts[i] += suffix
		default:
			if strings.HasSuffix(lower, suffix) {
				parts[i] += suffix
			}
		}
	}
	return strings.Join(parts, "/")
}

// usableInPlace reports whether the folder of p is laid out as the remote was.
func (p *pin) usableInPlace() bool {
	for name := range p.Files {
		if storedName(name) != name {
			return false
		}
	}
	return len(p.Links) == 0
}

// alteredError tells of a vendored file that is not as the lock lists it.
type alteredError struct{ file, how string }

func (e alteredError) Error() string {
	return fmt.Sprintf("vendored content does not match %s: %s %s", LockName, display(e.file), e.how)
}

// read returns the content of p, if its folder holds exactly what the lock lists.
func (s *store) read(p *pin) (content, error) {
	dir := s.folder(p)
	altered := func(name, how string) error {
		return alteredError{filepath.Join(dir, name), how}
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return content{}, altered(".", "is missing")
	}
	expected := make(map[string]string, len(p.Files))
	for name := range p.Files {
		expected[storedName(name)] = name
	}
	c := content{files: map[string]file{}, links: p.Links}
	fsys := os.DirFS(dir)
	err := fs.WalkDir(fsys, ".", func(stored string, entry fs.DirEntry, err error) error {
		name, listed := expected[stored]
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Name() == ".DS_Store": // Looking at a folder on macOS adds one.
			return nil
		case !listed:
			return altered(stored, "was added")
		case !entry.Type().IsRegular():
			return altered(stored, "is not a plain file")
		}
		delete(expected, stored)
		if c.files[name], err = readFile(fsys, stored); err == nil && digest(c.files[name].data) != p.Files[name] {
			return altered(stored, "was changed")
		}
		return err
	})
	if err == nil && len(expected) > 0 {
		err = altered(slices.Min(slices.Collect(maps.Keys(expected))), "is missing")
	}
	return c, err
}

// add puts the content of p into the vendor folder, unless it is there intact.
func (s *store) add(ctx context.Context, p *pin, c content) error {
	if _, err := s.read(p); err == nil {
		return nil
	}
	stored := newContent()
	for name, f := range c.files {
		stored.files[storedName(name)] = f
	}
	if err := os.MkdirAll(s.vendorDir(), 0o777); err != nil {
		return err
	}
	_, err := publish(ctx, s.vendorDir(), func(dir string) (string, error) {
		if err := stored.write(dir); err != nil {
			return "", err
		}
		return p.Folder, os.RemoveAll(s.folder(p))
	})
	return err
}

// commit makes next the lock, once all of its content has been added.
func (s *store) commit(next *lock) error {
	text, err := next.encode()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.vendorDir(), 0o777); err != nil {
		return err
	}
	for _, control := range gitControls {
		if err := replace(filepath.Join(s.vendorDir(), control.name), []byte(control.text)); err != nil {
			return err
		}
	}
	if err := replace(s.lockFile(), text); err != nil {
		return err
	}
	s.lock = next
	strays, err := s.strays()
	for _, stray := range strays {
		err = errors.Join(err, os.RemoveAll(stray))
	}
	return err
}

// replace writes a file only if it differs, and never through a link.
func replace(name string, data []byte) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	if old, err := os.ReadFile(name); err == nil && strings.ReplaceAll(string(old), "\r\n", "\n") == string(data) {
		return nil
	}
	return atomicfile.Write(name, data, nil)
}

// strays lists what the vendor folder holds besides the lock's content.
func (s *store) strays() ([]string, error) {
	known := map[string]bool{".DS_Store": true}
	for _, control := range gitControls {
		known[control.name] = true
	}
	for _, p := range s.lock.Remotes {
		known[p.Folder] = true
	}
	entries, err := os.ReadDir(s.vendorDir())
	if isMissing(err) {
		return nil, nil
	}
	var strays []string
	for _, entry := range entries {
		if !known[entry.Name()] {
			strays = append(strays, filepath.Join(s.vendorDir(), entry.Name()))
		}
	}
	return strays, err
}

// folderName is short, says what it holds, and changes with the content.
func (p *pin) folderName() string {
	label := strings.TrimSuffix(path.Base(p.Git), ".git") + "-" + p.Ref
	switch {
	case p.File != "":
		label = path.Base(p.File)
	case p.Chart != "":
		label = p.Chart + "-" + p.ChartVersion
	}
	label = plainName(label)
	return label[:min(len(label), 40)] + "-" + digest([]byte(p.key() + fingerprint(p.Files, p.Links)))[:12]
}

// plainName reduces text to a name that every file system takes.
func plainName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '_'
	})
	if name := strings.Trim(strings.Join(words, "-"), ".-"); name != "" && filepath.IsLocal(name) {
		return name
	}
	return "remote"
}

// display returns an absolute path as messages show it.
func display(name string) string {
	if here, err := realPath("."); err == nil {
		if rel, err := filepath.Rel(here, name); err == nil {
			return rel
		}
	}
	return name
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
