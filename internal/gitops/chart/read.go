package chart

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	// maxSize is what helm allows a chart to come to.
	maxSize = 100 << 20
	// maxEntries ends links and dependencies that lead in a circle, or fan out.
	maxEntries = 50_000
	// maxDepth is how long a chain of missing dependencies may be.
	maxDepth = 10

	metadataFile = "Chart.yaml"
)

// reading is the reading of one chart with its dependencies.
type reading struct {
	Finder
	size, entries, depth int
}

// folder is a chart's folder.
type folder struct {
	*gitops.Folder
	at      source.Pos
	ignored ignoreRules
}

func (r *reading) open(ctx context.Context, tree *sourcetree.Tree, dir settings.Text) (folder, error) {
	opened, err := r.Run.Open(ctx, tree, dir)
	return folder{Folder: opened, at: dir.At}, err
}

func (f folder) bytes(ctx context.Context, name string) ([]byte, error) {
	return f.Bytes(ctx, settings.Text{Value: "./" + name, At: f.at})
}

// inTree reads a chart as helm package would.
func (r *reading) inTree(ctx context.Context, tree *sourcetree.Tree, dir settings.Text) (Chart, error) {
	if strings.HasSuffix(dir.Value, ".tgz") {
		return r.archiveInTree(ctx, tree, dir)
	}
	f, err := r.open(ctx, tree, dir)
	if err != nil {
		return nil, err
	}
	if _, err := f.Stat(metadataFile); err != nil {
		return nil, diag.Errorf(dir.At, "there is no chart in %s: it has no %s", f.Name("."), metadataFile)
	}
	if f.ignored, err = f.readIgnoreRules(ctx); err != nil {
		return nil, err
	}
	chart := Chart{}
	if err := r.collect(ctx, f, ".", chart); err != nil {
		return nil, err
	}
	return chart, r.addDependencies(ctx, chart, f, tree)
}

// wasPacked reads a chart that was unpacked into a tree of its own. It has all of its dependencies, and nothing to ignore.
func (r *reading) wasPacked(ctx context.Context, tree *sourcetree.Tree, at source.Pos) (Chart, error) {
	f, err := r.open(ctx, tree, settings.Text{Value: ".", At: at})
	if err != nil {
		return nil, err
	}
	chart := Chart{}
	return chart, r.collect(ctx, f, ".", chart)
}

func (r *reading) archiveInTree(ctx context.Context, tree *sourcetree.Tree, file settings.Text) (Chart, error) {
	f, err := r.open(ctx, tree, settings.Text{Value: path.Dir(file.Value), At: file.At})
	if err != nil {
		return nil, err
	}
	data, err := f.bytes(ctx, path.Base(file.Value))
	if err != nil {
		return nil, err
	}
	chart, err := r.unpack(data)
	if err != nil {
		return nil, diag.Errorf(file.At, "cannot unpack %s: %w", f.Name(path.Base(file.Value)), err)
	}
	return chart, nil
}

// collect adds the files under a folder of f.
func (r *reading) collect(ctx context.Context, f folder, dir string, chart Chart) error {
	entries, err := f.Entries(dir)
	if err != nil {
		return diag.At(f.at, err)
	}
	for _, entry := range entries {
		name, mode := path.Join(dir, entry.Name()), entry.Type()
		if mode == fs.ModeSymlink {
			if mode, err = f.Stat(name); err != nil {
				return diag.Errorf(f.at, "the link %s leads to nothing in the source", f.Name(name))
			}
		}
		switch {
		case f.ignored.has(name, mode.IsDir()):
		case mode.IsDir():
			err = r.collect(ctx, f, name, chart)
		default:
			chart[name], err = f.bytes(ctx, name)
		}
		if err == nil {
			err = diag.At(f.at, r.count(len(chart[name])))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) count(size int) error {
	r.entries++
	if r.size += size; r.size > maxSize || r.entries > maxEntries {
		return diag.Errorf(source.Pos{}, "the chart has more than %d files, or %d MiB", maxEntries, maxSize>>20).
			Hint("leave out what it does not need, with .helmignore")
	}
	return nil
}
