package kply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/outtree"
)

// StaleFile is a file in an output tree whose source is gone.
type StaleFile = outtree.StaleFile

// WriteTree writes each unit that was rendered to dir/KIND/NAMESPACE/NAME.yaml, and returns the
// files there of units that are gone. With prune it removes those, if kply wrote them as they are.
//
// It replaces no input, and no file that was written for another cluster.
func (r *Rendering) WriteTree(ctx context.Context, dir string, prune bool) ([]StaleFile, error) {
	if errors.Is(r.files.Resolve(dir).Err, snapshot.ErrOutside) {
		return nil, asError(fmt.Errorf("cannot write to %s: %w", dir, snapshot.ErrOutside))
	}
	tree, err := outtree.Open(ctx, dir)
	if err != nil {
		return nil, asError(err)
	}
	defer tree.Close()

	var errs []error
	for _, unit := range r.Units {
		if unit.State == UnitRendered {
			errs = append(errs, tree.Stage(fileOf(unit.String()), unit.YAML(), fileOf(unit.Parent)))
		}
	}
	outcome, err := tree.Commit(ctx, outtree.Options{
		Source: r.source(ctx), Inputs: atomicfile.NewInputs(r.Inputs), IsGone: r.isGone, IsUntried: r.isUntried, Prune: prune,
	})
	for _, unit := range r.Units {
		errs = append(errs, outcome.Failed[fileOf(unit.String())])
	}
	return outcome.Stale, asError(errors.Join(append(errs, err)...))
}

func fileOf(unit string) string {
	if unit == "" {
		return ""
	}
	return unit + ".yaml"
}

// isGone is asked of a file that this Rendering has not written. What a unit that
// is not rendered would have led to is not known, so then nothing is known to be gone.
func (r *Rendering) isGone(name string) bool {
	parts := strings.Split(name, "/")
	return r.Complete && len(parts) == 3 && strings.HasSuffix(name, ".yaml") && slices.Contains(r.kinds, parts[0])
}

func (r *Rendering) isUntried(name string) bool {
	return slices.ContainsFunc(r.Unseen, func(u *Unit) bool { return fileOf(u.String()) == name })
}
