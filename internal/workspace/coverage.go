package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// coverage is what the clusters of an Evaluation have read so far. It outlasts their Release.
type coverage struct {
	mu sync.Mutex
	// byUnits holds the files that units have read, and byEntries those that were read for entries.
	byUnits, byEntries map[string]bool
	// built holds the folders whose kustomizations are part of an entry, or of a unit that is not lacking.
	built map[string]bool
	// deployed holds the folders that units start from.
	deployed map[string]bool
}

func newCoverage() *coverage {
	return &coverage{byUnits: map[string]bool{}, byEntries: map[string]bool{}, built: map[string]bool{}, deployed: map[string]bool{}}
}

func (c *coverage) add(result *gitops.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addFiles(result.Reads, c.byEntries, true)
	for _, u := range result.Units {
		// What kply cannot render as a unit, it may still be able to build as a folder.
		c.addFiles(u.Reads, c.byUnits, !gitops.OnlyLacks(u.Err) || errors.Is(u.Err, remote.ErrNotVendored))
		for _, folder := range u.Reads.Includes {
			c.deployed[folder.Dir] = folder.Dir != result.Checkout
		}
		// A unit that follows a tag or another branch leads to these files all the same.
		for _, pin := range u.Pins {
			c.addFiles(pin.Reads, c.byUnits, false)
		}
	}
}

func (c *coverage) addFiles(log *reads.Log, files map[string]bool, isBuilt bool) {
	for each := range log.All() {
		for _, path := range each.Files {
			files[path] = true
			if isBuilt && slices.Contains(settings.FileNames(), filepath.Base(path)) {
				c.built[filepath.Dir(path)] = true
			}
		}
	}
}

// IsBuiltByUnit reports whether the kustomization of a folder is part of a cluster that has been rendered.
func (e *Evaluation) IsBuiltByUnit(dir string) bool {
	e.coverage.mu.Lock()
	defer e.coverage.mu.Unlock()
	return e.coverage.built[dir]
}

// IsReadByCluster reports whether a cluster that has been rendered has read a file.
func (e *Evaluation) IsReadByCluster(path string) bool {
	e.coverage.mu.Lock()
	defer e.coverage.mu.Unlock()
	return e.coverage.byUnits[path] || e.coverage.byEntries[path]
}

func (e *Evaluation) isReadByUnit(path string) bool {
	e.coverage.mu.Lock()
	defer e.coverage.mu.Unlock()
	return e.coverage.byUnits[path]
}

// isDormant reports whether a file that no unit reads lies in a folder that one deploys. It is then
// most likely switched off, as by a comment in a kustomization, and not the start of another cluster.
func (e *Evaluation) isDormant(path string) bool {
	e.coverage.mu.Lock()
	defer e.coverage.mu.Unlock()
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if e.coverage.deployed[dir] {
			return true
		}
	}
	return false
}

// Stray is a file that defines units, and that no cluster has read.
type Stray struct {
	// Path is absolute, and At is its first unit.
	Path string
	At   source.Location
	// IsDormant means that it lies in a folder which a unit deploys without it.
	IsDormant bool
	// ChartHint is set if it stands for a whole chart, and tells how to make that an entry.
	ChartHint string
}

// StrayAt reports whether the file at an absolute path is one. Ask once all clusters have been rendered.
func (e *Evaluation) StrayAt(path string) (Stray, bool) {
	if e.IsReadByCluster(path) || e.Scope.Excludes(path) {
		return Stray{}, false
	}
	file := e.unitFileAt(path)
	if file == nil || file.units == nil || e.isForeign(path) {
		return Stray{}, false
	}
	at := source.Location{File: e.Files.Name(path), Line: file.units[0].line}
	return Stray{Path: path, At: at, IsDormant: e.isDormant(path)}, true
}

// NoteStrays returns a note on the units that kply has seen while it looked for clusters, and has not taken
// for part of one. Ask once all clusters have been rendered.
func (e *Evaluation) NoteStrays(ctx context.Context) []diag.Diagnostic {
	if e.Scope.Origin != Found {
		return nil
	}
	return append(e.noteStrayFiles(ctx), e.noteStrayCharts(ctx)...)
}

func (e *Evaluation) noteStrayFiles(ctx context.Context) []diag.Diagnostic {
	var strays []Stray
	for _, file := range e.indexUnits(ctx) {
		// Where there are clusters, a release that none of them has is switched off.
		matters := file.mayStartCluster() || e.Scope.Clusters == nil
		if stray, is := e.StrayAt(file.path); is && matters && e.Scope.IsWhole && e.Scope.Searches(file.path) {
			strays = append(strays, stray)
		}
	}
	switch len(strays) {
	case 0:
		return nil
	case 1:
		return []diag.Diagnostic{diag.Coded(diag.NoCluster, strays[0].At, "no unit leads to this file")}
	}
	note := diag.Coded(diag.NoCluster, strays[0].At, "no unit leads to this file, or to %d more", len(strays)-1)
	for _, other := range strays[1:min(len(strays), 6)] {
		note.Related = append(note.Related, diag.Related{Location: other.At, Message: "nor to this one"})
	}
	return []diag.Diagnostic{note}
}
