package review

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/scratch"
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
	export          string
	exportErr       error
	remove          func()
	// needed holds what the working tree's builds used, which git may ignore.
	// It must be complete before the first side is asked for.
	needed []string
}

func (p *past) close() {
	if p.remove != nil {
		p.remove()
	}
}

func (p *past) side(ctx context.Context, path string) Side {
	name, _ := p.tree.Name(path)
	side := p.inPlace(ctx, name)
	if side.Err == nil {
		return side
	}
	if err := p.copyToDisk(ctx); err != nil {
		return Side{Err: err}
	}
	return p.renamedFromCopy(p.onDisk(ctx, p.inCopy(path)))
}

func (p *past) copyToDisk(ctx context.Context) error {
	p.exported.Do(func() {
		var dir string
		if dir, p.remove, p.exportErr = scratch.Dir(ctx, "", "kply-diff-"); p.exportErr == nil {
			p.export, p.exportErr = p.tree.Export(withoutLinks(p.now.absolute(dir)), p.needed)
		}
	})
	if p.exportErr != nil {
		return fmt.Errorf("cannot write the revision to a temporary folder: %w", p.exportErr)
	}
	return nil
}

// inCopy returns the path on disk of the revision's file or folder. What lies outside the repository stands for itself.
func (p *past) inCopy(path string) string {
	if path = p.now.absolute(path); !isWithin(p.top, path) {
		path = withoutLinks(path)
	}
	if name, ok := p.tree.Name(path); ok {
		return filepath.Join(p.export, name)
	}
	return path
}

// renamedFromCopy gives the files of a side the names that they have in the working tree.
func (p *past) renamedFromCopy(side Side) Side {
	prefix := p.now.name(p.export) + string(filepath.Separator)
	rename := func(at source.Location) source.Location {
		if name, ok := strings.CutPrefix(at.File, prefix); ok && name != "" && !strings.Contains(name, "://") {
			at.File = p.now.name(filepath.Join(p.top, name))
		}
		return at
	}
	// The units of a cluster that failed share one error, so it is not changed in place.
	renameAll := func(diagnostics []diag.Diagnostic) (renamed []diag.Diagnostic) {
		for _, d := range diagnostics {
			d.Location, d.Message = rename(d.Location), strings.ReplaceAll(d.Message, prefix, "")
			renamed = append(renamed, d)
		}
		return renamed
	}
	if side.Warnings = renameAll(side.Warnings); side.Err != nil {
		failure := *diag.AsError(side.Err) // The copy keeps the cause.
		failure.Diagnostics = renameAll(failure.Diagnostics)
		side.Err = &failure
	}
	side.Rename = rename
	return side
}
