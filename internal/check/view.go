package check

import (
	"context"
	"slices"
	"sync"

	"github.com/kply/kply/internal/check/needs"
	"github.com/kply/kply/internal/workspace"
)

// View is all that one cluster gets at one time. A folder that no cluster deploys is a cluster of one Target.
type View struct {
	// Cluster is nil for a folder.
	Cluster *workspace.Rendered
	// Targets holds its units and then its entry, or the folder. Some may not be rendered.
	Targets []*workspace.Target

	evaluation *workspace.Evaluation
	reader     func() *needs.Reader
	// earlier is a Graph for the reader to take over from, until that is made. It may be nil.
	earlier *needs.Graph
}

// ViewOfCluster returns the View of a cluster that an Evaluation has rendered.
func ViewOfCluster(ctx context.Context, e *workspace.Evaluation, cluster *workspace.Rendered) *View {
	targets := []*workspace.Target{cluster.Whole()}
	if targets[0].State == workspace.StateRendered {
		targets = append(slices.Clone(cluster.Units), cluster.Entry(ctx))
	}
	return newView(e, cluster, targets)
}

// ViewOfFolder builds a folder, and returns its View.
func ViewOfFolder(ctx context.Context, e *workspace.Evaluation, dir string) *View {
	return newView(e, nil, []*workspace.Target{e.Folder(ctx, dir)})
}

func newView(e *workspace.Evaluation, cluster *workspace.Rendered, targets []*workspace.Target) *View {
	v := &View{Cluster: cluster, Targets: targets, evaluation: e}
	v.reader = sync.OnceValue(func() *needs.Reader {
		earlier := v.earlier
		v.earlier = nil
		return needs.NewReader(needs.Cluster{Rendered: cluster, Targets: targets, Outside: e.Scope.Outside(), Texts: e.Texts(), Earlier: earlier})
	})
	return v
}

// Needs returns what its objects provide and need. That is made on first use.
func (v *View) Needs() *needs.Graph { return v.reader().Graph() }

// IsBroken reports whether there is nothing to see: the entries cannot be read, or the folder does not build.
func (v *View) IsBroken() bool { return v.Targets[len(v.Targets)-1].State != workspace.StateRendered }

// Sides is one cluster or folder at the two times of a change. Each is made when it is first asked for.
type Sides struct {
	// Before returns nil if it was not there.
	Before, After func() *View
}

// ChangePass is what a ClusterPass knows of the change that is checked.
type ChangePass struct {
	*workspace.Change
	// Own is the cluster or the folder of the pass, and Folders is all of the folders if it is one.
	Own     Sides
	Folders []Sides
}

func (r *run) sidesOfFolders(ctx context.Context, dirs []string) []Sides {
	all := make([]Sides, len(dirs))
	for i, dir := range dirs {
		all[i].After = sync.OnceValue(func() *View { return ViewOfFolder(ctx, r.evaluation, dir) })
		all[i].Before = sync.OnceValue(func() *View {
			// The revision takes over what the working tree has built.
			all[i].After()
			if !r.change.Before.Files.Resolve(dir).IsDir() {
				return nil
			}
			return ViewOfFolder(ctx, r.change.Before, dir)
		})
	}
	return all
}
