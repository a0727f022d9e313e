package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// A store is a lock and the vendor folder beside it.
//
// The vendor folder holds plain files only, under names that mean nothing to
// git, so that it comes out of any checkout as it went in. Each remote's folder
// is named after its content. A change therefore adds folders, then replaces the
// lock, then removes folders: wherever it stops, the lock's folders are whole.
type store struct {
	files *snapshot.Snapshot
	// dir is the absolute folder of the lock, without symbolic links.
	dir  string
	lock *lock
	// notes tell the user of what was set aside.
	notes []string
}

// gitControls overrule, for the vendor folder, the repository's own ignore rules
// and every conversion of content.
var gitControls = [...]struct{ name, text string }{
	{".gitattributes", "* -text -filter -ident !working-tree-encoding linguist-vendored\n"},
	{".gitignore", "!*\n/.new-*\n.DS_Store\n"},
}

// openStore reads the lock in dir. Without one, the store is empty.
func openStore(files *snapshot.Snapshot, dir string) (*store, error) {
	s := &store{files: files, dir: dir, lock: new(lock)}
	if vendor := files.ResolveFrom(dir, VendorName); vendor.Links != nil || vendor.Err == nil && !vendor.IsDir() {
		return nil, fmt.Errorf("%s must be a folder, not a file or a link", files.Name(s.vendorDir()))
	}
	payer := budget.New(budget.Aside)
	data, err := files.Read(files.ResolveFrom(dir, LockName), payer, source.Pos{})
	if isMissing(err) {
		return s, nil
	}
	if err == nil && !payer.Spend(source.Pos{}, 2*yamlread.LibraryCost(string(data))) { // It is parsed twice.
		err = payer.Err()
	}
	if err == nil {
		s.lock, err = parseLock(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", files.Name(s.lockFile()), err)
	}
	return s, nil
}

func (s *store) lockFile() string { return filepath.Join(s.dir, LockName) }

func (s *store) vendorDir() string { return filepath.Join(s.dir, VendorName) }

func (s *store) folder(p *pin) string { return filepath.Join(s.vendorDir(), p.Folder) }

// storedName disarms the names that git would obey or refuse, such as .gitignore.
// Flux would obey a source's file of ignore rules, for the user's own repository.
func (p *pin) storedName(name string) string {
	const suffix = ".kply"
	parts := strings.Split(name, "/")
	for i, part := range parts {
		switch lower := strings.ToLower(part); lower {
		case ".git", ".gitignore", ".gitattributes", ".gitmodules", ".ds_store":
			parts[i] += suffix
		default:
			if strings.HasSuffix(lower, suffix) || p.Source && part == SourceIgnore {
				parts[i] += suffix
			}
		}
	}
	return strings.Join(parts, "/")
}

// usableInPlace reports whether the folder of p is laid out as the remote was.
func (p *pin) usableInPlace() bool {
	for name := range p.Files {
		if p.storedName(name) != name {
			return false
		}
	}
	return len(p.Links) == 0 && len(p.Files) > 0
}

// alteredError tells of a vendored file that is not as the lock lists it.
type alteredError struct{ file, how string }

const howMissing = "is missing"

func (e alteredError) Error() string {
	return fmt.Sprintf("vendored content does not match %s: %s %s", LockName, display(e.file), e.how)
}

// open verifies the folder of p, and returns a view of it that is laid out as the remote was.
func (s *store) open(p *pin) (*snapshot.Snapshot, error) {
	if err := s.verify(p); err != nil {
		return nil, err
	}
	stored := s.files.View(s.folder(p), "")
	if p.usableInPlace() {
		return stored, nil
	}

	var errs []error
	original := s.files.Assemble(s.folder(p), "")
	for name := range p.Files {
		errs = append(errs, original.Alias(name, stored, stored.Resolve(stored.Path(p.storedName(name)))))
	}
	for name, target := range p.Links {
		errs = append(errs, original.Link(name, target))
	}
	view := original.View()
	for name := range p.Links {
		if view.Resolve(view.Path(name)).Err != nil {
			errs = append(errs, fmt.Errorf("link %q leads to nothing inside its folder", name))
		}
	}
	return view, errors.Join(errs...)
}

// verify fails unless the folder of p holds exactly what the lock lists.
func (s *store) verify(p *pin) error {
	dir := s.folder(p)
	altered := func(name, how string) error {
		return alteredError{filepath.Join(dir, name), how}
	}
	switch folder := s.files.ResolveFrom(s.vendorDir(), p.Folder); {
	case folder.Links != nil || folder.Err == nil && !folder.IsDir():
		return altered(".", "is not a folder")
	case folder.Err != nil && len(p.Files) == 0:
		return nil // git keeps no empty folder.
	case folder.Err != nil:
		return altered(".", howMissing)
	}
	expected := make(map[string]string, len(p.Files))
	for name := range p.Files {
		expected[p.storedName(name)] = name
	}
	fsys := s.files.FS(dir)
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
		data, err := fsys.ReadFile(stored)
		if err == nil && digest(data) != p.Files[name] {
			return altered(stored, "was changed")
		}
		return err
	})
	if err == nil && len(expected) > 0 {
		err = altered(slices.Min(slices.Collect(maps.Keys(expected))), howMissing)
	}
	return err
}

// add puts the content of p into the vendor folder, unless it is there intact.
func (s *store) add(ctx context.Context, p *pin, c content) error {
	if err := s.verify(p); err == nil {
		return nil
	}
	stored := newContent()
	for name, f := range c.files {
		stored.files[p.storedName(name)] = f
	}
	_, err := publish(ctx, s.vendorDir(), func(dir string) (string, error) {
		if err := stored.write(dir); err != nil {
			return "", err
		}
		return p.Folder, s.clear(p.Folder, p)
	})
	return err
}

// commit adds the contents, makes next the lock, and clears the unused entries of the vendor folder.
func (s *store) commit(ctx context.Context, next *lock, contents map[*pin]content, unused []string) error {
	files, err := atomicfile.OpenFolder(ctx, display(s.dir))
	if err != nil {
		return err
	}
	defer files.Close()
	if err := s.stage(files, next); err != nil {
		return err
	}
	var added []*pin
	for p, c := range contents {
		if !exists(s.folder(p)) && s.pinIn(p.Folder) == nil {
			added = append(added, p)
		}
		if err == nil {
			err = s.add(ctx, p, c)
		}
	}
	if err == nil {
		err = s.clearForeignControls()
	}
	var failed map[string]error
	if err == nil {
		failed, err = files.Commit()
	}
	if err = cmp.Or(err, failed[LockName]); err != nil {
		for _, p := range added {
			err = errors.Join(err, s.clear(p.Folder, p))
		}
		return err
	}
	errs := slices.Collect(maps.Values(failed))
	for _, name := range unused {
		errs = append(errs, s.clear(name, s.pinIn(name)))
	}
	s.lock = next
	return errors.Join(errs...)
}

// stage readies the lock and the files for git, as far as they change.
func (s *store) stage(files *atomicfile.Folder, next *lock) error {
	text, err := next.encode()
	if err != nil {
		return err
	}
	wanted := map[string]string{LockName: string(text)}
	for _, control := range gitControls {
		wanted[VendorName+"/"+control.name] = control.text
	}
	for name, text := range wanted {
		if hasText(files.Path(name), text) {
			continue
		}
		if err := files.Stage(name, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// hasText reports whether a file holds text, with whatever line ends a checkout gave it.
func hasText(path, text string) bool {
	old, err := budget.New(budget.Aside).ReadFile(path)
	return err == nil && strings.ReplaceAll(string(old), "\r\n", "\n") == text
}

// folderName is short, says what it holds, and changes with the content.
func (p *pin) folderName() string {
	label := strings.TrimSuffix(path.Base(p.Git), ".git") + "-" + cmp.Or(p.Tag, p.Ref)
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
	if here, err := diskpath.Real("."); err == nil {
		if rel, err := filepath.Rel(here, name); err == nil {
			return rel
		}
	}
	return name
}
