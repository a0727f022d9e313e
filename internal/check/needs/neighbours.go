package needs

import (
	"maps"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// neighbours finds the names of one kind and namespace that are worth comparing with another. It is filled on first use.
type neighbours struct {
	provided shortlists
	// common has the unmet names that are written more than once, or presumed.
	common     shortlists
	firstUse   map[key]source.Pos
	kinds      []string
	kindsAlike map[string][]string
	// unmetNamesakes holds under anyNamespace the first few unmet names that differ only in their namespace.
	unmetNamesakes map[key][]key
	// labelled holds what selectors can pick, by its kind and namespace, and by its unit.
	labelled       map[key][]*Provision
	labelledByUnit map[*unit][]*Provision
}

// shortlists holds names under keys that have none.
type shortlists map[key]func(name string) []string

func newShortlists(all []key) shortlists {
	names := map[key][]string{}
	for _, k := range all {
		names[k.named("")] = append(names[k.named("")], k.name)
	}
	lists := shortlists{}
	for where, some := range names {
		slices.Sort(some)
		lists[where] = diag.Shortlist(some)
	}
	return lists
}

func (s shortlists) around(name key) []string {
	if list := s[name.named("")]; list != nil {
		return list(name.name)
	}
	return nil
}

func (c *checker) findNeighbours() *neighbours {
	n := &c.neighbours
	if n.provided != nil {
		return n
	}
	isWanted := map[string]bool{namespaceKind: true, helmRelease: true, referenceGrant: true}
	for name := range c.unmet.users {
		isWanted[name.kind] = true
	}
	var provided []key
	for name := range c.byName {
		if isWanted[name.kind] {
			provided = append(provided, name)
		}
	}
	n.provided = newShortlists(provided)
	unmet := slices.Collect(maps.Keys(c.unmet.users))
	n.common = newShortlists(slices.DeleteFunc(unmet, func(name key) bool { return c.unmet.weightOf(name) < 2 }))
	n.kinds = slices.Sorted(maps.Values(c.kinds))
	n.kindsAlike = map[string][]string{}
	n.firstUse = map[key]source.Pos{}
	n.unmetNamesakes = map[key][]key{}
	for _, need := range c.unmet.needs {
		name := keyOf(need.Address)
		if _, isSeen := n.firstUse[name]; isSeen {
			continue
		}
		n.firstUse[name] = need.At
		if namesakes := n.unmetNamesakes[name.in(anyNamespace)]; len(namesakes) < maxNamesakes {
			n.unmetNamesakes[name.in(anyNamespace)] = append(namesakes, name)
		}
	}
	return n
}

func (n *neighbours) indexLabelled(provisions []*Provision) {
	n.labelled = map[key][]*Provision{}
	n.labelledByUnit = map[*unit][]*Provision{}
	for _, p := range provisions {
		if p.labels != nil {
			where := keyOf(p.Address).named("")
			n.labelled[where] = append(n.labelled[where], p)
			n.labelledByUnit[p.By.unit] = append(n.labelledByUnit[p.By.unit], p)
		}
	}
}

// near returns one Provision for each name that a Need could have meant. Its kind must be one that findNeighbours wants.
func (c *checker) near(need *Need) (found []*Provision) {
	for _, where := range keyOf(need.Address).seenFrom() {
		for _, name := range c.findNeighbours().provided.around(where) {
			found = append(found, c.byName[where.named(name)][0])
		}
	}
	return found
}

// kindsSpeltLike returns those of the cluster that a kind is a typo for.
func (c *checker) kindsSpeltLike(kind string) []string {
	n := c.findNeighbours()
	alike, isKnown := n.kindsAlike[kind]
	if !isKnown {
		alike = slices.DeleteFunc(slices.Clone(n.kinds), func(other string) bool { return !diag.IsTypo(kind, other) })
		n.kindsAlike[kind] = alike
	}
	return alike
}

// nearLabelled returns some of what a selector could have meant, that of its own unit first.
func (c *checker) nearLabelled(need *Need) []*Provision {
	const most = 256
	if c.neighbours.labelled == nil {
		c.neighbours.indexLabelled(c.provisions)
	}
	own := c.neighbours.labelledByUnit[need.Of.unit]
	others := c.neighbours.labelled[keyOf(need.Address)]
	return slices.DeleteFunc(slices.Concat(own[:min(len(own), most)], others[:min(len(others), most)]), func(p *Provision) bool {
		return p.Kind != need.Kind || p.Namespace != need.Namespace && p.Namespace != "" && need.Namespace != ""
	})
}
