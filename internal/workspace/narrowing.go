package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace/project"
)

// widen makes both sides look where either would, and hold the new side to the stricter settings.
func (c *Change) widen() error {
	before, after := c.Before.Scope, c.After.Scope
	for _, root := range after.Roots {
		if !c.After.Files.Resolve(root).IsDir() && !c.Before.Files.Resolve(root).IsDir() {
			return fmt.Errorf("cannot search %s: there is no such folder", c.After.Files.Name(root))
		}
	}
	old, now := *before, *after
	roots := slices.Concat(now.Roots, old.Roots)
	slices.Sort(roots)
	var clusters []Cluster
	for _, pair := range c.Clusters {
		clusters = append(clusters, *cmp.Or(pair.After, pair.Before))
	}

	for _, e := range []*Evaluation{c.Before, c.After} {
		e.isOneOfTwo = true
		e.Scope.Roots = slices.Compact(slices.Clone(roots))
		e.Scope.Clusters = clusters
		e.Scope.excludes = func(path string) bool {
			if old.Searches(path) || now.Searches(path) {
				return false
			}
			return old.excludes(path) || now.excludes(path)
		}
	}
	after.waives = func(d diag.Diagnostic) bool { return old.waives(d) && now.waives(d) }
	after.settings.Hide = slices.DeleteFunc(slices.Clone(now.settings.Hide), func(rule project.Hide) bool {
		return !rule.IsAmong(old.settings.Hide)
	})
	after.settings.Outside = now.settings.Outside.Common(old.settings.Outside)
	after.settings.RequireSchemas = old.settings.RequireSchemas || now.settings.RequireSchemas
	return nil
}

// noteNarrowing says what kply will no longer look at, or no longer report, once the change is merged.
func (c *Change) noteNarrowing() {
	old, now := c.Before.Scope.settings, c.After.Scope.settings
	files := c.After.Files
	if now.Dir == "" || !c.Changes.Touch(now.Dir, project.FileName) {
		return
	}
	note := func(format string, args ...any) {
		c.Notes = append(c.Notes, diag.Coded(diag.NarrowedScope, source.Location{File: files.Name(now.File())}, format, args...))
	}
	written := func(pattern string) string { return strings.TrimPrefix(pattern, glob.Join(now.Dir, ".")+"/") }

	for _, pattern := range now.Exclude {
		if !slices.Contains(old.Exclude, pattern) {
			note("it excludes %s", written(pattern))
		}
	}
	for _, root := range c.Before.Scope.Roots {
		if !isWithinAny(c.After.Scope.Roots, root) && files.Resolve(root).IsDir() {
			note("the roots no longer cover all of %s", files.Name(root))
		}
	}
	for _, pair := range c.Clusters {
		isKept := func(cluster Cluster) bool { return cluster.Name == pair.Name }
		if pair.After != nil && !slices.ContainsFunc(c.After.Scope.Clusters, isKept) && now.ListsEntries {
			note("the entries leave out the cluster %s", pair.Name)
		}
	}
	for _, rule := range now.Ignore {
		switch {
		case slices.Contains(old.Ignore, rule):
		case rule.Path == "":
			note("it ignores %s", rule.Code)
		default:
			note("it ignores %s under %s", rule.Code, written(rule.Path))
		}
	}
	for _, rule := range now.Hide {
		if !rule.IsAmong(old.Hide) {
			note("it hides %s", rule.Field)
		}
	}
	for _, external := range now.Outside.External {
		if !slices.Contains(old.Outside.External, external) {
			note("it takes %s to come from outside", external)
		}
	}
	for _, provider := range now.Outside.Providers {
		if !slices.Contains(old.Outside.Providers, provider) {
			note("it takes each %s to provide a %s", provider.Kind, provider.Provides)
		}
	}
	if old.RequireSchemas && !now.RequireSchemas {
		note("it no longer requires schemas")
	}
}
