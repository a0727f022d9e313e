package transformers

import (
	"slices"

	"github.com/kply/kply/resource"
)

// affixPool chooses among objects that a reference could mean, by the prefixes
// and suffixes that their names share with the object that holds it. Two stacks
// of affixes agree if the shorter is the outer end of the longer.
type affixPool struct {
	all []*referent
	// byDepths groups all by the heights of their stacks. It is filled on first use.
	byDepths map[depths][]*referent
	// byEnds indexes one group by the outer ends of its stacks.
	byEnds map[[2]depths]map[listKey][]*referent
}

type depths struct{ prefixes, suffixes int }

// narrowed returns, in order, the candidates that are left for a reference in holder.
func (p *affixPool) narrowed(holder *resource.Resource) []*referent {
	if len(p.all) <= 1 {
		return p.all
	}
	if p.byDepths == nil {
		p.byDepths = map[depths][]*referent{}
		p.byEnds = map[[2]depths]map[listKey][]*referent{}
		for _, r := range p.all {
			p.byDepths[depthsOf(r.Resource)] = append(p.byDepths[depthsOf(r.Resource)], r)
		}
	}
	// An empty stack agrees with any other, unless that leaves several.
	var loose, strict []*referent
	looseCount := 0
	own := depthsOf(holder)
	for group := range p.byDepths {
		shared := depths{min(own.prefixes, group.prefixes), min(own.suffixes, group.suffixes)}
		agreeing := p.index(group, shared)[outerEnds(holder, shared)]
		looseCount += len(agreeing)
		if len(agreeing) > 0 {
			loose = agreeing
		}
		if (own.prefixes == 0) == (group.prefixes == 0) && (own.suffixes == 0) == (group.suffixes == 0) {
			strict = append(strict, agreeing...)
		}
	}
	if looseCount <= 1 {
		return loose
	}
	slices.SortFunc(strict, bySlot)
	return strict
}

func (p *affixPool) index(group, shared depths) map[listKey][]*referent {
	index := p.byEnds[[2]depths{group, shared}]
	if index == nil {
		index = map[listKey][]*referent{}
		for _, r := range p.byDepths[group] {
			ends := outerEnds(r.Resource, shared)
			index[ends] = append(index[ends], r)
		}
		p.byEnds[[2]depths{group, shared}] = index
	}
	return index
}

func depthsOf(r *resource.Resource) depths {
	prefixes, suffixes := r.Affixes()
	return depths{len(prefixes), len(suffixes)}
}

func outerEnds(r *resource.Resource, d depths) listKey {
	prefixes, suffixes := r.Affixes()
	return listKeyOf(slices.Concat(prefixes[:d.prefixes], suffixes[:d.suffixes]))
}
