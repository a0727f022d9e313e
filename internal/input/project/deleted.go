package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/support/diskpath"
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
	text, err := gittree.ReadFile(ctx, filepath.Join(dir, FileName), revision)
	if err != nil {
		return
	}
	old := reader{absolute: dir, Project: Project{Dir: p.Dir}}
	_ = old.parse(new(source.Set), []byte(text)) // It finds fault with all that is gone, and reads on.
	for _, entry := range old.Entries {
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
