// Package workspace turns a Snapshot and a Request into an Evaluation: the folders
// and the units that a command is about, each built or rendered as a Target.
//
// The rules:
//   - Each Evaluation reads its own kply.yaml, given files and schemas, from its own Snapshot.
//   - An Evaluation does its work when a Target is first asked for, and keeps it until Release.
//   - It takes over a Target of the Evaluation before it, if no input of that Target has changed.
//   - All Evaluations of a Workspace share parsed files, so their positions can be compared.
package workspace

import (
	"cmp"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/loader"
)

// Config says how to evaluate. Only flags set it, never a file of the repository.
type Config struct {
	// Build holds for folders. Its External, its Trace and its Outlines hold for units too.
	// Charts are always rendered: by the engine, unless External has a Renderer that serves this Workspace alone.
	Build build.Options
	// Fetch allows fetching what no lock pins.
	Fetch bool
	// Review is for objects that are compared, checked or explained, and not applied: see flux.Options.
	Review bool
	// RequireCharts makes a lacking unit of a HelmRelease whose chart is not at hand, which is otherwise an ordinary object.
	RequireCharts bool
	// KeepClusters makes Release do nothing, so that the next Evaluation can take over from every cluster.
	KeepClusters bool
	// TargetBranch is the branch that a change is aimed at, if CI tells. It counts where the revision to compare with names none.
	TargetBranch string
}

// Workspace is what the Evaluations of one command share. It is safe for concurrent use.
type Workspace struct {
	config  Config
	cache   *loader.Cache
	fetcher *fetch.Fetcher
	// describers serve for all but rendering.
	describers gitops.Controllers

	given      memo.Map[snapshot.Version, givenFile]
	values     memo.Map[snapshot.Version, valuesFile]
	unitFiles  memo.Map[snapshot.Version, *unitFile]
	validators validators
}

// New returns a Workspace that has read nothing yet.
func New(config Config) *Workspace {
	w := &Workspace{config: config, cache: new(loader.Cache), describers: describers()}
	w.config.Build.Queue = budget.NewQueue()
	w.config.Build.External.Helm = cmp.Or(config.Build.External.Helm, helm.NewRenderer())
	w.config.Build.External.Helm.Review = config.Review
	if config.Fetch {
		w.fetcher = fetch.New()
	}
	return w
}

// Texts returns the files that all positions point into.
func (w *Workspace) Texts() *source.Set { return &w.cache.Files }

// Corrected reports whether folders are built without kustomize's bugs.
func (w *Workspace) Corrected() bool { return w.config.Build.Loader.Corrected }
