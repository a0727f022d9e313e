package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// past builds folders as they were at a git revision. It takes absolute paths
// into the working tree, and names files as a build there would.
type past struct {
	*revision

	// inPlace reads the revision through an fs.FS. Charts, plugins and remote
	// bases need real folders, so what fails there is tried again in an export.
	inPlace, onDisk BuildFunc
	exported        sync.Once
	// temporary holds the export.
	temporary, export string
	exportErr         error
	// needed holds what the working tree's builds used, which git may ignore.
	// It must be complete before the first side is asked for.
	needed []string
}

func (p *past) close() {
	if p.temporary != "" {
		_ = os.RemoveAll(p.temporary) // What stays is in the system's temporary folder.
	}
}

func (p *past) side(ctx context.Context, path string) Side {
	name, _ := p.tree.Name(path)
	side := p.inPlace(ctx, name)
	if side.Err == nil {
		return p.renamed(side, "")
	}
	p.exported.Do(func() {
		if p.temporary, p.exportErr = os.MkdirTemp("", "kply-diff-"); p.exportErr == nil {
			p.export, p.exportErr = p.tree.Export(withoutLinks(p.now.absolute(p.temporary)), p.needed)
		}
	})
	if p.exportErr != nil {
		return Side{Err: fmt.Errorf("cannot write the revision to a temporary folder: %w", p.exportErr)}
	}
	return p.renamed(p.onDisk(ctx, filepath.Join(p.export, name)), p.now.name(p.export)+string(filepath.Separator))
}

// renamed gives the files of a side the names that they have in the working
// tree. At present they are named from the top, after a prefix.
func (p *past) renamed(side Side, prefix string) Side {
	rename := func(at source.Location) source.Location {
		if name, ok := strings.CutPrefix(at.File, prefix); ok && name != "" && !strings.Contains(name, "://") {
			at.File = p.now.name(filepath.Join(p.top, name))
		}
		return at
	}
	diagnostics := side.Warnings
	if failure, ok := errors.AsType[*diag.Error](side.Err); ok {
		diagnostics = failure.Diagnostics
	}
	for i, d := range diagnostics {
		diagnostics[i].Location, diagnostics[i].Message = rename(d.Location), strings.ReplaceAll(d.Message, prefix, "")
	}
	side.Rename = rename
	return side
}
