package chart

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	// maxDepth is how long a chain of missing dependencies may be.
	maxDepth = 10

	metadataFile = chartfiles.Metadata
)

// reading is the reading of one chart with its dependencies.
type reading struct {
	Finder
	reader chartfiles.Reader
	depth  int
}

// folder is a chart's folder.
type folder struct {
	*gitops.Folder
	at source.Pos
}

func (r *reading) open(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (folder, error) {
	opened, err := r.Run.Open(ctx, tree, dir)
	return folder{Folder: opened, at: dir.At}, err
}

func (r *reading) openChart(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (folder, error) {
	f, err := r.open(ctx, tree, dir)
	if err != nil {
		return f, err
	}
	if _, err := f.Stat(metadataFile); err != nil {
		return f, diag.Errorf(dir.At, "there is no chart in %s: it has no %s", f.Name("."), metadataFile)
	}
	return f, nil
}

func (f folder) bytes(ctx context.Context, name string) ([]byte, error) {
	return f.Bytes(ctx, settings.Text{Value: "./" + name, At: f.at})
}

// recordingFS is a folder whose every read is recorded for the unit.
type recordingFS struct {
	fs.FS
	read func(name string) ([]byte, error)
}

func (f folder) asFS(ctx context.Context) fs.FS {
	return recordingFS{f.FS(), func(name string) ([]byte, error) { return f.bytes(ctx, name) }}
}

func (r recordingFS) ReadFile(name string) ([]byte, error) { return r.read(name) }

func (r recordingFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.FS, name) }

func (r recordingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.FS, name) }

// inTree reads a chart as helm package would.
func (r *reading) inTree(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (Chart, error) {
	if strings.HasSuffix(dir.Value, ".tgz") {
		return r.archiveInTree(ctx, tree, dir)
	}
	f, err := r.openChart(ctx, tree, dir)
	if err != nil {
		return nil, err
	}
	files, err := r.reader.Folder(f.asFS(ctx))
	if err != nil {
		return nil, diag.At(dir.At, err)
	}
	chart := Chart(files)
	return chart, r.addDependencies(ctx, chart, f, tree)
}

// wasPacked reads a chart that was unpacked into a folder. It has all of its dependencies, and nothing to ignore.
func (r *reading) wasPacked(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (Chart, error) {
	f, err := r.openChart(ctx, tree, dir)
	if err != nil {
		return nil, err
	}
	files, err := r.reader.Unpacked(f.asFS(ctx))
	return Chart(files), diag.At(dir.At, err)
}

func (r *reading) archiveInTree(ctx context.Context, tree *snapshot.Snapshot, file settings.Text) (Chart, error) {
	f, err := r.open(ctx, tree, settings.Text{Value: path.Dir(file.Value), At: file.At})
	if err != nil {
		return nil, err
	}
	data, err := f.bytes(ctx, path.Base(file.Value))
	if err != nil {
		return nil, err
	}
	files, err := r.reader.Archive(data)
	if err != nil {
		return nil, diag.Errorf(file.At, "cannot unpack %s: %w", f.Name(path.Base(file.Value)), err)
	}
	return Chart(files), nil
}
