package build

import (
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// graph holds which folder includes which, across all builds. It never gets a
// cycle, so builds that wait for each other's bases cannot deadlock.
type graph struct {
	mu sync.Mutex
	// includes holds, for each folder, the entry that names each included one.
	includes map[string]map[string]source.Pos
	included map[string]bool
	// remote holds the entries that are URLs.
	remote map[source.Pos]bool
	// invented counts the calls of vertexIn.
	invented atomic.Int64
}

// vertexIn returns a name of its own for a kustomization that is no file, so that
// what it includes is held against no other. Lying in dir, it cannot include dir.
func (g *graph) vertexIn(dir string) string {
	return filepath.Join(dir, "\x00"+strconv.FormatInt(g.invented.Add(1), 10))
}

// connect records that an entry of one folder names another, unless that would close a cycle.
func (g *graph) connect(from, to string, entry source.Pos, remote bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, known := g.includes[from][to]; known {
		return true
	}
	if from == to || g.entryLeading(to, from, nil, map[string]bool{}).Known() {
		return false
	}
	if g.includes == nil {
		g.includes = map[string]map[string]source.Pos{}
		g.included = map[string]bool{}
		g.remote = map[source.Pos]bool{}
	}
	if g.includes[from] == nil {
		g.includes[from] = map[string]source.Pos{}
	}
	g.includes[from][to] = entry
	g.included[to] = true
	if remote {
		g.remote[entry] = true
	}
	return true
}

// entryLeading returns the last entry of a way from one folder to another, if
// there is one that takes no closed entry.
func (g *graph) entryLeading(from, to string, closed map[source.Pos]bool, seen map[string]bool) source.Pos {
	if entry, ok := g.includes[from][to]; ok && !closed[entry] {
		return entry
	}
	for next, through := range g.includes[from] {
		if !seen[next] && !closed[through] {
			seen[next] = true
			if entry := g.entryLeading(next, to, closed, seen); entry.Known() {
				return entry
			}
		}
	}
	return source.Pos{}
}

// checkNotBelowBase refuses a kustomization that includes a folder above its
// own, which kustomize takes for a cycle. By URL it may: kustomize clones anew.
func (l *loading) checkNotBelowBase() error {
	g := &l.graph
	own := l.vertex
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.includes[own] == nil {
		return nil
	}
	for dir := own; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if !g.included[dir] {
			continue
		}
		if entry := g.entryLeading(own, dir, g.remote, map[string]bool{}); entry.Known() {
			return diag.Errorf(entry,
				"a kustomization cannot include a folder above its own: %s lies in %s", l.Name(l.dir.Path()), l.Name(dir)).
				Hint("move the base into a folder beside the overlay")
		}
	}
	return nil
}
