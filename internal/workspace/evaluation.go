package workspace

import (
	"cmp"
	"context"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/workspace/project"
)

// Evaluation is what a Request comes to in one Snapshot. It is safe for concurrent use.
type Evaluation struct {
	*Workspace
	Files *snapshot.Snapshot
	Scope *Scope

	request Request
	// previous is the Evaluation whose Targets may be taken over, and changes is how its files differ. Both may be nil.
	previous *Evaluation
	changes  *reads.Changes
	// present is the working tree, if Files is a revision of it.
	present *snapshot.Snapshot
	// isOneOfTwo means that it is a side of a Change, so that a root may be the other side's alone.
	isOneOfTwo bool

	remotes       *remote.Session
	builder       *build.Builder
	restriction   restriction
	loadsLikeFlux bool
	kustomize     version.Kustomize
	branches      *workingBranches
	validator     func() (*validate.Validator, error)

	searches memo.Results[string, discover.Found]
	index    memo.Results[struct{}, []*unitFile]
	// foreign says, by folder, whether what lies there is foreign: see isForeign.
	foreign        memo.Map[string, bool]
	inputs         memo.Map[string, Inputs]
	folders        memo.Map[string, *Target]
	clusters       memo.Map[string, *rendering]
	ignoreComments memo.Map[string, []string]
	writtenNames   memo.Map[string, []string]
	coverage       *coverage
}

// Evaluate settles what a Request covers in a Snapshot. It fails if kply.yaml is faulty, or
// a root is out of reach. previous may be nil. If it is not, it is of no more use afterwards,
// except for the Targets that it has already.
func (w *Workspace) Evaluate(ctx context.Context, files *snapshot.Snapshot, request Request, previous *Evaluation) (*Evaluation, error) {
	settings, err := project.Find(files)
	if err != nil {
		return nil, err
	}
	e, err := w.newEvaluation(files, request, settings)
	if err != nil {
		return nil, err
	}
	if previous != nil {
		// Otherwise each Evaluation would keep all earlier ones in memory.
		previous.previous = nil
		e.follow(previous)
	}
	if e.isForFlux(ctx) {
		e.loadLikeFlux()
	}
	e.branches = newWorkingBranches(ctx, e)
	if e.Scope.Origin == Found {
		e.Scope.Clusters = e.findClusters(ctx)
	}
	return e, ctx.Err()
}

func (w *Workspace) newEvaluation(files *snapshot.Snapshot, request Request, settings project.Project) (*Evaluation, error) {
	if settings.Dir != "" {
		files = files.AssumeRepository(settings.Dir)
	}
	scope, err := newScope(files, request, settings)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Workspace: w, Files: files, Scope: scope, request: request, coverage: newCoverage()}
	e.remotes = &remote.Session{Files: files, Fetcher: w.fetcher}
	e.kustomize, err = version.ParseKustomize(cmp.Or(request.KustomizeVersion, settings.KustomizeVersion))
	if err != nil {
		return nil, err
	}
	e.restriction = restrictionOf(request, settings)
	e.builder = e.newBuilder(w.config.Build, e.restriction, e.remotes.Resolver)
	e.validator = sync.OnceValues(e.newValidator)
	return e, nil
}

// follow lets e take over the Targets of another Evaluation, if it is known how their files differ.
func (e *Evaluation) follow(previous *Evaluation) {
	if changed, known := e.Files.ChangedSince(previous.Files); known {
		e.changes = reads.NewChanges(changed, e.Files, previous.Files)
		if e.isForKubernetesOf(previous) && e.kustomize == previous.kustomize {
			e.previous = previous
		}
	}
}

func (e *Evaluation) isForKubernetesOf(other *Evaluation) bool {
	return e.external().Cluster.KubeVersion == other.external().Cluster.KubeVersion
}

// Policy says what becomes of the warnings.
func (e *Evaluation) Policy() diag.Policy {
	return diag.Policy{Strict: e.request.Strict, Ignore: e.request.IgnoreCodes, Silences: func(d diag.Diagnostic) bool {
		return e.Scope.waives(d) || e.HasIgnoreComment(d)
	}}
}

// Top returns the folder that stands for the repository: that of kply.yaml, the top of git's working tree, or the working folder.
func (e *Evaluation) Top() string {
	return cmp.Or(e.Scope.settings.Dir, e.Files.Top(e.Files.Home()), e.Files.Home())
}
