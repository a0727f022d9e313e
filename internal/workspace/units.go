package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/outtree"
	"github.com/kply/kply/internal/support/source"
)

// UnitKinds lists the kinds of all units.
func UnitKinds() (names []string) {
	for _, kind := range describers().Kinds() {
		names = append(names, kind.Name)
	}
	return append(names, gitops.ChartKind)
}

// Pick returns the units whose KIND/NAMESPACE/NAME ends in a name, or is that without its namespace. With "" it returns all.
func (r *Rendered) Pick(name string) ([]*Target, error) {
	isOther := func(unit *Target) bool {
		id := unit.Unit.Id
		return name != "" && !strings.HasSuffix("/"+id.String(), "/"+name) && name != id.Kind+"/"+id.Name
	}
	picked := slices.DeleteFunc(slices.Clone(r.Units), isOther)
	if len(picked) > 0 || name == "" {
		return picked, nil
	}
	if unseen := slices.DeleteFunc(slices.Clone(r.Unseen), isOther); len(unseen) > 0 {
		return nil, diag.Failure(unseen[0].WhyNotRendered(), nil)
	}
	var names []string
	for _, unit := range r.Units {
		names = append(names, unit.Unit.Shown(), path.Base(unit.Unit.Shown()))
	}
	problem := diag.Errorf(source.Pos{}, "there is no unit %s", name).
		Hint("kply render -o tree lists them").
		Hint(diag.DidYouMean(name, names))
	said := diag.Of(problem)
	for _, unit := range r.Units {
		// It may be among the objects of one that is not rendered.
		if !unit.Unit.IsLeaf {
			said = append(said, unit.WhyNotRendered()...)
		}
	}
	return nil, diag.Failure(said, nil)
}

// PickOne is Pick, and fails if a name fits several units.
func (r *Rendered) PickOne(name string) ([]*Target, error) {
	picked, err := r.Pick(name)
	if name == "" || len(picked) <= 1 {
		return picked, err
	}
	var names []string
	for _, unit := range picked {
		names = append(names, unit.Name)
	}
	return nil, diag.Errorf(source.Pos{}, "%s fits %d units: %s", name, len(picked), strings.Join(names, ", ")).
		Hint("give more of its name")
}

// Waits returns, for each unit, the names of those that must be ready before it.
// That is what it depends on, and the siblings in the wave before its own.
func (r *Rendered) Waits() map[*Target][]string {
	type wave struct {
		parent *gitops.Unit
		number int
	}
	members := map[wave][]string{}
	numbers := map[*gitops.Unit][]int{}
	described := map[*Target]gitops.Description{}
	for _, unit := range r.Units {
		described[unit] = r.Describe(unit)
		own := wave{unit.Unit.Parent, described[unit].Wave}
		if members[own] == nil {
			numbers[own.parent] = append(numbers[own.parent], own.number)
		}
		members[own] = append(members[own], unit.Unit.String())
	}

	waits := map[*Target][]string{}
	for _, unit := range r.Units {
		for _, other := range described[unit].WaitsFor {
			other.Namespace = cmp.Or(other.Namespace, unit.Unit.Namespace)
			waits[unit] = append(waits[unit], other.String())
		}
		parent := unit.Unit.Parent
		earlier := slices.DeleteFunc(slices.Clone(numbers[parent]), func(number int) bool { return number >= described[unit].Wave })
		if parent != nil && len(earlier) > 0 {
			waits[unit] = append(waits[unit], members[wave{parent, slices.Max(earlier)}]...)
		}
	}
	return waits
}

// OutputSource returns what tells the cluster from others that are written to the same tree. It runs git, so it is asked only for such a tree.
func (r *Rendered) OutputSource() func(context.Context) outtree.Source {
	files := r.evaluation.Files
	checkout := r.result.Checkout
	entries := r.Entries
	return func(ctx context.Context) outtree.Source { return OutputSource(ctx, files, checkout, entries) }
}

// OutputSource describes some paths of a checkout to an output tree.
func OutputSource(ctx context.Context, files *snapshot.Snapshot, checkout string, paths []string) outtree.Source {
	from := outtree.Source{Exists: func(name string) bool {
		return !snapshot.IsMissing(files.Resolve(snapshot.Join(checkout, name)).Err)
	}}
	var urls []string
	if files.Top(checkout) != "" {
		urls = files.Repository(checkout).RemoteURLs(ctx)
	}
	if len(urls) > 0 {
		// A URL may hold a name that is not for the readers of the tree.
		from.Repository = fmt.Sprintf("%.6x", sha256.Sum256([]byte(gitops.ComparableURL(urls[0]))))
	}
	for _, path := range paths {
		name, err := filepath.Rel(checkout, files.Real(path))
		if err != nil {
			name = path
		}
		from.Paths = append(from.Paths, filepath.ToSlash(name))
	}
	slices.Sort(from.Paths)
	return from
}
