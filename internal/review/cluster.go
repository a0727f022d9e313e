package review

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// Cluster is the units that some entries lead to.
type Cluster struct {
	// Name tells it from others, and Prefix, which may be empty, goes before the names of its units.
	Name, Prefix string
	// Start is its first entry.
	Start string
	// Validator, if set, checks the units that a change reaches.
	Validator *validate.Validator
	// Render completes the options, and renders it. It is called concurrently.
	Render func(context.Context, gitops.Options) (gitops.Result, error)
}

// state is a cluster at one time.
type state struct {
	gitops.Result
	err         error
	byId        map[gitops.Id]*gitops.Unit
	anyRendered bool
	// rename gives the files of a side the names that they have in the working tree.
	rename func(Side) Side
	// validator also knows the CRDs of the cluster.
	validator func() *validate.Validator
}

func optionsFor(wanted map[gitops.Id]bool) gitops.Options {
	return gitops.Options{Trace: true, Wanted: func(id gitops.Id) bool { return wanted[id] }}
}

func (c Cluster) state(ctx context.Context, options gitops.Options) *state {
	s := &state{byId: map[gitops.Id]*gitops.Unit{}, rename: func(side Side) Side { return side }}
	s.Result, s.err = c.Render(ctx, options)
	s.validator = sync.OnceValue(func() *validate.Validator { return c.Validator.WithCRDs(manifest.Roots(s.Objects())) })
	for _, u := range s.Units {
		s.byId[u.Id], s.anyRendered = u, s.anyRendered || u.Err == nil
	}
	return s
}

// now is the state of the working tree, without the charts that can wait.
func (c Cluster) now(ctx context.Context) *state {
	options := optionsFor(nil)
	options.FindSkipped = true
	return c.state(ctx, options)
}

// isEmpty tells a cluster with no units from one that failed.
func (s *state) isEmpty() bool { return errors.Is(s.err, gitops.ErrNoUnits) }

func (s *state) isBroken() bool { return s.err != nil && !s.isEmpty() }

// skippedAndReached returns the HelmReleases that are not rendered for want of helm, and whose charts have changed.
func (s *state) skippedAndReached(changes *reads.Changes) []*gitops.Unit {
	return slices.DeleteFunc(slices.Clone(s.Skipped), func(u *gitops.Unit) bool { return !changes.Reach(u.Reads) })
}

// reaches reports whether a change may alter what a unit itself reads.
func reaches(changed []string, changes *reads.Changes, u *gitops.Unit) bool {
	// Rules in any folder may turn Flux's usual ones off.
	isRules := func(path string) bool { return filepath.Base(path) == flux.IgnoreFile }
	return changes.Reach(u.Reads) || u.Kind != "Application" && u.Kind != "ApplicationSet" && slices.ContainsFunc(changed, isRules) ||
		// A lock or a vendored copy that is gone or damaged fails a unit before it has read any of it.
		u.Err != nil && slices.ContainsFunc(changed, isVendoring)
}

// mayHideReads reports whether a unit that kply could not render has a source under
// a folder. It may then read any file there, and so may the units that it defines.
func (s *state) mayHideReads(u *gitops.Unit, top string) bool {
	if u.Err == nil || u.IsLeaf {
		return false
	}
	// If nothing is rendered, nothing is known. Another repository is then most likely this one, under a URL that git does not know.
	if !s.anyRendered {
		return true
	}
	if !u.OnlyLacks() {
		return false
	}
	for log := range u.Reads.All() {
		if log.Dir != "" && isWithin(top, log.Dir) {
			return true
		}
	}
	return slices.ContainsFunc(u.HandedOn, func(dir string) bool { return isWithin(top, dir) })
}

// side returns one state of a unit. other is the unit in the other state, if that has it.
func (s *state) side(ctx context.Context, id gitops.Id, other *gitops.Unit) Side {
	u := s.byId[id]
	if u == nil {
		return s.rename(Side{Err: s.whyUnknown(other)})
	}
	side := Side{Read: u.Reads}
	documents, warnings, err := u.Print(ctx, s.Files, diag.Policy{})
	if side.Warnings, side.Err = warnings, err; err == nil {
		side.Side = diff.Side{Objects: u.Resources(), Documents: documents, Removed: u.Objects.Removed(), Files: s.Files}
	}
	return s.rename(side)
}

func (s *state) entrySide(ctx context.Context, other *state) Side {
	objects := s.Unowned(new(diag.Reporter), other.Result)
	documents, err := objects.Print(ctx)
	side := Side{Read: s.Reads}
	if side.Warnings, side.Err = objects.Report.Conclude(s.Files, diag.Policy{}, err); side.Err == nil {
		side.Side = diff.Side{Objects: objects.Resources(), Documents: documents, Files: s.Files}
	}
	return s.rename(side)
}

// onlyLacks reports whether a unit of either state, or else the nearest one above it that s has, only lacks an input in s.
func (s *state) onlyLacks(u *gitops.Unit) bool {
	for ; u != nil; u = u.Parent {
		if own := s.byId[u.Id]; own != nil {
			return own.OnlyLacks()
		}
	}
	return false
}

// whyUnknown returns an error if a unit of the other state may be missing from s only because of a failure.
func (s *state) whyUnknown(missing *gitops.Unit) error {
	if s.isBroken() {
		return s.err
	}
	for ; missing != nil; missing = missing.Parent {
		if above := s.byId[missing.Id]; above != nil && above.Err != nil {
			return diag.Resolve(s.Files, diag.Errorf(above.At(), "it comes from %s, which is not rendered", above.Shown()))
		} else if above != nil {
			break
		}
	}
	return nil
}
