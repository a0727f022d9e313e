package cli

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/outtree"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// treeFileName is the name of each output of --output-tree.
const treeFileName = "manifests.yaml"

// buildTree builds many folders with one Builder. One failure does not stop the others.
func (a *app) buildTree(ctx context.Context, options kply.Options, dirs []string, flags treeFlags, recursive bool) error {
	files, err := a.disk()
	if err != nil {
		return err
	}
	found, err := treeFolders(files, dirs, flags.out, recursive)
	if err != nil {
		return err
	}
	dirs = found.Dirs
	tree, err := outtree.Open(ctx, flags.out)
	if err != nil {
		return err
	}
	defer tree.Close()
	builder := kply.NewBuilder(options)
	builds := make([]treeBuild, len(dirs))
	progress := a.startProgress(len(dirs))
	parallel.Each(len(dirs), func(i int) {
		defer progress.advance()
		builds[i] = buildInto(ctx, builder, dirs[i], tree)
	})
	progress.stop()
	if err := ctx.Err(); err != nil {
		return err
	}
	var diagnostics diag.Gathering
	for i, build := range builds {
		diagnostics.Add(dirs[i], build.warnings...)
		if build.err != nil {
			diagnostics.Add(dirs[i], diagnosticsOf(build.err)...)
		}
	}
	a.report(diagnostics.All())
	for _, unreadable := range found.Unreadable {
		a.reportError(unreadable)
	}

	// Only now are all inputs known: one folder's output could replace what another reads.
	home := files.Home()
	outcome, err := tree.Commit(ctx, outtree.Options{
		Source: workspace.OutputSource(ctx, files, cmp.Or(files.Top(home), home), []string{home}),
		Inputs: inputsOf(ctx, builder, dirs...),
		IsGone: func(name string) bool { return sourceIsGone(files, name) },
		Prune:  flags.prune,
	})
	a.sayStale(outcome.Stale)
	unwritten := outcome.Failed
	if err != nil {
		return err
	}
	failures := 0
	for i, build := range builds {
		if build.err == nil && unwritten[build.name] != nil {
			build.err = unwritten[build.name]
			a.reportError(build.err)
		}
		if build.err != nil {
			failures++
			a.summarize("failed: %s", report.OneLine(dirs[i]))
		}
	}
	a.summarize("built %d of %d into %s", len(dirs)-failures, len(dirs), report.OneLine(flags.out))
	if failures > 0 || len(found.Unreadable) > 0 {
		return exitStatus(1)
	}
	return nil
}

// treeFolders returns the folders to build, each once.
func treeFolders(files *snapshot.Snapshot, given []string, out string, recursive bool) (discover.Found, error) {
	var all discover.Found
	seen := map[string]bool{}
	for _, dir := range given {
		found := discover.Found{Dirs: []string{filepath.Clean(dir)}}
		if recursive {
			var err error
			found, err = discover.Search(files, dir, files.Abs(out))
			if err != nil {
				return all, err
			}
			found.Dirs = found.DirsFrom(files, dir)
		}
		if len(found.Dirs)+len(found.Unreadable) == 0 {
			return all, fmt.Errorf("there is no kustomization under %s", dir)
		}
		all.Unreadable = append(all.Unreadable, found.Unreadable...)
		for _, each := range found.Dirs {
			if !seen[each] {
				seen[each], all.Dirs = true, append(all.Dirs, each)
			}
		}
	}
	return all, nil
}

// treeBuild is how the build of one folder went.
type treeBuild struct {
	// name is that of its output in the tree.
	name     string
	warnings []kply.Diagnostic
	err      error
}

func buildInto(ctx context.Context, builder *kply.Builder, dir string, tree *outtree.Tree) treeBuild {
	place, err := placeInTree(dir)
	if err != nil {
		return treeBuild{err: err}
	}
	result, err := builder.Build(ctx, dir)
	if err != nil {
		return treeBuild{err: err}
	}
	name := path.Join(".", filepath.ToSlash(place), treeFileName)
	return treeBuild{name, result.Warnings, tree.Stage(name, result.YAML(), "")}
}

// sourceIsGone reports whether a name in the tree is that of the output of a
// folder that has nothing to build. A run may build only some folders, so the
// outputs of the others are not stale for that.
func sourceIsGone(files *snapshot.Snapshot, name string) bool {
	// The name does not tell whether the folder was given by an absolute path.
	dir := filepath.FromSlash(path.Dir(name))
	return path.Base(name) == treeFileName && !discover.IsBuildable(files, dir) && !discover.IsBuildable(files, string(filepath.Separator)+dir)
}

// placeInTree returns where under the output a folder's result goes. It never leads out of it.
func placeInTree(dir string) (string, error) {
	switch {
	case filepath.IsLocal(dir):
		return dir, nil
	case filepath.IsAbs(dir):
		return dir[len(filepath.VolumeName(dir)):], nil
	}
	return "", fmt.Errorf("the output for %s would lie outside the output tree; run from a folder above it, or give an absolute path", dir)
}
