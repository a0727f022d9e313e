package chart

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
)

// Shelf keeps the charts that the units of one cluster have read, so that each is read once. The zero Shelf is empty.
type Shelf struct{ charts memo.Map[shelfKey, *contents] }

type shelfKey struct {
	tree *snapshot.Snapshot
	dir  string
	// archive is the name of a packed chart in dir.
	archive   string
	wasPacked bool
}

// contents is a chart as it lies in its folder or its archive. It is never written.
type contents struct {
	source   helm.Source
	metadata Metadata
	// listed is read only for a folder that has not been packed.
	listed  requirements
	reading gitops.Reading
	err     error
}

// found is a chart that a unit has come upon.
type found struct {
	*contents
	// folder is nil unless dependencies may be added from there.
	folder *gitops.Folder
	tree   *snapshot.Snapshot
	at     source.Pos
}

// inTree reads a chart as helm package would.
func (f Finder) inTree(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (found, error) {
	key := shelfKey{tree: tree}
	if strings.HasSuffix(dir.Value, ".tgz") {
		key.archive = path.Base(dir.Value)
		dir.Value = path.Dir(dir.Value)
	}
	return f.take(ctx, key, dir)
}

// wasPacked reads a chart that was unpacked into a folder. It has all of its dependencies, and nothing to ignore.
func (f Finder) wasPacked(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (found, error) {
	return f.take(ctx, shelfKey{tree: tree, wasPacked: true}, dir)
}

func (f Finder) take(ctx context.Context, key shelfKey, dir settings.Text) (found, error) {
	folder, err := f.Run.Open(ctx, key.tree, dir)
	if err != nil {
		return found{}, err
	}
	key.dir = folder.Path()
	chart := found{tree: key.tree, at: dir.At}
	chart.contents = f.Shelf.charts.Get(key, func() (*contents, bool) {
		// Whoever comes first pays no more than the others.
		read := f.read(budget.NewContext(ctx, budget.New(budget.Limit)), folder, key)
		read.reading = folder.Finished()
		return read, ctx.Err() == nil
	})
	folder.TakeOver(chart.reading)
	if key.archive == "" && !key.wasPacked {
		chart.folder = folder
	}
	if chart.err != nil {
		return found{}, diag.Via(dir.At, chart.err)
	}
	return chart, f.Run.Report.Spend(dir.At, chart.source.Files.Size()*budget.PerByteRead)
}

func (f Finder) read(ctx context.Context, folder *gitops.Folder, key shelfKey) *contents {
	files, err := filesOf(ctx, folder, key)
	if err != nil {
		return &contents{err: err}
	}
	name := folder.Name
	if key.archive != "" {
		name = func(file string) string { return folder.Name(key.archive) + "/" + file }
	}
	read := &contents{source: f.Run.Charts().NewSource(files, name), metadata: metadataIn(files[chartfiles.Metadata])}
	if key.archive == "" && !key.wasPacked {
		read.listed, read.err = requirementsOf(ctx, files, folder)
	}
	return read
}

func filesOf(ctx context.Context, folder *gitops.Folder, key shelfKey) (chartfiles.Files, error) {
	var reader chartfiles.Reader
	all := recordingFS{folder.FS(), func(name string) ([]byte, error) { return folder.Bytes(ctx, settings.Text{Value: "./" + name}) }}
	if key.archive != "" {
		data, err := all.ReadFile(key.archive)
		if err != nil {
			return nil, err
		}
		files, err := reader.Archive(data)
		if err != nil {
			return nil, fmt.Errorf("cannot unpack %s: %w", folder.Name(key.archive), err)
		}
		return files, nil
	}
	if _, err := folder.Stat(chartfiles.Metadata); err != nil {
		return nil, fmt.Errorf("there is no chart in %s: it has no %s", folder.Name("."), chartfiles.Metadata)
	}
	if key.wasPacked {
		return reader.Unpacked(all)
	}
	return reader.Folder(all)
}

// recordingFS is a folder whose every read is recorded for the unit.
type recordingFS struct {
	fs.FS
	read func(name string) ([]byte, error)
}

func (r recordingFS) ReadFile(name string) ([]byte, error) { return r.read(name) }

func (r recordingFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.FS, name) }

func (r recordingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.FS, name) }
