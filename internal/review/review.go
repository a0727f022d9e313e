// Package review tells what a change does to a repository: which kustomizations
// it reaches, and how their objects differ from another folder or a git revision.
package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// Side is a build to compare, finished or failed.
type Side struct {
	diff.Side
	Warnings []diag.Diagnostic
	// Read is nil if the folder is not there.
	Read *reads.Log
	Err  error
}

// BuildFunc builds a folder so that its objects keep their revisions. It is called concurrently.
type BuildFunc func(ctx context.Context, dir string) Side

// Result is what differs.
type Result struct {
	Builds   []diff.Build
	Warnings []diag.Diagnostic
}

// Diff compares two folders.
func Diff(ctx context.Context, oldDir, newDir string, build BuildFunc, differ *diff.Differ) (Result, error) {
	dirs := [2]string{oldDir, newDir}
	var sides [2]Side
	parallel.Each(len(sides), func(i int) { sides[i] = build(ctx, dirs[i]) })
	if err := joinFailures(sides[0].Err, sides[1].Err); err != nil {
		return Result{}, err
	}
	result := Result{Warnings: diag.Distinct(slices.Concat(sides[0].Warnings, sides[1].Warnings))}
	entry := diff.Build{Op: fielddiff.Changed, Dir: filepath.Clean(newDir), OldDir: filepath.Clean(oldDir)}
	if entry.Objects, entry.Reordered = differ.Compare(sides[0].Side, sides[1].Side); entry.Objects != nil || entry.Reordered {
		result.Builds = []diff.Build{entry}
	}
	return result, nil
}
