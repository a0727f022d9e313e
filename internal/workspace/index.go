package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/outtree"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// unitFile is what a file says of units as it is written, before any patch or variable.
type unitFile struct {
	path  string
	units []writtenUnit
	// revisions are the git revisions that its units and sources follow.
	revisions []string
	// isFaulty means that it may have more, in a part that is a template or cannot be parsed.
	isFaulty bool
	// hasStartingKind means that its text, which may be a template, has a unit that is more than the installation of a chart, or of Flux.
	hasStartingKind bool
}

// writtenUnit is the definition of a unit, without its object.
type writtenUnit struct {
	id   gitops.Id
	kind gitops.Kind
	line int
	// paths are those of its gitops.Description.
	paths []string
}

// mayStartCluster reports whether the file has a unit that is more than the installation of a chart.
func (f *unitFile) mayStartCluster() bool {
	return slices.ContainsFunc(f.units, func(u writtenUnit) bool {
		return !u.kind.InstallsChart && (u.id.Kind != fluxInstance || u.paths != nil)
	})
}

// indexUnits returns the files of the repository that define units or their sources.
// It leaves out what is not the repository's own: rendered output, other checkouts, and what git ignores.
func (e *Evaluation) indexUnits(ctx context.Context) []*unitFile {
	index, _ := e.index.Get(ctx, struct{}{}, func() ([]*unitFile, error) {
		earlier, isSame := e.unchangedIndex()
		if isSame {
			return earlier, nil
		}
		found, _ := e.search(ctx, e.searchTop()) // The search for kustomizations names what cannot be read.
		files := make([]*unitFile, len(found.Manifests))
		parallel.Each(len(files), func(i int) { files[i] = e.unitFileAt(found.Manifests[i]) })
		files = slices.DeleteFunc(files, func(f *unitFile) bool { return f == nil || e.isForeign(f.path) })
		return e.withoutIgnored(ctx, files), nil
	})
	return index
}

// unchangedIndex returns that of the previous Evaluation, if each changed file says of units what it did then.
func (e *Evaluation) unchangedIndex() (_ []*unitFile, isSame bool) {
	if e.previous == nil || e.previous.searchTop() != e.searchTop() {
		return nil, false
	}
	earlier, isKnown := e.previous.index.Peek(struct{}{})
	altersIndex := func(path string) bool {
		return e.altersSearch(path) || !reflect.DeepEqual(e.unitFileAt(path), e.previous.unitFileAt(path))
	}
	return earlier, isKnown && !slices.ContainsFunc(e.changes.Paths(), altersIndex)
}

// searchTop is Top, unless a root lies outside that. The units are then those of the root's repository.
func (e *Evaluation) searchTop() string {
	top := e.Top()
	if len(e.Scope.Roots) > 0 && !snapshot.Holds(top, e.Scope.Roots[0]) {
		return cmp.Or(e.Files.Top(e.Scope.Roots[0]), e.Scope.Roots[0])
	}
	return top
}

// isForeign reports whether a file or a folder lies in a part of a chart, in another checkout or in rendered output.
func (e *Evaluation) isForeign(path string) bool {
	dir := filepath.Dir(path)
	return e.foreign.Get(dir, func() (bool, bool) {
		top := e.searchTop()
		if dir == top || !snapshot.Holds(top, dir) {
			return false, true
		}
		isChartPart := slices.Contains([]string{"templates", "charts", "ci"}, filepath.Base(dir)) &&
			e.Files.Exists(filepath.Dir(dir), "Chart.yaml")
		return isChartPart || e.Files.Top(dir) == dir || e.Files.Exists(dir, outtree.RecordName) || e.isForeign(dir), true
	})
}

func (e *Evaluation) withoutIgnored(ctx context.Context, files []*unitFile) []*unitFile {
	top := e.Files.Top(e.searchTop())
	if top == "" {
		return files
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.path)
	}
	ignored := map[string]bool{}
	for _, path := range e.Files.Repository(top).Ignored(ctx, paths...) {
		ignored[path] = true
	}
	return slices.DeleteFunc(files, func(f *unitFile) bool { return ignored[f.path] })
}

// unitFileAt returns nil for a file that says nothing of units, or cannot be read.
func (e *Evaluation) unitFileAt(path string) *unitFile {
	found := e.Files.Resolve(path)
	if !found.IsFile() || found.Links != nil || !discover.IsYAML(path) {
		return nil
	}
	return e.unitFiles.Get(e.Files.Version(found), func() (*unitFile, bool) {
		data, _ := e.Files.ReadFile(path)
		return parseUnitFile(path, data), true
	})
}

// parseUnitFile parses only the documents that mention a controller, and passes over those that are faulty.
// They may be templates, and the faults of the others are for their builds to report.
func parseUnitFile(path string, data []byte) *unitFile {
	text, err := yamlread.Decode(new(source.Set), path, data)
	if err != nil || !mentionsController(text.Text) {
		return nil
	}
	file := &unitFile{path: path}
	all := describers()
	file.hasStartingKind = slices.ContainsFunc(all.Kinds(), func(kind gitops.Kind) bool {
		return !kind.InstallsChart && kind.IsWrittenIn(text.Text)
	})
	firstLine := 1
	for document := range strings.SplitAfterSeq(text.Text, "\n---") {
		if mentionsController(document) && !strings.Contains(document, "\nkind: CustomResourceDefinition") {
			file.add(all, document, firstLine)
		}
		firstLine += strings.Count(document, "\n")
	}
	if file.units == nil && file.revisions == nil && !file.isFaulty {
		return nil
	}
	return file
}

func mentionsController(text string) bool {
	return strings.Contains(text, "fluxcd.") || strings.Contains(text, "argoproj.io")
}

func (f *unitFile) add(all gitops.Controllers, document string, firstLine int) {
	var texts source.Set
	objects, err := manifest.ReadApplied(texts.Add(f.path, document), new(diag.Reporter))
	f.isFaulty = f.isFaulty || err != nil
	for _, object := range objects {
		described := all.Describe(object)
		f.revisions = append(f.revisions, described.Revisions...)
		if d, isUnit := all.Claim(object); isUnit {
			line := firstLine - 1 + texts.Locate(gitops.PlaceOf(object)).Line
			f.units = append(f.units, writtenUnit{id: d.Id, kind: d.Kind, line: line, paths: described.Paths})
		}
	}
}
