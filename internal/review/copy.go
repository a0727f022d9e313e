package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
)

// Copy is a revision of the repository in a temporary folder.
type Copy struct{ past *past }

// Open finds a revision of the repository around a path. The caller must Close the Copy.
func (w Workspace) Open(ctx context.Context, path, revision string) (Copy, error) {
	r, err := w.openRevision(ctx, w.repositoryOf(path), revision)
	return Copy{&past{revision: r}}, err
}

// Write writes the files. What the logs name is copied from the working tree if git ignores it.
func (c Copy) Write(ctx context.Context, logs []*reads.Log) error {
	for _, log := range logs {
		c.past.needed = append(c.past.needed, log.Touched()...)
	}
	return c.past.copyToDisk(ctx)
}

// Path returns the absolute path that stands for one of the working tree.
func (c Copy) Path(path string) string { return c.past.inCopy(path) }

// Brought returns those diagnostics of the working tree that the Copy has no like of, on whatever line.
// An error is brought also if it has spread to one of those builds that the Copy has built.
func (c Copy) Brought(own, now []diag.Diagnostic, built []string) []diag.Diagnostic {
	type finding struct {
		at      source.Location
		message string
	}
	own = c.past.renamedFromCopy(Side{Warnings: own}).Warnings
	brought := newWarnings(own, now)
	before, after := errorsByBuild(own), errorsByBuild(now)
	for _, name := range built {
		original := c.past.now.name(c.Original(c.past.now.absolute(name)))
		brought = append(brought, newWarnings(before[name], after[original])...)
	}
	isBrought := map[finding]bool{}
	for _, d := range brought {
		isBrought[finding{d.Location, d.Message}] = true
	}
	return slices.DeleteFunc(slices.Clone(now), func(d diag.Diagnostic) bool { return !isBrought[finding{d.Location, d.Message}] })
}

func errorsByBuild(all []diag.Diagnostic) map[string][]diag.Diagnostic {
	errs := map[string][]diag.Diagnostic{}
	for _, d := range all {
		for _, name := range d.Builds {
			if d.Severity == diag.SeverityError {
				errs[name] = append(errs[name], d)
			}
		}
	}
	return errs
}

// Deleted returns the absolute paths in the Copy of the kustomizations that the working tree lacks.
func (c Copy) Deleted(ctx context.Context) (dirs []string) {
	for _, dir := range c.past.deleted(ctx, []string{c.past.top}) {
		dirs = append(dirs, c.Path(dir))
	}
	return dirs
}

// StillBroken returns a warning for a build that fails in both states, if the change reaches it: its failure may hide more.
func (c Copy) StillBroken(name string, log *reads.Log) (warning diag.Diagnostic, reached bool) {
	return coded(diag.NotCompared, source.Location{}, name+" is changed, and cannot be checked, as it does not build"), log == nil || c.past.changes.Reach(log)
}

// Close removes the files.
func (c Copy) Close() { c.past.close() }

// Original is the reverse of Path.
func (c Copy) Original(path string) string {
	if name, inside := diskpath.NameIn(c.past.export, path); inside {
		return filepath.Join(c.past.top, name)
	}
	return path
}

// Absolute returns the absolute path of a folder, without symbolic links.
func (w Workspace) Absolute(path string) string { return withoutLinks(w.absolute(path)) }
