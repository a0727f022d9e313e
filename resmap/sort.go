package resmap

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/resource"
)

// Sort orders the Resources by kind, then namespace, then name. It renumbers the slots.
func (m *ResMap) Sort(order settings.KindRanking) {
	type kind struct {
		settings.Kinds
		key settings.KindRank
	}
	type entry struct {
		kind  *kind
		place string
		slot  int
	}
	kinds := map[[2]string]*kind{}
	rankOf := order.Ranks()
	entries := make([]entry, 0, len(m.slots))
	for slot, r := range m.All() {
		id := r.Id()
		k := kinds[[2]string{id.APIVersion, id.Kind}]
		if k == nil {
			k = &kind{Kinds: settings.Kinds{Group: id.Group(), Version: id.Version(), Kind: id.Kind}}
			k.key = rankOf(k.Kinds)
			kinds[[2]string{id.APIVersion, id.Kind}] = k
		}
		// kustomize compares this text, not its parts, so namespace a-b precedes a.
		entries = append(entries, entry{k, cmp.Or(id.Namespace, "~X") + "|" + cmp.Or(id.Name, "~N"), slot})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.kind == b.kind:
			return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.slot, b.slot))
		case a.kind.Kind == "Namespace" && b.kind.Kind == "Namespace" && (a.kind.Group == "" || b.kind.Group == ""):
			// The real Namespace goes before others of that name.
			return b.kind.key.Compare(a.kind.key)
		}
		return a.kind.key.Compare(b.kind.key)
	})
	sorted := make([]*resource.Resource, len(entries))
	for i, e := range entries {
		sorted[i] = m.slots[e.slot]
	}
	m.slots = sorted
	m.paid = nil
	clear(m.indexes[:])
	m.facets = facets{}
}
