package resmap

import (
	"cmp"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// A facet is a part of an object that selectors ask about. Those that tell most objects apart come first.
type facet int

const (
	nameFacet facet = iota
	labelFacet
	annotationFacet
	namespaceFacet
	kindFacet
	groupFacet
	versionFacet
	facetCount
)

// facets holds the slots under every text that they have ever had in a facet.
type facets struct {
	// searches counts the searches so far. The indexes are built on first use after plainSearches.
	searches int
	indexes  [facetCount]*pattern.Index
}

const (
	// plainSearches is how often reading every object is cheaper than indexing them.
	plainSearches = 16
	// fewCandidates is how many objects are cheaper to try than to narrow down further.
	fewCandidates = 8
)

// A clue is something that all objects have which a selector picks.
type clue struct {
	facet facet
	// Such an object has one of the texts, or else a text with all the literals.
	texts, literals []string
}

// find returns lists that together hold the slots which may fit.
func (c clue) find(index *pattern.Index) (lists [][]int, count int) {
	for _, text := range c.texts {
		lists = append(lists, index.Equal(text))
		count += len(index.Equal(text))
	}
	if c.texts == nil {
		slots := index.Containing(c.literals...)
		return [][]int{slots}, len(slots)
	}
	return lists, count
}

func (s *Selector) clues(yield func(clue) bool) {
	ofId := func(f facet, part pattern.Whole) bool {
		if text, ok := part.Only(); ok {
			return yield(clue{facet: f, texts: []string{text}})
		}
		literals := part.Literals()
		return len(literals) == 0 || yield(clue{facet: f, literals: literals})
	}
	// An object must get as far as a bad selector, and the index has no bookkeeping.
	ofLabels := func(f facet, selector labels.Selector) bool {
		return selector == nil || s.badLabels != nil || s.wantsHistory || labelClues(f, selector, yield)
	}
	_ = ofId(nameFacet, s.name) && ofLabels(labelFacet, s.labels) && ofLabels(annotationFacet, s.annotations) &&
		ofId(namespaceFacet, s.namespace) && ofId(kindFacet, s.kind) && ofId(groupFacet, s.group) && ofId(versionFacet, s.version)
}

func labelClues(f facet, selector labels.Selector, yield func(clue) bool) bool {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		c := clue{facet: f}
		switch r.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			for _, value := range r.ValuesUnsorted() {
				c.texts = append(c.texts, r.Key()+"="+value)
			}
		case selection.Exists, selection.GreaterThan, selection.LessThan:
			c.texts = []string{r.Key()}
		case selection.NotEquals, selection.NotIn, selection.DoesNotExist:
		}
		if c.texts != nil && !yield(c) {
			return false
		}
	}
	return true
}

// Candidates yields, in order, the slots and Resources that s picks by any id that
// they have had, and perhaps others. It spares many searches a reading of all.
func (m *ResMap) Candidates(s *Selector) iter.Seq2[int, *resource.Resource] {
	return m.candidates(s.clues)
}

func (m *ResMap) candidates(clues iter.Seq[clue]) iter.Seq2[int, *resource.Resource] {
	var fewest [][]int
	count := len(m.slots)
	m.facets.searches++
	if m.facets.searches > plainSearches && count > fewCandidates {
		for c := range clues {
			if lists, found := c.find(m.facetIndex(c.facet)); found < count {
				fewest, count = lists, found
			}
			if count <= fewCandidates {
				break
			}
		}
	}
	if !m.Report.Budget().Spend(source.Pos{}, int64(count)*visitCost) {
		return func(func(int, *resource.Resource) bool) {}
	}
	if fewest == nil {
		return m.All()
	}
	slots := slices.Concat(fewest...)
	slices.Sort(slots)
	return func(yield func(int, *resource.Resource) bool) {
		for i, slot := range slots {
			if (i == 0 || slot != slots[i-1]) && m.slots[slot] != nil && !yield(slot, m.slots[slot]) {
				return
			}
		}
	}
}

func (m *ResMap) facetIndex(f facet) *pattern.Index {
	if m.facets.indexes[f] == nil {
		m.facets.indexes[f] = new(pattern.Index)
		for slot := range m.All() {
			m.addFacet(f, slot)
		}
	}
	return m.facets.indexes[f]
}

// refacet adds what a slot holds now to the indexes that exist.
func (m *ResMap) refacet(slot int) {
	for f, index := range m.facets.indexes {
		if index != nil {
			m.addFacet(facet(f), slot)
		}
	}
}

func (m *ResMap) addFacet(f facet, slot int) {
	index := m.facets.indexes[f]
	r := m.slots[slot]
	addPairs := func(pairs *yaml.Node) {
		const longestValue = 63 // No selector can name a longer one.
		for key, value := range node.Entries(pairs) {
			index.Add(slot, key.Value)
			if len(value.Value) <= longestValue {
				index.Add(slot, key.Value+"="+value.Value)
			}
		}
	}
	addIds := func(part func(resource.ResId) string) {
		index.Add(slot, part(r.Id()))
		for id := range r.PreviousIds() {
			index.Add(slot, part(id))
		}
	}
	switch f { //nolint:exhaustive // facetCount is none.
	case nameFacet:
		addIds(func(id resource.ResId) string { return id.Name })
	case labelFacet:
		addPairs(node.Get(r.Outline(), "metadata", "labels"))
	case annotationFacet:
		addPairs(node.Get(r.Outline(), "metadata", "annotations"))
	case namespaceFacet:
		index.Add(slot, m.Namespace(r.Id()))
		addIds(func(id resource.ResId) string { return cmp.Or(id.Namespace, "default") })
	case kindFacet:
		addIds(func(id resource.ResId) string { return id.Kind })
	case groupFacet:
		index.Add(slot, r.Id().Group())
	case versionFacet:
		index.Add(slot, r.Id().Version())
	}
}
