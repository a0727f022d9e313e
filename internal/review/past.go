package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/review/gittree"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/loader"
)

// past builds folders as they were at a git revision. It takes absolute paths
// into the working tree, and names files as a build there would.
type past struct {
	now  Workspace
	top  string
	tree *gittree.Tree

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

func openPast(ctx context.Context, now Workspace, path string, against Against) (*past, error) {
	top, tree, err := openRevision(ctx, path, against.Revision)
	if err != nil {
		return nil, err
	}
	return &past{now: now, top: top, tree: tree, inPlace: against.Past(tree), onDisk: against.Past(nil)}, nil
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

func (p *past) contentOf(ctx context.Context, path string) content {
	name, _ := p.tree.Name(path)
	return contentOf(ctx, p.tree, name)
}

// deleted returns the kustomizations under root that a search finds no longer.
func (p *past) deleted(ctx context.Context, root string) []string {
	isSkipped := func(name string) bool { return name != "." && name[0] == '.' || name == remote.VendorName }
	var dirs []string
	for _, changed := range p.tree.Changed() {
		dir := filepath.Dir(changed)
		if !slices.Contains(settings.FileNames(), filepath.Base(changed)) || !isWithin(root, dir) {
			continue
		}
		below, _ := filepath.Rel(root, dir)
		if !slices.ContainsFunc(strings.Split(below, string(filepath.Separator)), isSkipped) &&
			contentOf(ctx, nil, dir) != aKustomization && p.contentOf(ctx, dir) == aKustomization {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// content is what a folder holds for a build.
type content int

const (
	nothing content = iota
	aComponent
	// aKustomization may be a faulty one.
	aKustomization
)

// contentOf looks on disk if fsys is nil.
func contentOf(ctx context.Context, fsys fs.FS, path string) content {
	dir, err := loader.New(loader.Options{FS: fsys}).Open(ctx, path)
	if err != nil {
		return nothing
	}
	switch k, _, err := dir.Kustomization(ctx, new(diag.Reporter)); {
	case errors.Is(err, fs.ErrNotExist):
		return nothing
	case err == nil && k.IsComponent():
		return aComponent
	}
	return aKustomization
}
