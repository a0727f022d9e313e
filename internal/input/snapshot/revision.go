package snapshot

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/snapshot/gittree"
)

// Revision is the working tree as it was at a git revision.
type Revision struct {
	// Files has what git ignores as that is on disk, and so too all that lies outside the repository.
	Files *Snapshot
	*gittree.Difference
}

// At returns the repository at top as it was at a revision. One that ends in "..."
// stands for its merge base with HEAD. ctx must last as long as the Revision is read.
func (s *Snapshot) At(ctx context.Context, top, revision string) (*Revision, error) {
	difference, err := s.Repository(top).Compare(ctx, revision)
	if err != nil {
		return nil, err
	}

	old := newLayer(disk{})
	for path, blob := range difference.Blobs() {
		old.put(path, layerFile{
			info: info{mode: blob.Mode, id: blob.ID},
			read: func() ([]byte, error) {
				text, err := difference.Read(ctx, blob)
				return []byte(text), err
			},
		})
	}
	for _, path := range difference.Added() {
		// git has no empty folders, so one that holds only new files is new too.
		for filepath.Dir(path) != top && !difference.HadFolder(filepath.Dir(path)) {
			path = filepath.Dir(path)
		}
		old.removed[path] = true
	}
	old.isTracked = difference.HadFolder
	changed := difference.Changed()
	if edited, isEdited := s.store.(unsavedLayer); isEdited {
		changed = slices.AppendSeq(slices.Clone(changed), maps.Keys(edited.texts))
	}
	return &Revision{Files: s.derive(old, changed), Difference: difference}, nil
}

// Repository is a git repository on this machine.
type Repository = gittree.Repository

// Repository returns the one at the top of a working tree.
func (s *Snapshot) Repository(top string) *Repository {
	return s.repositories.Get(top, func() (*Repository, bool) {
		repository := gittree.Open(top, s.fetch)
		s.onClose(repository.Close)
		return repository, true
	})
}
