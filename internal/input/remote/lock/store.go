package lock

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// FinderFile is what macOS adds to a folder that is looked at. It counts for nothing in the vendor folder.
const FinderFile = ".DS_Store"

// Store is a lock and the vendor folder beside it.
//
// The vendor folder holds plain files only, under names that mean nothing to
// git, so that it comes out of any checkout as it went in.
type Store struct {
	*Lock
	Files *snapshot.Snapshot
	// Dir is the absolute folder of the lock, without symbolic links.
	Dir string
}

// Open reads the lock in dir. Without one, the Store is empty.
func Open(files *snapshot.Snapshot, dir string) (*Store, error) {
	s := &Store{Lock: new(Lock), Files: files, Dir: dir}
	if isNoFolder(files.ResolveFrom(dir, VendorName)) {
		return nil, fmt.Errorf("%s must be a folder, not a file or a link", files.Name(s.VendorDir()))
	}
	if err := s.read(); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", files.Name(s.File()), err)
	}
	return s, nil
}

// isNoFolder reports whether something is there, and is a file or a link.
func isNoFolder(found snapshot.Entry) bool {
	return found.Links != nil || found.Err == nil && !found.IsDir()
}

func (s *Store) read() error {
	payer := budget.New(budget.Aside)
	data, err := s.Files.Read(s.Files.ResolveFrom(s.Dir, FileName), payer, source.Pos{})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !payer.Spend(source.Pos{}, 2*yamlread.LibraryCost(string(data))): // It is parsed twice.
		return payer.Err()
	}
	s.Lock, err = Parse(data)
	return err
}

// File returns the path of the lock.
func (s *Store) File() string { return filepath.Join(s.Dir, FileName) }

// VendorDir returns the path of the vendor folder.
func (s *Store) VendorDir() string { return filepath.Join(s.Dir, VendorName) }

// FolderOf returns the path of the content of p.
func (s *Store) FolderOf(p *Pin) string { return filepath.Join(s.VendorDir(), p.Folder) }

// View verifies the folder of p, and returns a view of it that is laid out as the remote was.
func (s *Store) View(p *Pin) (*snapshot.Snapshot, error) {
	if err := s.Verify(p); err != nil {
		return nil, err
	}
	stored := s.Files.View(s.FolderOf(p), "")
	if p.isStoredAsItWas() {
		return stored, nil
	}

	var errs []error
	original := s.Files.Assemble(s.FolderOf(p), "")
	for name := range p.Files {
		errs = append(errs, original.Alias(name, stored, stored.Resolve(stored.Path(p.StoredName(name)))))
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

func (p *Pin) isStoredAsItWas() bool {
	for name := range p.Files {
		if p.StoredName(name) != name {
			return false
		}
	}
	return len(p.Links) == 0 && len(p.Files) > 0
}

// AlteredError tells of a vendored file that is not as the lock lists it.
type AlteredError struct{ file, how string }

const howMissing = "is missing"

func (e AlteredError) Error() string {
	return fmt.Sprintf("vendored content does not match %s: %s %s", FileName, e.file, e.how)
}

// OnlyMissing reports whether all that is there is as the lock lists it.
func (e AlteredError) OnlyMissing() bool { return e.how == howMissing }

// Verify fails unless the folder of p holds exactly what the lock lists.
func (s *Store) Verify(p *Pin) error {
	dir := s.FolderOf(p)
	altered := func(name, how string) error {
		return AlteredError{s.Files.Name(filepath.Join(dir, name)), how}
	}
	switch folder := s.Files.ResolveFrom(s.VendorDir(), p.Folder); {
	case isNoFolder(folder):
		return altered(".", "is not a folder")
	case folder.Err != nil && len(p.Files) == 0:
		return nil // git keeps no empty folder.
	case folder.Err != nil:
		return altered(".", howMissing)
	}

	unseen := make(map[string]string, len(p.Files))
	for name, sum := range p.Files {
		unseen[p.StoredName(name)] = sum
	}
	files := s.Files.FS(dir)
	err := fs.WalkDir(files, ".", func(stored string, entry fs.DirEntry, err error) error {
		sum, isListed := unseen[stored]
		switch {
		case err != nil || entry.IsDir() || entry.Name() == FinderFile:
			return err
		case !isListed:
			return altered(stored, "was added")
		case !entry.Type().IsRegular():
			return altered(stored, "is not a plain file")
		}
		delete(unseen, stored)
		data, err := files.ReadFile(stored)
		if err == nil && Sum(data) != sum {
			return altered(stored, "was changed")
		}
		return err
	})
	if err == nil && len(unseen) > 0 {
		return altered(slices.Min(slices.Collect(maps.Keys(unseen))), howMissing)
	}
	return err
}
