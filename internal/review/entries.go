package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// ErrNoKustomization is the cause of the error for roots that have only units, of which "no change" would say too much.
var ErrNoKustomization = errors.New("there is no kustomization")

// noKustomization returns the error for roots in which no kustomization was found.
// If they have no units either, there is none: nothing in them can change a cluster.
func (w Workspace) noKustomization(roots []string) error {
	if !slices.ContainsFunc(roots, holdsUnits) {
		return nil
	}
	return diag.Errorf(source.Pos{}, "%w under %s", ErrNoKustomization, strings.Join(w.names(roots), " or ")).
		Hint("for a cluster of Flux or Argo CD, give --entry")
}

func holdsUnits(root string) (found bool) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // The search for kustomizations has named what cannot be read.
		switch {
		case err == nil && entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case err == nil && entry.Type().IsRegular() && definesUnits(path):
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// definesUnits is false for a file that cannot be read.
func definesUnits(path string) bool {
	if !gitops.IsYAML(path) {
		return false
	}
	text, _ := budget.New(budget.Aside).ReadFile(path)
	return unitPattern().Match(text)
}

var unitPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^apiVersion: (kustomize|helm)\.toolkit\.fluxcd\.io/|^apiVersion: argoproj\.io/.*\nkind: Application`)
})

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

// unitsWithoutEntry points out the changed files that define units, and that are in none of the
// logs, and those that defined units at a revision, which may be nil, and are deleted.
func (w Workspace) unitsWithoutEntry(changed []string, then *gittree.Tree, logs []*reads.Log, isSearched func(path string) bool) (notes []diag.Diagnostic) {
	read := filesRead(logs)
	for _, path := range changed {
		if read[path] || !isSearched(path) {
			continue
		}
		switch info, err := os.Stat(path); {
		case err == nil && info.Mode().IsRegular() && definesUnits(path):
			notes = append(notes, coded(diag.NoEntry, source.Location{File: w.name(path)}, "this file has changed, and defines some"))
		case errors.Is(err, fs.ErrNotExist) && then != nil && definedUnits(then, path):
			notes = append(notes, coded(diag.NoEntry, source.Location{File: w.name(path)}, "this file is deleted, and defined some"))
		}
	}
	return notes
}

// definedUnits is definesUnits at a revision.
func definedUnits(then *gittree.Tree, path string) bool {
	name, inside := then.Name(path)
	if !inside || !gitops.IsYAML(path) {
		return false
	}
	text, _ := fs.ReadFile(then, name)
	return unitPattern().Match(text)
}
