// Package gitops renders what Flux or Argo CD will give a cluster.
//
// A unit is an object that makes a controller apply more objects, such as a
// Kustomization or an Application. Rendering works in rounds, as a cluster
// settles. Each round finds the units that can be reached from the entries, and
// renders those that are new, or whose definition has changed, or that would now
// get another answer to something that they looked up in the cluster. A round
// sees only what the round before it left, so no result depends on scheduling.
//
// The packages flux and argocd know what a unit means. This one knows neither.
package gitops

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const (
	// maxRounds bounds how deep units may nest, and how long they may keep changing each other.
	maxRounds = 50
	// MaxUnits is how many units one cluster may have.
	MaxUnits = 10_000
	// maxBudgets is how many times the budget of one build they may cost together.
	// What they share counts for each, so they take much less.
	maxBudgets = 8
)

// Controller is Flux or Argo CD. Its methods are called concurrently.
type Controller interface {
	// Claim reports whether an object is one of its units, and under which id.
	Claim(object *resource.Resource) (id Id, ok bool)
	// Render makes the objects of a unit. They may depend on nothing but the
	// unit's id and spec, and on what it gets from run.
	Render(ctx context.Context, run *Run) (Output, error)
	// Remark may say of an object that it makes objects which are not shown. It is then no unit, even if it is claimed.
	Remark(object *resource.Resource) (remark string)
}

// Output is what a unit gives a cluster.
type Output struct {
	Objects *resmap.ResMap
	// Destination names the cluster, unless that is the one which has the unit.
	Destination string
	// Namespace is where objects go that state none, if the controller does not write it into them.
	Namespace string
	// ClusterScoped tells, by apiVersion and kind, which objects Namespace is not for.
	ClusterScoped map[objectid.Ref]bool
}

// File is the name and content of a file of objects.
type File struct {
	Name string
	Data []byte
}

// Options configures a rendering.
type Options struct {
	Controllers []Controller
	// Sources maps URLs to folders.
	Sources map[string]string
	// Given holds what is in the cluster, but not in git.
	Given []File
	// Fetch allows fetching what no lock pins.
	Fetch bool
	// Remotes, if set, serves all remotes in place of the lock nearest to the first entry.
	Remotes *remote.Resolver
	// External says which programs may run. Each controller allows its builds a part of that.
	External build.External
	// Trace records every revision of every object.
	Trace bool
	// Wanted, if set, tells of which units all objects are needed. The others may Postpone work.
	Wanted func(Id) bool
	// FindSkipped fills Result.Skipped.
	FindSkipped bool
	// Earlier, if set, returns the absolute path that stands for another in a copy
	// of the checkout at an earlier revision. That copy is then rendered.
	Earlier func(path string) string
	// IsDeleted, if set, tells of an entry that is not there whether it is to count as empty.
	IsDeleted func(entry string) bool
}

// Result is a cluster that has settled.
type Result struct {
	// Units holds each unit after the one that defines it, and siblings by their ids.
	Units []*Unit
	// Skipped holds what would be units but for a Remark, which is their Err. Only their Reads mean anything.
	Skipped []*Unit
	// Files holds the files that all positions point into.
	Files *source.Set
	// Report holds the warnings about the entries, and about the units as a whole.
	Report *diag.Reporter
	// Reads tells what was read for the entries.
	Reads *reads.Log
	// Builds holds, under Trace, the builds of the entries.
	Builds []build.Result

	given, entries []*resource.Resource
}

// renderer is the state of one rendering.
type renderer struct {
	Options
	Result
	sources  *sources
	builders memo.Map[builderKey, *build.Builder]

	// roots are the units that the entries define.
	roots []definition
	// latest holds the last rendering of each unit that can be reached.
	latest map[Id]*Unit
	// cost is that of latest, and of the round that is under way.
	cost atomic.Int64
	// queue lets one large build of any Builder run at a time.
	queue budget.Queue
}

// Render renders the units of the entries, which are files or folders, and all
// that those lead to. A unit's failure is in that Unit. Render itself fails only
// if the entries cannot be read, or a limit for the whole is passed.
func Render(ctx context.Context, entries []string, options Options) (Result, error) {
	r := &renderer{Options: options, queue: budget.NewQueue(), Result: Result{Files: new(source.Set), Report: new(diag.Reporter), Reads: new(reads.Log)}}
	if len(entries) == 0 {
		return r.Result, errors.New("there is no entry to render")
	}
	var err error
	if r.sources, err = newSources(entries[0], &r.Options); err != nil {
		return r.Result, err
	}
	defer r.sources.close()
	if r.Earlier != nil {
		entries = r.goBack(entries)
	}
	if err := r.readEntries(ctx, entries); err != nil {
		return r.Result, err
	}
	if err := r.settle(ctx); err != nil {
		r.Units = nil
		return r.Result, err
	}
	r.failRivals()
	r.forgiveSharedTargets()
	r.warnSharedObjects()
	r.noteUnrendered()
	if r.FindSkipped {
		r.findSkipped(ctx)
	}
	if r.Trace {
		r.markSecretPatches()
	}
	return r.Result, ctx.Err()
}

// settle runs rounds until one has nothing to do.
func (r *renderer) settle(ctx context.Context) error {
	for round := 1; ; round++ {
		if err := r.reach(); err != nil {
			return err
		}
		cluster := r.newCluster()
		var stale []*Unit
		r.cost.Store(0)
		for _, u := range r.Units {
			if u.isStale(cluster) {
				stale = append(stale, u)
			} else {
				r.cost.Add(u.cost)
			}
		}
		if stale == nil {
			return nil
		}
		if round > maxRounds {
			r.giveUp(stale)
			return r.reach()
		}
		parallel.Each(len(stale), func(i int) { r.render(ctx, stale[i], cluster) })
		if r.isTooLarge(ctx) {
			return diag.Errorf(stale[0].At(), "together the units need more than %d times the memory that one build may", maxBudgets)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (r *renderer) render(ctx context.Context, u *Unit, cluster *cluster) {
	if r.isTooLarge(ctx) || ctx.Err() != nil {
		return
	}
	ctx, end := worklog.Begin(ctx, "rendering this unit", r.Files.Locate(u.At()))
	defer end()
	own := budget.From(ctx)
	u.reset(own)
	ctx = budget.NewContext(ctx, own)
	if strings.ContainsAny(u.Id.Namespace+u.Name, `/\%`) || strings.HasPrefix(u.Name, ".") || strings.HasPrefix(u.Id.Namespace, ".") {
		u.Err = diag.Errorf(u.At(), "the API server refuses this name or namespace")
		return
	}
	run := &Run{Id: u.Id, Definition: u.Definition, Report: u.Report, unit: u, renderer: r, cluster: cluster}
	output, err := u.controller.Render(ctx, run)
	if u.Err = diag.At(u.At(), cmp.Or(run.checkVendored(), err, u.unreadable)); u.Err == nil {
		u.Output = output
	}
	u.cost += own.Spent()
	r.cost.Add(u.cost)
}

func (r *renderer) isTooLarge(ctx context.Context) bool {
	return r.cost.Load() > maxBudgets*budget.From(ctx).Left()
}

func (r *renderer) giveUp(unsettled []*Unit) {
	for _, u := range unsettled {
		read := u.Reads
		u.reset(nil)
		u.Reads = cmp.Or(read, u.Reads) // A change to these files still reaches it.
		u.Err = diag.Errorf(u.At(), "units are nested, or keep changing each other, for more than %d rounds", maxRounds).
			Hint("look for a unit that renders a new one like itself, or its own variables")
	}
}
