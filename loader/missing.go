package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// unreachable explains why an entry leads nowhere.
func (d *Dir) unreachable(entry settings.Text, found snapshot.Entry) error {
	switch {
	case d.IsRemote() && errors.Is(found.Err, snapshot.ErrOutsideView):
		return diag.Errorf(entry.At, "%s lies outside the repository of this remote kustomization", entry.Value)
	case !errors.Is(found.Err, fs.ErrNotExist):
		return diag.Errorf(entry.At, "cannot read %s: %w", entry.Value, found.Err)
	}
	return diag.Errorf(entry.At, "%w", missingError{entry.Value}).Suggest(func() string {
		name := filepath.Base(found.Path)
		return diag.DidYouMean(name, d.namesNear(filepath.Dir(found.Path), name))
	})
}

// namesNear returns the entries of a folder that a missing name could be meant for.
func (d *Dir) namesNear(dir, name string) []string {
	shortlist := d.loader.shortlists.Get(dir, func() (func(string) []string, bool) {
		var names []string
		entries, _ := d.files.ReadDir(d.files.Resolve(dir)) // Without them there is just no hint.
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return diag.Shortlist(names), true
	})
	return shortlist(name)
}

type missingError struct{ name string }

func (e missingError) Error() string { return fmt.Sprintf("%s does not exist", e.name) }

func (missingError) Unwrap() error { return fs.ErrNotExist }
