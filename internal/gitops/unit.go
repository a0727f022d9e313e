package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Id names a unit.
type Id struct{ Kind, Namespace, Name string }

// String returns KIND/NAMESPACE/NAME.
func (id Id) String() string { return id.Kind + "/" + id.Namespace + "/" + id.Name }

func (id Id) compare(other Id) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
}

// Unit is a unit, and what came of rendering it.
type Unit struct {
	Id
	// Definition is the unit's own object, as the cluster has it.
	Definition *resource.Resource
	// Parent is the unit that renders Definition. It is nil for a unit of an entry.
	Parent *Unit

	// Output has no Objects if Err is set.
	Output
	Err    error
	Report *diag.Reporter
	// Reads tells what was read, even past a failure.
	Reads *reads.Log
	// Builds holds, under Trace, the builds of its folders that have succeeded.
	Builds []build.Result
	// Pins holds the revisions of local repositories that were read in place of their working trees.
	Pins []Pin
	// HandedOn holds the working trees that it names as sources of the units that it would make.
	HandedOn []string
	// IsLeaf tells that, even if it failed, it has asked for all of its remotes and can make no units.
	IsLeaf bool

	controller Controller
	// rendered is the Definition that was rendered last, or nil.
	rendered *resource.Resource
	lookups  []lookup
	// postponed holds the keys of the work that was left undone.
	postponed []string
	// missesData tells that it looked in vain for a ConfigMap or a Secret.
	missesData bool
	// unreadable tells of a file or a folder that the controller has, and kply cannot see into.
	unreadable error
	// needsSubmodules tells that the controller checks out those of one of its sources.
	needsSubmodules bool
	// above is the Report of the rendering that made Definition, whose Secrets may be in it.
	above *diag.Reporter
	// cost is what the rendering and its builds have spent.
	cost int64
	// rival is another definition, meant for another cluster.
	rival *resource.Resource
}

// Shown is String for reports and messages, without the parts that were made from a Secret's value.
func (u *Unit) Shown() string {
	ref := secret.ShownRef(objectid.Ref{Kind: u.Kind, Namespace: u.Id.Namespace, Name: u.Name}, u.Definition.Node())
	return Id{ref.Kind, ref.Namespace, ref.Name}.String()
}

// At returns where the unit is defined.
func (u *Unit) At() source.Pos { return placeOf(u.Definition) }

// placeOf goes by the kind, since a prefix moves the place of the name to the kustomization.
func placeOf(object *resource.Resource) source.Pos {
	return source.Of(node.Get(object.Node(), "kind")).Or(source.Of(object.Node()))
}

// Resources returns the objects of u, if it has any.
func (u *Unit) Resources() []*resource.Resource {
	if u.Objects == nil {
		return nil
	}
	return u.Objects.Resources()
}

// Consulted returns the objects of the cluster that u looked up and found.
func (u *Unit) Consulted() []*resource.Resource {
	var all []*resource.Resource
	for _, l := range u.lookups {
		all = append(all, l.answer...)
	}
	return all
}

// MissesData reports whether u looked for a ConfigMap or a Secret that is not there.
func (u *Unit) MissesData() bool { return u.missesData }

// Print returns each object as YAML and the warnings, or else an error that holds those too.
func (u *Unit) Print(ctx context.Context, files *source.Set, policy diag.Policy) (documents emit.Stream, warnings []diag.Diagnostic, err error) {
	if err = u.Err; err == nil {
		documents, err = u.Objects.Print(ctx)
	}
	if warnings, err = u.Report.Conclude(files, policy, diag.At(u.At(), err)); err != nil {
		return nil, nil, err
	}
	return documents, warnings, nil
}

func (u *Unit) reset(own *budget.Budget) {
	u.Output, u.Err, u.Builds, u.Report, u.Reads = Output{}, nil, nil, new(diag.Reporter).Spending(own), new(reads.Log)
	u.cost = 0
	if u.above != nil {
		u.Report.WithholdLike(u.above)
	}
	u.IsLeaf, u.Pins, u.HandedOn, u.unreadable, u.needsSubmodules = false, nil, nil, nil, false
	u.rendered, u.lookups, u.postponed, u.missesData = u.Definition, nil, nil, false
}

func (u *Unit) isStale(c *cluster) bool {
	return u.rendered == nil || !sameSpec(u.rendered, u.Definition) ||
		slices.ContainsFunc(u.lookups, func(l lookup) bool { return l.isStale(c) })
}

// lack is the cause of an error that more input would mend.
type lack string

func (l lack) Error() string { return string(l) }

// Lackf returns an error that is no fault of the unit: kply only lacks something
// to render it. Give it a Hint that says what to supply.
func Lackf(at source.Pos, format string, args ...any) *diag.Problem {
	return diag.Errorf(at, "%w", lack(fmt.Sprintf(format, args...)))
}

// OnlyLacks reports whether u has failed, and only for want of input.
func (u *Unit) OnlyLacks() bool { return u.Err != nil && onlyLacks(u.Err) }

func onlyLacks(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(each error) bool { return !onlyLacks(each) })
	}
	_, lacks := errors.AsType[lack](err)
	return lacks || errors.Is(err, remote.ErrNotVendored)
}
