package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace/project"
)

// Change is two Evaluations of one Request: of a git revision, and of the working tree.
//
// Both cover all that either would, so a change that narrows kply.yaml hides nothing of itself.
// Ask After for a Target first: Before then takes over what the change does not reach.
type Change struct {
	Before, After *Evaluation
	// Against is the revision, as the user would write it.
	Against string
	Changes *reads.Changes
	// Clusters holds those of both times.
	Clusters []ClusterPair
	// Notes tell how the change narrows the settings.
	Notes []diag.Diagnostic

	// revision is nil if the Change is only supposed, and git knows no HEAD. Before is then nil too.
	revision *snapshot.Revision
	// absent is what a sparse checkout leaves out.
	absent     *reads.Changes
	changed    []string
	isSupposed bool
}

// ClusterPair is one cluster at two times. It is nil at a time that lacks it.
type ClusterPair struct {
	Name          string
	Before, After *Cluster
}

// Compare evaluates the working tree, and the revision that the Request is aimed at.
// If it names none, that is the merge base with the remote's default branch, or else HEAD.
func (w *Workspace) Compare(ctx context.Context, files *snapshot.Snapshot, request Request) (*Change, error) {
	top, err := repositoryOf(files, request)
	if err != nil {
		return nil, err
	}
	if request.Against == "" {
		request.Against = "HEAD"
		if ref := files.Repository(top).Branches(ctx).DefaultRef; ref != "" {
			request.Against = ref + "..."
		}
	}
	after, err := w.Evaluate(ctx, files, request, nil)
	if err != nil {
		return nil, err
	}
	c := &Change{After: after, Against: request.Against}
	if err := c.open(ctx, top); err != nil {
		return nil, err
	}
	c.Changes = c.Before.changes
	c.changed = c.Changes.Paths()

	c.findEarlierClusters(ctx)
	c.pairClusters()
	c.noteNarrowing()
	return c, cmp.Or(c.widen(), ctx.Err())
}

// Suppose returns a Change of some files or folders whose other state is not known. It has no Clusters.
func (w *Workspace) Suppose(ctx context.Context, files *snapshot.Snapshot, request Request, paths []string) (*Change, error) {
	now, err := w.Evaluate(ctx, files, request, nil)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, path := range paths {
		// A link may be pointed elsewhere, or written through.
		path = files.Abs(path)
		changed = append(changed, filepath.Join(files.Real(filepath.Dir(path)), filepath.Base(path)), files.Real(path))
	}
	c := &Change{After: now, Against: "HEAD", Changes: reads.NewChanges(changed, files), absent: reads.NewChanges(nil), isSupposed: true}
	c.changed = c.Changes.Paths()
	// Only git knows what a sparse checkout leaves out. Without it, the disk is all there is.
	if top, err := repositoryOf(files, request); err == nil && !request.NoFolders {
		_ = c.open(ctx, top)
	}
	return c, ctx.Err()
}

// repositoryOf returns the top of the repository that a Request is about. That of the
// working folder comes first, so that its revisions hold for its submodules too.
func repositoryOf(files *snapshot.Snapshot, request Request) (string, error) {
	paths := slices.Concat(request.Dirs, request.Roots)
	start := cmp.Or(paths...)
	if len(paths) == 0 && len(request.Clusters) > 0 {
		start = cmp.Or(request.Clusters[0].Entries...)
	}
	top := files.Top(files.Home())
	if !snapshot.Holds(top, files.Real(start)) {
		top = files.Top(files.Real(start))
	}
	if top == "" {
		return "", fmt.Errorf("%s is not in a git repository", files.Real(start))
	}
	for _, path := range paths {
		if !snapshot.Holds(top, files.Abs(path)) && !snapshot.Holds(top, files.Real(path)) {
			return "", fmt.Errorf("%s lies outside the git repository at %s", path, top)
		}
	}
	return top, nil
}

// open sets Before, but for the clusters that are to be found there.
func (c *Change) open(ctx context.Context, top string) error {
	after := c.After
	revision, err := after.Files.At(ctx, top, c.Against)
	if err != nil {
		return err
	}
	// What is wrong with the old settings is no fault of the change, and most of them can be read all the same.
	settings, err := project.Find(revision.Files)
	if err != nil && !settings.IsRead {
		settings = after.Scope.settings
	}
	before, err := after.newEvaluation(revision.Files, after.request, settings)
	if err != nil {
		before, err = after.newEvaluation(revision.Files, after.request, after.Scope.settings)
	}
	if err != nil {
		return err
	}

	if after.loadsLikeFlux {
		before.loadLikeFlux()
	}
	before.branches = after.branches
	before.present = after.Files
	before.follow(after)
	c.Before = before
	c.revision = revision
	c.absent = reads.NewChanges(revision.Absent(), after.Files)
	return nil
}

// findEarlierClusters searches again only if the change can have taken a cluster away.
func (c *Change) findEarlierClusters(ctx context.Context) {
	before, after := c.Before, c.After
	if before.Scope.Origin != Found {
		return
	}
	charts := sync.OnceValue(func() []unitChart { return after.unitCharts(ctx) })
	mayTakeAway := func(path string) bool {
		isKustomization := slices.Contains(settings.FileNames(), filepath.Base(path))
		// A change may break a chart, which is then no longer found as the start of a cluster.
		isOfChart := slices.ContainsFunc(charts(), func(chart unitChart) bool { return snapshot.Holds(chart.dir, path) })
		return filepath.Base(path) == project.FileName || isOfChart || before.unitFileAt(path) != nil ||
			isKustomization && !after.Files.Resolve(path).IsFile() && len(after.indexUnits(ctx)) > 0
	}
	if after.Scope.Origin == Found && !slices.ContainsFunc(c.revision.Changed(), mayTakeAway) {
		before.Scope.Clusters = after.Scope.Clusters
	} else {
		before.Scope.Clusters = before.findClusters(ctx)
	}
}

// IsSupposed reports whether c comes from Suppose.
func (c *Change) IsSupposed() bool { return c.isSupposed }

// Changed returns the paths that have changed.
func (c *Change) Changed() []string { return c.changed }

// Top returns the top of the repository.
func (c *Change) Top() string {
	if c.revision == nil {
		return c.After.Top()
	}
	return c.revision.Top()
}

// IsCutOff reports whether a build needs files that a sparse checkout leaves out. The log may be nil, and dir empty.
func (c *Change) IsCutOff(dir string, log *reads.Log) bool {
	return dir != "" && c.absent.Reach(&reads.Log{Dir: dir}) || log != nil && c.absent.Reach(log)
}

// IsUnversioned reports whether git has no history of a file, so that it is taken to be the same on both sides.
func (c *Change) IsUnversioned(path string) bool {
	return c.revision != nil && c.revision.IsUnversioned(path)
}
