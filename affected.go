package kply

import (
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/workspace"
)

// AffectedOptions configures FindAffected. What it leaves open is taken from kply.yaml.
type AffectedOptions struct {
	Options
	// GitOps holds for every cluster, beneath its own.
	GitOps
	// Files are the files or folders that change. They need not exist.
	// With none, the change is that since Against, which is as for DiffAgainst.
	Files   []string
	Against string
	// Roots are the folders in which to look for kustomizations, and Clusters those whose units count.
	// With neither, all that kply.yaml lists counts, or else all that is found in the repository.
	Roots    []string
	Clusters []Cluster
}

// AffectedResult is what a change may alter.
type AffectedResult struct {
	// Folders holds kustomizations, and Units holds KIND/NAMESPACE/NAME. Both are sorted.
	Folders, Units []string
	// Notes tell of the changes whose reach cannot be followed.
	Notes []Diagnostic
	// Against is the revision that was compared with, if any.
	Against string
	// Found names the clusters, if they were neither named nor listed in kply.yaml.
	Found []string
}

// FindAffected returns the folders and the units that a change may alter. They need not build.
//
// If some folders cannot be searched, or some clusters cannot be rendered, it
// returns what it found in the others, together with an error that names them.
func FindAffected(ctx context.Context, options AffectedOptions) (*AffectedResult, error) {
	return options.find(ctx, workspace.Request{NoClusters: len(options.Roots) > 0}, options.Files != nil)
}

// find reads only NoFolders and NoClusters from scope. The rest of the request comes from o.
func (o AffectedOptions) find(ctx context.Context, scope workspace.Request, byFiles bool) (*AffectedResult, error) {
	if o.FS != nil {
		return nil, asError(errors.New("changes can be followed only on disk, not in Options.FS"))
	}
	request := o.request()
	request.NoFolders = scope.NoFolders
	request.NoClusters = scope.NoClusters
	request.Roots = o.Roots
	request.Clusters = clustersOf(o.Clusters)
	request.Supplies = o.supplies()
	request.Against = o.Against

	return inWorkspace(o.Options, o.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (_ *AffectedResult, err error) {
		var change *workspace.Change
		if byFiles {
			change, err = w.Suppose(ctx, files, request, o.Files)
		} else {
			change, err = w.Compare(ctx, files, request)
		}
		if err != nil {
			return nil, err
		}
		reach, err := review.Affected(ctx, change)
		result := &AffectedResult{Folders: reach.Folders, Units: reach.Units, Notes: reach.Notes, Found: foundIn(change.After.Scope)}
		if !byFiles {
			result.Against = change.Against
		}
		return result, err
	})
}

// Affected is FindAffected for the kustomizations at or under root. An empty root is the whole repository.
func Affected(ctx context.Context, root string, files []string, options Options) ([]string, error) {
	return AffectedOptions{Options: options, Files: files, Roots: rootsOf(root)}.list(ctx, workspace.Request{NoClusters: true}, true)
}

// AffectedAgainst is Affected for the files in which the working tree differs
// from a git revision, untracked ones included.
func AffectedAgainst(ctx context.Context, root, revision string, options Options) ([]string, error) {
	return AffectedOptions{Options: options, Against: revision, Roots: rootsOf(root)}.list(ctx, workspace.Request{NoClusters: true}, false)
}

// AffectedUnits is FindAffected for the units of some clusters. It sees one state
// only, so it takes all that an affected unit renders as changed.
func AffectedUnits(ctx context.Context, clusters []Cluster, files []string, options Options) ([]string, error) {
	return AffectedOptions{Options: options, Files: files, Clusters: clusters}.list(ctx, workspace.Request{NoFolders: true}, true)
}

// AffectedUnitsAgainst is AffectedUnits for the change since a git revision. Having
// both states, it leaves out the units whose parent changes only in other objects.
func AffectedUnitsAgainst(ctx context.Context, clusters []Cluster, revision string, options Options) ([]string, error) {
	return AffectedOptions{Options: options, Against: revision, Clusters: clusters}.list(ctx, workspace.Request{NoFolders: true}, false)
}

func rootsOf(root string) []string {
	if root == "" {
		return nil
	}
	return []string{root}
}

// list is find for the calls that return only names. Their notes go to OnNote.
func (o AffectedOptions) list(ctx context.Context, scope workspace.Request, byFiles bool) ([]string, error) {
	result, err := o.find(ctx, scope, byFiles)
	if result == nil {
		return nil, err
	}
	if o.OnNote != nil {
		for _, note := range result.Notes {
			o.OnNote(note)
		}
	}
	return slices.Concat(result.Folders, result.Units), err
}
