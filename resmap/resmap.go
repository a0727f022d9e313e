// Package resmap holds the ordered set of objects that transformers work on.
//
// # For programs
//
// Make one with [Of], hand it to transformers, and read it with [ResMap.Resources],
// [ResMap.YAML] and [ResMap.Warnings]. A transformer adds objects with [ResMap.Append].
//
// # Inside a build
//
// The rest of the package serves kply itself, and may change in any release.
// Objects live in numbered slots, and Set is the one gate through which they
// change: it keeps the indexes true and, when asked, records each revision.
package resmap

import (
	"errors"
	"iter"
	"slices"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// NoNamespace is the effective namespace of a cluster-scoped object. Selectors
// can match it, so it is spelt as kustomize spells it.
const NoNamespace = "_non_namespaceable_"

// Context is what a ResMap and its transformers need to know of the build.
type Context struct {
	// Schema decides scopes and merge keys. Nil is the built-in one.
	Schema *schema.Schema
	// Report takes the warnings.
	Report *diag.Reporter
	// Trace asks for every object's revisions to be recorded.
	Trace bool
	// Program is set while a build runs a transformer of a program's own. It
	// stands for the place of all that the transformer writes.
	Program source.Pos
	// HasMerged means that a merge patch has met an object, for which kustomize loads its built-in schema.
	HasMerged bool
}

// ResMap is an ordered set of Resources, indexed by their current and previous
// ids. It is not safe for concurrent use, but its Resources are.
type ResMap struct {
	Context

	slots []*resource.Resource
	// removed is kept only under Trace.
	removed []*resource.Resource
	// indexes are built on first use.
	indexes [indexKinds]*index
	facets  facets
	// definitions is built on first use, and dropped when a CRD comes, goes or changes.
	definitions *definitions
	// clashing means that two objects may have been given one id.
	clashing bool
	// suggestions counts the calls of Suggest.
	suggestions int
	// paid is, by slot, the cost of the nodes that edits of this ResMap have made.
	paid    []int64
	refusal error
}

// New returns an empty ResMap.
func New(ctx Context) *ResMap {
	if ctx.Report == nil {
		ctx.Report = new(diag.Reporter)
	}
	return &ResMap{Context: ctx}
}

// Fork returns a ResMap with the same Resources, to be edited on its own.
func (m *ResMap) Fork(rep *diag.Reporter) *ResMap {
	return &ResMap{
		Context:  Context{Schema: m.Schema, Report: rep, Trace: m.Trace},
		slots:    m.Resources(),
		removed:  m.Removed(),
		clashing: m.clashing,
		refusal:  m.refusal,
	}
}

// All yields the slots and their Resources in order. They may be Set meanwhile.
func (m *ResMap) All() iter.Seq2[int, *resource.Resource] {
	return func(yield func(int, *resource.Resource) bool) {
		for slot, r := range m.slots {
			if r != nil && !yield(slot, r) {
				return
			}
		}
	}
}

// Resources returns the Resources in order.
func (m *ResMap) Resources() []*resource.Resource {
	resources := make([]*resource.Resource, 0, len(m.slots))
	for _, r := range m.All() {
		resources = append(resources, r)
	}
	return resources
}

// Removed returns, under Trace, the Resources that were in m or in its bases and are no more.
func (m *ResMap) Removed() []*resource.Resource { return slices.Clip(m.removed) }

// At returns the Resource in a slot, or nil if it was removed.
func (m *ResMap) At(slot int) *resource.Resource { return m.slots[slot] }

// Namespace returns the effective namespace of a current id: NoNamespace for a
// cluster-scoped kind, and default where none is given.
func (m *ResMap) Namespace(id resource.ResId) string {
	switch {
	case m.Schema.ClusterScoped(id.APIVersion, id.Kind), schema.IsMendedScope(id.APIVersion, id.Kind, m.Report):
		return NoNamespace
	case id.Namespace == "":
		return "default"
	}
	return id.Namespace
}

// Append adds Resources, refusing those whose id is taken. The step is recorded
// for any that has no revision yet.
func (m *ResMap) Append(step resource.Step, resources ...*resource.Resource) error {
	if err := m.Report.Spend(step.At, int64(len(resources))*slotCost); err != nil {
		return err
	}
	m.slots = slices.Grow(m.slots, len(resources))
	var errs []error
	for _, r := range resources {
		step, r := m.admitted(nil, step, r)
		if other := m.holder(r, len(m.slots)); other != nil {
			errs = append(errs, duplicate(r, other, step.At))
			continue
		}
		r = m.withSecretsMarked(r)
		if m.Trace {
			r = r.Traced(step)
		}
		m.slots = append(m.slots, r)
		m.noteChangeOf(r)
		m.reindex(len(m.slots)-1, true)
		m.refacet(len(m.slots) - 1)
	}
	return errors.Join(errs...)
}

// AppendAll is Append for all of a finished ResMap.
func (m *ResMap) AppendAll(step resource.Step, other *ResMap) error {
	m.removed = append(m.removed, other.removed...)
	return m.Append(step, other.Resources()...)
}

func duplicate(r, other *resource.Resource, entry source.Pos) error {
	here, there := source.Of(r.Node()), source.Of(other.Node())
	if here == there {
		return diag.Errorf(entry.Or(here), "%s is included twice", r.Id()).Also(there, "it is defined here").
			Hint("include it once, or give each copy its own namePrefix, nameSuffix or namespace")
	}
	return diag.Errorf(here, "%s is defined twice", r.Id()).Also(there, "it is first defined here").
		Hint("remove or rename one, or turn the second into a patch")
}

// Set replaces the Resource in a slot by an edit of it. A nil or empty one is removed.
// An edit that passes a limit is left undone: see Err.
func (m *ResMap) Set(slot int, step resource.Step, r *resource.Resource) {
	old := m.slots[slot]
	if old != nil {
		step, r = m.admitted(old, step, r)
	}
	m.noteChangeOf(old)
	switch {
	case r == old:
		return
	case r == nil || node.IsEmpty(r.Outline()):
		m.slots[slot] = nil
		if m.Trace {
			m.removed = append(m.removed, old.Removed(step))
		}
		return
	case !m.pay(slot, step, r):
		return
	}
	r = m.withSecretsMarked(r)
	if m.Trace {
		r = r.Traced(step)
	}
	m.slots[slot] = r
	m.refacet(slot)
	if r.Id() != old.Id() {
		m.clashing = true
		secret.WithholdId(r.Outline(), m.Report)
		m.noteChangeOf(r)
		m.reindex(slot, false)
	}
}

// WithNamesakes returns some slots, and those of the objects to which an edit has given the id of one of them.
// kustomize picks the targets of a merge by their ids, and so cannot tell such objects apart.
func (m *ResMap) WithNamesakes(slots []int) []int {
	if !m.clashing {
		return slots
	}
	all := slices.Clone(slots)
	for _, slot := range slots {
		id := m.slots[slot].Id()
		for _, other := range m.Find(id) {
			if m.slots[other].Id() == id {
				all = append(all, other)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// CheckUnique refuses a ResMap in which edits have given two objects one id.
func (m *ResMap) CheckUnique() error {
	if !m.clashing {
		return nil
	}
	var errs []error
	for slot, r := range m.All() {
		if other := m.holder(r, slot); other != nil {
			errs = append(errs, diag.Errorf(source.Of(r.Node()), "two objects have become %s", r.Id()).
				Also(source.Of(other.Node()), "the other one is defined here"))
		}
	}
	m.clashing = errs != nil
	return errors.Join(errs...)
}
