package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// ErrNoKustomization is the cause of the error for roots with nothing in them, of which "no change" would say too much.
var ErrNoKustomization = errors.New("there is no kustomization")

func (w Workspace) noKustomization(roots []string) error {
	return diag.Errorf(source.Pos{}, "%w under %s", ErrNoKustomization, strings.Join(w.names(roots), " or ")).
		Hint("for a cluster of Flux or Argo CD, give --entry")
}

// allowDeletedEntries returns clusters that take an entry for empty if the change deletes it.
func (r *revision) allowDeletedEntries(clusters []Cluster) []Cluster {
	isDeleted := func(entry string) bool {
		path := r.now.Absolute(entry)
		name, inside := r.tree.Name(path)
		_, then := r.tree.Lstat(name)
		_, now := os.Lstat(path)
		return inside && then == nil && errors.Is(now, fs.ErrNotExist) && !r.isCutOff(path, &reads.Log{Paths: []string{path}})
	}
	clusters = slices.Clone(clusters)
	for i, c := range clusters {
		clusters[i].Render = func(ctx context.Context, options gitops.Options) (gitops.Result, error) {
			options.IsDeleted = isDeleted
			return c.Render(ctx, options)
		}
	}
	return clusters
}

// unitsWithoutEntry points out the changed files that define units, and that none of the pairs reads.
func (r *revision) unitsWithoutEntry(pairs []Pair, isSearched func(path string) bool) (notes []diag.Diagnostic) {
	read := filesRead(pairs)
	unit := regexp.MustCompile(`(?m)^apiVersion: (kustomize|helm)\.toolkit\.fluxcd\.io/|^apiVersion: argoproj\.io/.*\nkind: Application`)
	for _, path := range r.changed {
		if read[path] || !gitops.IsYAML(path) || !isSearched(path) {
			continue
		}
		if text, _ := budget.New(budget.Aside).ReadFile(path); unit.Match(text) { // What cannot be read gets no note.
			notes = append(notes, coded(diag.NoEntry, source.Location{File: r.now.name(path)}, "this file has changed, and defines some"))
		}
	}
	return notes
}
