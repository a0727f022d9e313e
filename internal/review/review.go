// Package review tells what a change does to a repository: which folders and units it
// reaches, how their objects differ, and why a field has its value. Each answer is a
// function of one or two Evaluations.
package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// Options says how to compare, and what counts as a failure.
type Options struct {
	ShowSecrets bool
	// ShowHidden passes over the rules of kply.yaml that hide fields.
	ShowHidden bool
	// Validate reports what the API server would refuse of the new side, and not of the old.
	Validate bool
	// KeepGoing gives a Result even if some builds have broken.
	KeepGoing bool
	// AllowPartial makes a note, not a warning, of a unit that is not compared only for want of an input.
	AllowPartial bool
}

// Result is what differs, and what could not be told.
type Result struct {
	// Builds holds the folders that differ, and then the units.
	Builds      []diff.Build
	NotCompared []NotCompared
	Unchanged   []string
	Warnings    []diag.Diagnostic
}

// NotCompared is a build that may have changed in ways that a diff does not show,
// or a folder that may hold such builds.
type NotCompared struct {
	Dir string `json:"dir"`
	// Reason says in a few words why, and Errors in full.
	Reason string            `json:"reason"`
	Errors []diag.Diagnostic `json:"errors"`
}

// DiffFolders compares two folders of one Evaluation. It returns what Diff does, but with the warnings of both sides.
func DiffFolders(ctx context.Context, e *workspace.Evaluation, oldDir, newDir string, options Options) (*Result, error) {
	c := newComparison(e, e, options)
	if err := c.checkSchemas(); err != nil {
		return nil, err
	}
	dirs := [2]string{oldDir, newDir}
	var sides [2]*workspace.Target
	parallel.Each(len(sides), func(i int) { sides[i] = c.affordable(e.Folder(ctx, dirs[i])) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	var outcomes []outcome
	for i, side := range sides {
		if side.State != workspace.StateRendered {
			outcomes = append(outcomes, failed(filepath.Clean(dirs[i]), "does not build", side.Diagnostics(), side.Err()))
		}
	}
	if outcomes != nil {
		return c.conclude(outcomes)
	}

	p := pair{name: filepath.Clean(newDir), oldName: filepath.Clean(oldDir), before: sides[0], after: sides[1]}
	p.validators = c.folderValidators
	result, err := c.conclude([]outcome{c.compare(ctx, p)})
	if result != nil {
		all := slices.Concat(sides[0].Diagnostics(), sides[1].Diagnostics(), result.Warnings)
		result.Warnings = diag.Distinct(e.Sort(all).New)
		for i := range result.Warnings {
			result.Warnings[i].Builds = nil
		}
	}
	return result, err
}

// Diff compares the folders and the clusters of a Change.
//
// It returns an error and no Result if the change has broken a build. Under
// KeepGoing, and for what only a strict Policy refuses, it returns both.
func Diff(ctx context.Context, change *workspace.Change, options Options) (*Result, error) {
	c := newComparison(change.Before, change.After, options)
	c.change = change
	if err := c.checkSchemas(); err != nil {
		return nil, err
	}

	// The clusters come first, since a folder that one of them builds is not compared on its own.
	var units []outcome
	for _, cluster := range change.Clusters {
		units = append(units, c.compareCluster(ctx, cluster)...)
		change.Release(cluster)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	folders, readByFolders, err := c.compareFolders(ctx)
	if err != nil {
		return nil, err
	}

	isUnclaimed := hasUnclaimedFiles(change, readByFolders)
	for i, unit := range units {
		if unit.ifUnclaimed != nil && isUnclaimed {
			units[i] = *unit.ifUnclaimed
		}
	}
	settings := outcome{warnings: change.Notes}
	return c.conclude(slices.Concat([]outcome{settings}, folders, units, c.strays(ctx, readByFolders)))
}
