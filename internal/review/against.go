package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
)

// Against is a comparison of the working tree with a git revision.
type Against struct {
	Revision string
	// Dirs names the folders to compare. With none, all under Roots that the change affects are.
	Dirs, Roots []string
	// Clusters are compared unit by unit. With any, no Roots means none, and not the whole repository.
	Clusters []Cluster
	// Excluded tells in which absolute paths under Roots not to look.
	Excluded func(path string) bool
	// Now builds the working tree, Copy a copy of the revision on disk, and what At returns the revision in place.
	Now, Copy BuildFunc
	At        func(*gittree.Tree) BuildFunc
}

// Diff compares the two states of each folder.
func (w Workspace) Diff(ctx context.Context, against Against, options Options) (*Result, error) {
	roots := w.roots(against.Roots)
	searches := len(against.Dirs) == 0 && (len(against.Roots) > 0 || len(against.Clusters) == 0)
	if len(against.Dirs) > 0 {
		roots = []string{w.repositoryOf(against.Dirs[0])}
	} else if !searches {
		roots = []string{w.repositoryOf(against.Clusters[0].Start)}
	}
	r, err := w.openRevision(ctx, roots[0], against.Revision)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if !isWithin(r.top, root) {
			return nil, outsideRepository(w.name(root), r.top)
		}
	}
	selected := selection{revision: r, folders: map[string]*folder{}}
	if searches {
		err = selected.addAffected(ctx, roots)
	} else {
		err = selected.addNamed(ctx, against.Dirs)
	}
	if err != nil {
		return nil, err
	}
	if len(against.Clusters)+len(selected.folders)+len(selected.unaffected)+len(selected.unreadable) == 0 {
		if err := w.noKustomization(roots); err != nil {
			return nil, err
		}
	}
	old := &past{revision: r, inPlace: against.At(r.tree), onDisk: against.Copy}
	defer old.close()
	changes := old.changesOf(ctx, against.Clusters)
	if searches {
		selected.drop(against.Excluded, changes)
	}
	folders := slices.SortedFunc(maps.Values(selected.folders), func(a, b *folder) int { return cmp.Compare(a.Name, b.Name) })
	old.buildAll(ctx, folders, against.Now)

	c := comparison{Options: options, then: "at " + against.Revision}
	for _, each := range selected.unreadable {
		c.leaveOut(Pair{Name: w.name(each.Dir)}, "cannot be searched for kustomizations", each.Err)
	}
	c.result.Unchanged = w.names(selected.unaffected)
	pairs := pairsOf(folders)
	for _, change := range changes {
		pairs = append(pairs, c.addCluster(ctx, change)...)
	}
	for i := range pairs {
		pairs[i].excuse(c.Policy)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.warn("", r.unversionedInputs(pairs)...)
	if searches && len(against.Clusters) == 0 {
		isSearched := func(path string) bool { return isWithinAny(roots, path) && !against.Excluded(path) }
		c.warn("", w.unitsWithoutEntry(r.changed, r.tree, logsOf(pairs), isSearched)...)
	}
	return c.run(pairs)
}

func cutOff(name string) error {
	return diag.Errorf(source.Pos{}, "%s needs files outside the sparse checkout", name).Hint("add their folders with git sparse-checkout add")
}

func outsideRepository(dir, top string) error {
	return fmt.Errorf("%s lies outside the git repository at %s", dir, top)
}

// folder is a kustomization at two times.
type folder struct {
	Pair
	// path is absolute.
	path string
	// spare tells that it matters only if another has moved from it.
	spare bool
}

// selection is the folders to compare.
type selection struct {
	*revision
	folders    map[string]*folder
	unaffected []string
	unreadable []discover.Unreadable
}

// add keeps the first of what is said of a folder.
func (s *selection) add(path string, f folder) {
	if s.folders[path] == nil {
		f.path, f.Name = path, s.now.name(path)
		s.folders[path] = &f
	}
}

// drop takes out the folders that are excluded, and those that are compared as parts of units.
func (s *selection) drop(excluded func(string) bool, clusters []*clusterChange) {
	inUnits := map[string]bool{}
	for _, c := range clusters {
		for _, u := range c.after.Units {
			for log := range u.Reads.All() {
				inUnits[log.Dir] = true
			}
		}
	}
	isDropped := func(path string) bool { return inUnits[path] || excluded(path) }
	maps.DeleteFunc(s.folders, func(path string, _ *folder) bool { return isDropped(path) })
	s.unaffected = slices.DeleteFunc(s.unaffected, isDropped)
	s.unreadable = slices.DeleteFunc(s.unreadable, func(u discover.Unreadable) bool { return excluded(u.Dir) })
}

func (s *selection) addNamed(ctx context.Context, dirs []string) error {
	anyNew := false
	for _, dir := range dirs {
		// A link inside the repository is followed on each side, since it may have changed.
		path := s.now.absolute(dir)
		if !isWithin(s.top, path) {
			path = withoutLinks(path)
		}
		if !isWithin(s.top, path) {
			return outsideRepository(dir, s.top)
		}
		was, is := s.contentOf(ctx, path) != nothing, s.isCutOff(path, nil) || contentOf(ctx, nil, path) != nothing
		s.add(path, folder{Pair: Pair{Required: true, Was: was, Is: is || !was}})
		anyNew = anyNew || !was
	}
	if anyNew {
		for _, path := range s.deleted(ctx, []string{s.top}) {
			s.add(path, folder{Pair: Pair{Was: true}, spare: true})
		}
	}
	return nil
}

func (s *selection) addAffected(ctx context.Context, roots []string) error {
	found, err := s.reach(ctx, roots)
	if err != nil {
		return err
	}
	s.unaffected, s.unreadable = found.unaffected, found.unreadable
	for _, path := range found.affected {
		s.add(path, folder{Pair: Pair{Was: s.contentOf(ctx, path) == aKustomization, Is: true}})
	}
	for _, path := range s.deleted(ctx, roots) {
		s.add(path, folder{Pair: Pair{Was: true}})
	}
	return nil
}

// buildAll builds the sides that each folder has.
func (p *past) buildAll(ctx context.Context, folders []*folder, buildNow BuildFunc) {
	parallel.Each(len(folders), func(i int) {
		if f := folders[i]; f.Is {
			f.After = buildNow(ctx, f.Name)
		}
	})
	var changed []*folder
	for _, f := range folders {
		switch read := f.After.Read; {
		case f.Is && p.isCutOff(f.path, read):
			f.Obstacle = cutOff(f.Name)
		case errors.Is(f.After.Err, fs.ErrPermission):
			f.Obstacle = f.After.Err
		// The way to a named folder is in no Log, so a link on it may have changed unseen.
		case f.Was && read != nil && read.Dir == f.path && !(inputs{read, f.After.Err}).mayMeet(p.changes):
			f.Before = f.After
		case f.Was:
			changed = append(changed, f)
		}
		p.needed = append(p.needed, f.After.Read.Touched()...)
	}
	parallel.Each(len(changed), func(i int) { changed[i].Before = p.side(ctx, changed[i].path) })
}

// unversionedInputs points out the files that builds read and git ignores.
func (r *revision) unversionedInputs(pairs []Pair) []diag.Diagnostic {
	files := filesRead(logsOf(slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !p.Was })))
	var notes []diag.Diagnostic
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if r.tree.IsUnversioned(path) {
			notes = append(notes, coded(diag.IgnoredInput, source.Location{File: r.now.name(path)}, "it is taken to be the same on both sides"))
		}
	}
	return notes
}

// logsOf returns what the new sides read.
func logsOf(pairs []Pair) (logs []*reads.Log) {
	for _, p := range pairs {
		logs = append(logs, p.After.Read)
	}
	return logs
}

// filesRead passes over nil logs.
func filesRead(logs []*reads.Log) map[string]bool {
	files := map[string]bool{}
	for _, log := range logs {
		if log != nil {
			for _, path := range log.AllFiles() {
				files[path] = true
			}
		}
	}
	return files
}
