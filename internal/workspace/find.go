package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
)

// Where no entries are named, kply finds the clusters.
//
// It gathers the files that define units into candidates: see candidates.go. A folder that
// flux bootstrap has set up is a cluster. Any other candidate is one unless a unit of
// another renders it. The paths in the definitions tell which to try first, and rendering tells for sure.

// keptClusters is how many of the clusters that were rendered on the way are kept for the command.
const keptClusters = 4

type finder struct {
	*Evaluation
	// checkout is where the paths of units start.
	checkout string
	// taken holds the candidates that are clusters so far, of which the first few are rendered.
	taken    []*candidate
	rendered int
}

func (e *Evaluation) findClusters(ctx context.Context) (clusters []Cluster) {
	f := finder{Evaluation: e, checkout: gitops.CheckoutOf(e.Files, e.searchTop())}
	candidates := f.candidates(ctx)
	f.markNested(candidates)
	rank := func(c *candidate) int {
		switch {
		case c.isBootstrapped:
			return 0
		case c.isConventional && !c.seemsNested:
			return 1
		case !c.seemsNested:
			return 2
		}
		return 3
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(rank(a)-rank(b), depth(a.dir)-depth(b.dir), cmp.Compare(a.dir, b.dir))
	})
	for _, c := range candidates {
		if rank(c) <= 1 {
			f.taken = append(f.taken, c)
		} else if !f.isCovered(ctx, c) {
			f.try(ctx, c)
		}
	}
	f.tryCharts(ctx)
	f.dropCovered()

	for _, c := range f.taken {
		if cluster := f.clusterOf(c); e.Scope.reaches(e.Files, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	slices.SortFunc(clusters, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	// A candidate that was tried and dropped covers nothing.
	e.coverage = newCoverage()
	for _, cluster := range clusters {
		if kept, known := e.clusters.Peek(cluster.Name); known {
			e.coverage.add(kept.result)
		}
	}
	return clusters
}

func depth(path string) int { return strings.Count(path, string(filepath.Separator)) }

func (f *finder) clusterOf(c *candidate) Cluster {
	cluster := Cluster{Name: f.Files.Name(c.dir), Supplies: f.request.Supplies.over(Supplies{Plugins: f.Scope.settings.Plugins})}
	for _, path := range c.entries {
		cluster.Entries = append(cluster.Entries, f.Files.Name(path))
	}
	if len(c.entries) == 1 || c.dir == f.checkout {
		cluster.Name = cluster.Entries[0]
	}
	return cluster
}

// markNested finds the candidates that lie in a folder which a unit of another candidate names.
func (f *finder) markNested(candidates []*candidate) {
	owners := map[*unitFile][]*candidate{}
	for _, c := range candidates {
		for _, file := range c.files {
			owners[file] = append(owners[file], c)
		}
	}
	namedIn := map[string][]*unitFile{}
	for file := range owners {
		for _, dir := range f.foldersNamedIn(file) {
			namedIn[dir] = append(namedIn[dir], file)
		}
	}
	for _, c := range candidates {
		for dir := c.dir; dir != f.checkout && snapshot.Holds(f.checkout, dir); dir = filepath.Dir(dir) {
			for _, file := range namedIn[dir] {
				// Clusters that share a unit are not part of each other by that unit.
				if !slices.Contains(owners[file], c) {
					c.namedBy = append(c.namedBy, owners[file]...)
				}
			}
		}
		c.seemsNested = len(c.namedBy) > 0
	}
}

func (f *finder) foldersNamedIn(file *unitFile) []string {
	dirs := map[string]bool{}
	for _, unit := range file.units {
		for _, path := range unit.paths {
			dir := f.folderMeant(path, filepath.Dir(file.path))
			if dir != "" {
				dirs[dir] = true
			}
		}
	}
	return slices.Collect(maps.Keys(dirs))
}

// folderMeant returns the folder of the checkout that the path of a unit most likely means, whatever its source, or "".
// An artifact is often pushed from a folder below the top, so it also looks in those above the unit's own, home.
func (f *finder) folderMeant(path, home string) string {
	roots := []string{f.checkout}
	for dir := home; dir != f.checkout && snapshot.Holds(f.checkout, dir); dir = filepath.Dir(dir) {
		roots = append(roots, dir)
	}
	for _, root := range roots {
		dir := f.pathOfUnit(root, path)
		if dir.IsDir() {
			return dir.Asked
		}
	}
	return ""
}

// isCovered reports whether a candidate is part of the clusters so far, or would be if kply could render them.
func (f *finder) isCovered(ctx context.Context, c *candidate) bool {
	f.renderTaken(ctx)
	if c.isKustomization && f.isRead(c) {
		return true
	}
	if !c.isKustomization {
		c.drop(func(path string) bool { return f.IsReadByCluster(path) })
	}
	c.drop(func(path string) bool { return !c.isKustomization && f.isDormant(path) })
	isHidden := slices.ContainsFunc(c.namedBy, func(other *candidate) bool { return other.hidesUnits })
	// What names it may be covered itself, and then hides as much as what covers that.
	c.hidesUnits = isHidden
	return len(c.files) == 0 || isHidden || c.isKustomization && f.isDormant(c.dir)
}

// isRead reports whether units render all that a candidate starts with.
func (f *finder) isRead(c *candidate) bool {
	if c.isKustomization {
		return slices.ContainsFunc(settings.FileNames(), func(name string) bool { return f.isReadByUnit(filepath.Join(c.dir, name)) })
	}
	return !slices.ContainsFunc(c.files, func(file *unitFile) bool { return !f.isReadByUnit(file.path) })
}

func (f *finder) renderTaken(ctx context.Context) {
	for f.rendered < len(f.taken) {
		f.render(ctx, f.taken[f.rendered])
	}
}

// render renders the next of those that are taken.
func (f *finder) render(ctx context.Context, c *candidate) *Rendered {
	cluster := f.clusterOf(c)
	rendered := f.Render(ctx, cluster)
	f.rendered++
	if f.rendered > keptClusters {
		f.Release(cluster)
	}
	c.reads = map[string]bool{}
	c.hidesUnits = rendered.IsBroken()
	for _, unit := range rendered.Units {
		mayDefineUnits := unit.State != StateRendered && !unit.Unit.IsLeaf
		if !c.hidesUnits && mayDefineUnits {
			c.hidesUnits = f.namesFolderHere(c, rendered.Describe(unit).Paths)
		}
		for _, path := range unit.Inputs.AllFiles() {
			c.reads[path] = true
		}
	}
	return rendered
}

// namesFolderHere reports whether the checkout has a folder for one of the paths of a candidate's unit.
func (f *finder) namesFolderHere(c *candidate, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return f.folderMeant(path, c.dir) != "" })
}

// try takes a candidate. If its files turn out to start different clusters, it takes each of them instead.
func (f *finder) try(ctx context.Context, c *candidate) {
	f.taken = append(f.taken, c)
	rendered := f.render(ctx, c)
	disagree := errors.Is(rendered.err, gitops.ErrDefinedTwice) || rendered.result.HasRivals
	if !disagree || c.isKustomization || len(c.files) == 1 {
		return
	}
	f.dropLast(rendered)
	for _, file := range c.files {
		f.taken = append(f.taken, &candidate{dir: c.dir, files: []*unitFile{file}, entries: []string{file.path}})
	}
	f.renderTaken(ctx)
}

// dropLast takes back the candidate that has just been rendered.
func (f *finder) dropLast(rendered *Rendered) {
	f.clusters.Delete(rendered.Name)
	f.taken = f.taken[:len(f.taken)-1]
	f.rendered--
}

// dropCovered drops the clusters that a later one renders, unless they render that one too.
func (f *finder) dropCovered() {
	renders := func(a, b *candidate) bool {
		if b.isKustomization {
			return slices.ContainsFunc(settings.FileNames(), func(name string) bool { return a.reads[filepath.Join(b.dir, name)] })
		}
		return !slices.ContainsFunc(b.files, func(file *unitFile) bool { return !a.reads[file.path] })
	}
	all := slices.Clone(f.taken)
	f.taken = slices.DeleteFunc(f.taken, func(c *candidate) bool {
		return !c.isBootstrapped && f.isRead(c) && slices.ContainsFunc(all, func(other *candidate) bool {
			return other != c && renders(other, c) && !renders(c, other)
		})
	})
}
