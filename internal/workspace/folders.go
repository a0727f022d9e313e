package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace/project"
)

// restriction is how far a kustomization may read.
type restriction int

const (
	ownFolder restriction = iota
	wholeRepository
	anywhere
)

func restrictionOf(request Request, settings project.Project) restriction {
	switch {
	case request.LoadAnywhere != nil && *request.LoadAnywhere:
		return anywhere
	case request.LoadAnywhere == nil && settings.LoadAnywhere:
		return wholeRepository
	}
	return ownFolder
}

// isForFlux reports whether the folders lie among Flux's Kustomizations.
// Those that none deploys for now were written for Flux all the same.
func (e *Evaluation) isForFlux(ctx context.Context) bool {
	if len(e.Scope.Roots) == 0 || e.Scope.Origin != Found && len(e.Scope.Clusters) == 0 {
		return false
	}
	return slices.ContainsFunc(e.indexUnits(ctx), func(file *unitFile) bool {
		return slices.ContainsFunc(file.units, func(u writtenUnit) bool { return u.kind.LoadsAnywhere })
	})
}

// loadLikeFlux lets kustomizations read all of the repository, unless a flag or a setting says how far they may.
// Call it before any is loaded.
func (e *Evaluation) loadLikeFlux() {
	e.loadsLikeFlux = true
	if e.request.LoadAnywhere == nil && !e.Scope.settings.LoadRootOnly {
		e.restriction = wholeRepository
		e.builder = e.newBuilder(e.config.Build, e.restriction, e.remotes.Resolver)
	}
}

// HasFluxClusters reports whether a folder, were it deployed, would be so by a Kustomization of one of the clusters.
func (e *Evaluation) HasFluxClusters() bool { return e.loadsLikeFlux && len(e.Scope.Clusters) > 0 }

func (e *Evaluation) newBuilder(options build.Options, reach restriction, remotes func(dir string) *remote.Resolver) *build.Builder {
	options.External = e.external()
	options.Loader.Files = e.Files
	options.Loader.Cache = e.cache
	options.Loader.Kustomize = e.kustomize
	options.Loader.Remotes = remotes
	options.Loader.Unrestricted = reach != ownFolder
	if reach == anywhere {
		options.Loader.Files = e.Files.Unconfined()
	}
	return build.New(options)
}

// external tells charts of the version of Kubernetes that objects are held to, unless they are to see another.
func (e *Evaluation) external() build.External {
	external := e.config.Build.External
	version := cmp.Or(e.request.Validation.KubeVersion, e.Scope.settings.KubeVersion)
	// A cluster also tells its patch release, on which a chart may count.
	if strings.Count(version, ".") == 1 {
		version += ".0"
	}
	external.Cluster.KubeVersion = cmp.Or(external.Cluster.KubeVersion, version)
	return external
}

// Inputs is all that a kustomization names, and what is wrong with that.
type Inputs struct {
	// Log is nil if the folder is not there.
	Log *reads.Log
	Err error
}

// MayBeReached reports whether some changes may alter a build. It is true if the build's inputs are not all known.
func (in Inputs) MayBeReached(changes *reads.Changes) bool {
	return in.Log == nil || errors.Is(in.Err, fs.ErrPermission) || changes.Reach(in.Log)
}

// Load says what a folder reads, at a fraction of the cost of building it.
func (e *Evaluation) Load(ctx context.Context, dir string) Inputs {
	return e.inputs.Get(dir, func() (Inputs, bool) {
		if e.previous != nil {
			if earlier, known := e.previous.inputs.Peek(dir); known && e.stillHolds(dir, earlier) {
				return earlier, true
			}
		}
		return e.loadAnew(ctx, dir), ctx.Err() == nil
	})
}

func (e *Evaluation) loadAnew(ctx context.Context, dir string) Inputs {
	log, err := e.builder.Load(ctx, dir)
	return Inputs{log, err}
}

// LoadAll is Load for many folders at once.
func (e *Evaluation) LoadAll(ctx context.Context, dirs []string) []Inputs {
	all := make([]Inputs, len(dirs))
	parallel.Each(len(dirs), func(i int) { all[i] = e.Load(ctx, dirs[i]) })
	return all
}

// stillHolds reports whether what the previous Evaluation has made of a folder is right for e too.
func (e *Evaluation) stillHolds(dir string, earlier Inputs) bool {
	if e.previous.restriction != e.restriction || earlier.MayBeReached(e.changes) {
		return false
	}
	// The way to the folder is in no Log, and a link on it may have changed.
	return e.Files.Resolve(dir).Path == earlier.Log.Dir
}

// Folder builds a folder, or the URL of one.
func (e *Evaluation) Folder(ctx context.Context, dir string) *Target {
	return e.folders.Get(dir, func() (*Target, bool) {
		if e.previous != nil {
			if earlier, known := e.previous.folders.Peek(dir); known && e.stillHolds(dir, Inputs{earlier.Inputs, earlier.err}) {
				return earlier, true
			}
		}
		return e.build(ctx, dir), ctx.Err() == nil
	})
}

// FolderName returns what reports call a folder.
func (e *Evaluation) FolderName(dir string) string {
	if filepath.IsAbs(dir) {
		return e.Files.Name(dir)
	}
	return dir
}

func (e *Evaluation) build(ctx context.Context, dir string) *Target {
	name := e.FolderName(dir)
	built, err := e.builder.Print(ctx, asPathIf(filepath.IsAbs(dir), name))
	t := &Target{Kind: Folder, Name: name, At: built.At, Inputs: built.Reads, report: built.Report, err: err, texts: e.Texts()}
	t.Charts = helm.Traced(built.Charts)
	for _, outcome := range built.Charts {
		if outcome.Loaded != nil {
			t.Loaded = append(t.Loaded, outcome.Loaded)
		}
	}
	if err != nil {
		// A remote that is not vendored fails kply build, so a folder is never just lacking.
		t.State = StateFailed
		return t
	}
	t.State = StateRendered
	t.Objects = e.describers.MarkSecretPatches(built.Objects, e.Texts())
	t.Documents = built.Documents
	if built.Objects.Trace {
		t.Builds = []build.Result{built}
	}
	return t
}

// asPathIf keeps the name of a folder that was found from being taken for a URL.
func asPathIf(isPath bool, name string) string {
	if isPath {
		return gitops.AsPath(name)
	}
	return name
}

// search looks under a folder, once.
func (e *Evaluation) search(ctx context.Context, root string) (discover.Found, error) {
	return e.searches.Get(ctx, root, func() (discover.Found, error) {
		if e.previous != nil && !slices.ContainsFunc(e.changes.Paths(), e.altersSearch) {
			if earlier, known := e.previous.searches.Peek(root); known {
				return earlier, nil
			}
		}
		return discover.SearchTracked(ctx, e.Files, root)
	})
}

// altersSearch is false for a changed file that is there at both times, unless it may have become a Component.
func (e *Evaluation) altersSearch(path string) bool {
	isPlainFile := func(at *Evaluation) bool {
		found := at.Files.Resolve(path)
		return found.IsFile() && found.Links == nil
	}
	return !isPlainFile(e) || !isPlainFile(e.previous) || slices.Contains(settings.FileNames(), filepath.Base(path))
}

// Search returns the kustomizations under the roots, and the folders that may hide more. It leaves out what is excluded.
func (e *Evaluation) Search(ctx context.Context) (discover.Found, error) {
	var all discover.Found
	for _, root := range e.Scope.Roots {
		if snapshot.IsMissing(e.Files.Resolve(root).Err) && e.isOneOfTwo {
			continue
		}
		found, err := e.search(ctx, root)
		if err != nil {
			return all, err
		}
		all.Dirs = append(all.Dirs, found.Dirs...)
		all.Unreadable = append(all.Unreadable, found.Unreadable...)
	}
	slices.Sort(all.Dirs)
	all.Dirs = slices.DeleteFunc(slices.Compact(all.Dirs), e.Scope.Excludes)
	all.Unreadable = slices.DeleteFunc(slices.Compact(all.Unreadable), func(u discover.Unreadable) bool { return e.Scope.Excludes(u.Dir) })
	return all, nil
}

// Tops returns, sorted, those of some folders that neither another of them includes, nor a unit that has been rendered.
func (e *Evaluation) Tops(ctx context.Context, dirs []string) []string {
	dirs = slices.DeleteFunc(slices.Clone(dirs), e.IsBuiltByUnit)
	return topsOf(dirs, e.LoadAll(ctx, dirs))
}

func topsOf(dirs []string, inputs []Inputs) (tops []string) {
	logOf := func(i int) *reads.Log { return cmp.Or(inputs[i].Log, &reads.Log{Dir: dirs[i]}) }
	included := map[string]bool{}
	for i := range dirs {
		for log := range logOf(i).All() {
			included[log.Dir] = included[log.Dir] || log.Dir != dirs[i]
		}
	}

	covered := map[string]bool{}
	take := func(i int) {
		tops = append(tops, dirs[i])
		for log := range logOf(i).All() {
			covered[log.Dir] = true
		}
	}
	for i, dir := range dirs {
		if !included[dir] {
			take(i)
		}
	}
	// Folders that include each other have no top.
	for i, dir := range dirs {
		if !covered[dir] {
			take(i)
		}
	}
	slices.Sort(tops)
	return tops
}
