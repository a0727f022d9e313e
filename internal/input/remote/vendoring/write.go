package vendoring

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/scratch"
)

// writer changes a lock and its vendor folder. Its Store goes on showing them as they were.
//
// Each remote's folder is named after its content. A change therefore adds folders, then
// replaces the lock, then removes folders: wherever it stops, the lock's folders are whole.
type writer struct {
	*lock.Store
	// notes tell the user of what was set aside.
	notes []string
}

// gitControls overrule, for the vendor folder, the repository's own ignore rules and every conversion of content.
var gitControls = [...]struct{ name, text string }{
	{".gitattributes", "* -text -filter -ident !working-tree-encoding linguist-vendored\n"},
	{".gitignore", "!*\n/.new-*\n.DS_Store\n"},
}

func (w *writer) write(ctx context.Context, p *plan) error {
	staged, err := atomicfile.OpenFolder(ctx, w.Files.Name(w.Dir))
	if err != nil {
		return err
	}
	defer staged.Close()
	if err := w.stage(staged, p.next); err != nil {
		return err
	}

	added, err := w.addAll(ctx, p.contents)
	if err == nil {
		err = w.clearForeignControls()
	}
	var failed map[string]error
	if err == nil {
		failed, err = staged.Commit()
	}
	if err := cmp.Or(err, failed[lock.FileName]); err != nil {
		for _, dir := range added {
			err = errors.Join(err, os.RemoveAll(dir))
		}
		return err
	}

	errs := slices.Collect(maps.Values(failed))
	for _, name := range p.unused {
		errs = append(errs, w.clear(name, w.InFolder(name)))
	}
	return errors.Join(errs...)
}

// stage readies the lock and the files for git, as far as they change.
func (w *writer) stage(staged *atomicfile.Folder, next *lock.Lock) error {
	text, err := next.Encode()
	if err != nil {
		return err
	}
	wanted := map[string]string{lock.FileName: string(text)}
	for _, control := range gitControls {
		wanted[lock.VendorName+"/"+control.name] = control.text
	}
	for name, text := range wanted {
		if w.hasText(filepath.Join(w.Dir, name), text) {
			continue
		}
		if err := staged.Stage(name, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// hasText reports whether a file holds text, with whatever line ends a checkout gave it.
func (w *writer) hasText(path, text string) bool {
	old, err := w.Files.ReadFile(path)
	return err == nil && strings.ReplaceAll(string(old), "\r\n", "\n") == text
}

// addAll writes each content that is not in the vendor folder intact. It returns the folders that are new, even if it fails.
func (w *writer) addAll(ctx context.Context, contents map[*lock.Pin]lock.Content) (added []string, err error) {
	for pin, content := range contents {
		if w.Verify(pin) == nil {
			continue
		}
		if !w.Files.Exists(w.VendorDir(), pin.Folder) && w.InFolder(pin.Folder) == nil {
			added = append(added, w.FolderOf(pin))
		}
		if err := w.add(ctx, pin, content); err != nil {
			return added, err
		}
	}
	return added, nil
}

func (w *writer) add(ctx context.Context, pin *lock.Pin, content lock.Content) error {
	stored := make(map[string]lock.File, len(content.Files))
	for name, file := range content.Files {
		stored[pin.StoredName(name)] = file
	}
	_, err := scratch.Publish(ctx, w.VendorDir(), func(dir string) (string, error) {
		if err := fetch.WriteFiles(dir, stored); err != nil {
			return "", err
		}
		return pin.Folder, w.clear(pin.Folder, pin)
	})
	return err
}
