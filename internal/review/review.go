// Package review tells what a change does to a repository: which kustomizations
// it reaches, and how their objects differ from another folder or a git revision.
package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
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

// Diff compares two folders. It returns what Workspace.Diff does, but with the warnings of both sides.
func Diff(ctx context.Context, oldDir, newDir string, build BuildFunc, options Options) (*Result, error) {
	dirs := [2]string{oldDir, newDir}
	var sides [2]Side
	parallel.Each(len(sides), func(i int) { sides[i] = build(ctx, dirs[i]) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := comparison{Options: options}
	for i, side := range sides {
		if side.Err != nil {
			c.fail(filepath.Clean(dirs[i]), "does not build", side.Err)
		}
	}
	if c.failure != nil {
		return c.run(nil)
	}
	result, err := c.run([]Pair{{Name: filepath.Clean(newDir), OldName: filepath.Clean(oldDir), Was: true, Is: true, Before: sides[0], After: sides[1]}})
	result.Warnings = diag.Distinct(slices.Concat(sides[0].Warnings, sides[1].Warnings))
	return result, err
}
