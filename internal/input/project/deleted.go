package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/source"
)

// AddDeletedEntries adds the entries that the file had at a git revision, and whose
// paths are gone. A change that deletes a cluster takes it out of the file too, and
// must not pass for no change. A faulty revision is for the comparison to report.
func (p *Project) AddDeletedEntries(ctx context.Context, revision string) {
	dir, err := diskpath.Real(p.Dir)
	if p.Dir == "" || err != nil {
		return
	}
	for _, entry := range p.at(ctx, dir, revision).Entries {
		if _, err := os.Lstat(entry.Path); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if i := slices.IndexFunc(p.Entries, func(e Entry) bool { return e.Name == entry.Name }); i >= 0 {
			p.Entries[i].FormerPath = entry.Path
		} else {
			p.Entries = append(p.Entries, entry)
		}
	}
}

// DeletedRoots returns the kustomizations that are gone since a git revision, and that the roots of then
// or now cover. Roots holds only what is there, so it misses a folder that was deleted as a whole.
func (p *Project) DeletedRoots(ctx context.Context, revision string) ([]string, error) {
	if p.Dir == "" || slices.Contains(p.Roots, p.Dir) {
		return nil, nil
	}
	dir, err := diskpath.Real(p.Dir)
	if err != nil {
		return nil, err
	}
	files, err := gittree.Files(ctx, dir, revision)
	covered := glob.NewSet(slices.Concat(p.RootPatterns, p.at(ctx, dir, revision).RootPatterns)...)
	top, _ := gittree.Top(dir)
	return slices.DeleteFunc(discover.Among(files, []string{top}), func(dir string) bool {
		return !covered.Covers(dir) || discover.HasKustomization(dir)
	}), err
}

// at returns what the file in an absolute folder said at a revision, if it was there.
func (p *Project) at(ctx context.Context, dir, revision string) Project {
	old := reader{absolute: dir, Project: Project{Dir: p.Dir}}
	if text, err := gittree.ReadFile(ctx, filepath.Join(dir, FileName), revision); err == nil {
		_ = old.parse(new(source.Set), []byte(text)) // It finds fault with all that is gone, and reads on.
	}
	return old.Project
}
