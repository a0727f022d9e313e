package resmap

import (
	"cmp"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/resource"
)

// What a ResMap takes beside nodes, in bytes.
const (
	// slotCost is for a slot and its entries in the indexes.
	slotCost = 96
	// editCost is for a Resource, a previous id and a revision.
	editCost = 256
	// documentCost is for printing one object, beside its text.
	documentCost = 192
	// visitCost is for the time of trying a selector on one object.
	visitCost = 2
)

// Err returns why Set has left an edit undone: it would have nested too deep, or
// taken too much memory. Printing fails with the same error.
func (m *ResMap) Err() error { return cmp.Or(m.refusal, m.Report.Overspent()) }

// pay reports whether an edit may be kept. The nodes that it replaces are garbage
// if an edit of this ResMap made them, and no revision holds on to them. Then
// most of their price goes towards the new ones.
func (m *ResMap) pay(slot int, step resource.Step, r *resource.Resource) bool {
	b := m.Report.Budget()
	at := step.At.Or(source.Of(r.Outline()))
	old, edited := m.slots[slot].Outline(), r.Outline()
	if !crd.Is(r.Id().Ref()) || outline.Is(old) != outline.Is(edited) {
		old, edited = m.slots[slot].Node(), r.Node()
	}
	change := growth.Compare(old, edited, b.Left())
	if change.TooDeep {
		m.refusal = cmp.Or(m.refusal, diag.At(at, growth.TooDeep()))
		return false
	}
	added := change.Added + editCost
	freed := int64(0)
	if !m.Trace {
		if slot >= len(m.paid) {
			m.paid = append(m.paid, make([]int64, len(m.slots)-len(m.paid))...)
		}
		freed = min(change.Removed, m.paid[slot], added)
		m.paid[slot] += added - freed
	}
	m.Report.Settle()
	return b.Spend(at, added-freed+freed/8)
}
