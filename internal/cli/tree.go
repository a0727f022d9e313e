package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// treeFileName is the name of each output of --output-tree.
const treeFileName = "manifests.yaml"

// buildTree builds many folders with one Builder. One failure does not stop the others.
func (a *app) buildTree(ctx context.Context, options kply.Options, dirs []string, out string, recursive bool) error {
	found, err := treeFolders(dirs, out, recursive)
	if err != nil {
		return err
	}
	dirs = found.Dirs
	builder := kply.NewBuilder(options)
	diagnostics, failed := make([][]kply.Diagnostic, len(dirs)), make([]bool, len(dirs))
	progress := a.startProgress(len(dirs))
	parallel.Each(len(dirs), func(i int) {
		defer progress.advance()
		warnings, err := buildInto(ctx, builder, dirs[i], out)
		if diagnostics[i], failed[i] = warnings, err != nil; err != nil {
			diagnostics[i] = append(warnings, diagnosticsOf(err)...)
		}
	})
	progress.stop()
	a.report(diag.Distinct(slices.Concat(diagnostics...)))
	for _, unreadable := range found.Unreadable {
		a.reportError(unreadable)
	}

	failures := 0
	for i, dir := range dirs {
		if failed[i] {
			failures++
			a.summarize("failed: %s", printable(dir))
		}
	}
	a.summarize("built %d of %d into %s", len(dirs)-failures, len(dirs), printable(out))
	if failures > 0 || len(found.Unreadable) > 0 {
		return exitStatus(1)
	}
	return nil
}

// treeFolders returns the folders to build, each once.
func treeFolders(given []string, out string, recursive bool) (discover.Found, error) {
	var all discover.Found
	seen := map[string]bool{}
	for _, dir := range given {
		found := discover.Found{Dirs: []string{filepath.Clean(dir)}}
		if recursive {
			var err error
			if found, err = discover.Search(dir, out); err != nil {
				return all, err
			}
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

func buildInto(ctx context.Context, builder *kply.Builder, dir, out string) ([]kply.Diagnostic, error) {
	place, err := placeInTree(dir)
	if err != nil {
		return nil, err
	}
	result, err := builder.Build(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(out, place), 0o777); err != nil {
		return result.Warnings, err
	}
	return result.Warnings, atomicfile.Write(filepath.Join(out, place, treeFileName), result.YAML())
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
