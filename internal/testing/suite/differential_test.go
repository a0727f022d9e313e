package suite

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/randomtree"
)

var (
	treeCount = flag.Uint64("trees", 150, "how many random trees to compare with kustomize")
	firstTree = flag.Uint64("first-tree", 0, "the seed of the first random tree")
	keepTrees = flag.String("keep-trees", "", "a folder to leave the random trees in that differ")
)

// runKustomize builds a folder of a tree with the kustomize binary.
func runKustomize(t *testing.T, program string, tree fstest.MapFS, args ...string) (stdout, stderr []byte, ok bool) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	var errors bytes.Buffer
	// kustomize loops for ever on some trees, such as one that creates an item from a pattern. That counts as a refusal.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"build"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &errors
	stdout, err := cmd.Output()
	return stdout, errors.Bytes(), err == nil
}

func isPortable(warnings []kply.Diagnostic) bool {
	for _, warning := range warnings {
		if warning.Code == "not-portable" {
			return false
		}
	}
	return true
}

// compareBuild returns kply's result if both build a random tree, and otherwise nil.
func compareBuild(t *testing.T, kustomize, release string, tree fstest.MapFS) *kply.Result {
	t.Helper()
	want, complaint, ok := runKustomize(t, kustomize, tree, randomtree.Root)
	result, err := kply.Build(t.Context(), randomtree.Root, kply.Options{FS: tree, KustomizeVersion: release})
	switch {
	case ok && err != nil:
		t.Errorf("kustomize builds this, and kply says:\n%v", err)
	case ok:
		if !isPortable(result.Warnings) {
			t.Errorf("kustomize builds this, and kply warns that it does not:\n%s", describeDiagnostics(result.Warnings))
		}
		if diff := udiff.Unified("kustomize", "kply", string(want), string(result.YAML())); diff != "" {
			t.Error(diff)
		}
		return result
	case err == nil && isPortable(result.Warnings):
		t.Errorf("kply builds this, and kustomize says:\n%s", complaint)
	}
	return nil
}

// folderEvery is how many trees there are to each that is also written to a folder.
const folderEvery = 10

func compareFolder(t *testing.T, kustomize string, tree fstest.MapFS, result *kply.Result) {
	t.Helper()
	files, err := result.Files()
	out := t.TempDir()
	if _, complaint, ok := runKustomize(t, kustomize, tree, randomtree.Root, "-o", out); ok != (err == nil) {
		t.Errorf("with -o, kustomize says %q, and kply %v", complaint, err)
		return
	}
	for _, file := range files {
		want, _ := os.ReadFile(filepath.Join(out, file.Name)) // A missing file shows as a difference.
		if diff := udiff.Unified("kustomize -o", file.Name, string(want), string(file.YAML)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRandomTreesAgainstKustomize(t *testing.T) {
	compareTrees(t, peer.Require(t, "kustomize"), "5.8.1", randomtree.New)
}

func TestRecentTreesAgainstEachRelease(t *testing.T) {
	t.Run("5.8.1", func(t *testing.T) { compareTrees(t, peer.Require(t, "kustomize"), "5.8.1", randomtree.NewRecent) })
	t.Run("5.8.2", func(t *testing.T) { compareTrees(t, peer.RequireNewestKustomize(t), "5.8.2", randomtree.NewRecent) })
}

func compareTrees(t *testing.T, kustomize, release string, newTree func(seed uint64) fstest.MapFS) {
	var tried, built atomic.Uint64
	t.Run("seed", func(t *testing.T) {
		for seed := *firstTree; seed < *firstTree+*treeCount; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				tried.Add(1)
				tree := newTree(seed)
				if result := compareBuild(t, kustomize, release, tree); result != nil {
					built.Add(1)
					if seed%folderEvery == 0 {
						compareFolder(t, kustomize, tree, result)
					}
				}
				if t.Failed() && *keepTrees != "" {
					if err := os.CopyFS(filepath.Join(*keepTrees, fmt.Sprint(seed)), tree); err != nil {
						t.Error(err)
					}
				}
			})
		}
	})
	t.Logf("%d of %d trees built", built.Load(), tried.Load())
	if tried.Load() >= 100 && built.Load()*2 < tried.Load() {
		t.Error("most trees are refused, so little is being compared")
	}
}
