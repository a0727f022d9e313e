package explain

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/yaml/lineage"
)

// maxSearches bounds in how many states an item that is gone is looked for, since a later patch may put it back.
const maxSearches = 16

// listEdit is what one step did to a list.
type listEdit struct {
	pairing.Pairs[*yaml.Node]
	adds, removes bool
}

// editsOf returns what leads from each state of a list to the next. It keeps its results, since every item asks for the same.
func (h *History) editsOf(t thread) []listEdit {
	edits, isKnown := h.edits[&t[0]]
	if isKnown {
		return edits
	}
	for i := range t[1:] {
		pairs := h.paired(t[i].node, t[i+1].node)
		edits = append(edits, listEdit{pairs, slices.Contains(pairs.OldOf, pairing.None), slices.Contains(pairs.NewOf, pairing.None)})
	}
	h.edits[&t[0]] = edits
	return edits
}

// indexesOf returns where an item is in each state, given its index in one. Patches move items, and may remove them for a while.
func (h *History) indexesOf(t thread, known, index int) []int {
	edits := h.editsOf(t)
	indexes := slices.Repeat([]int{pairing.None}, len(t))
	indexes[known] = index
	for _, direction := range []int{-1, 1} {
		last := known
		searches := 0
		for i := known + direction; i >= 0 && i < len(t) && searches < maxSearches; i += direction {
			edit := &edits[min(i, i-direction)]
			counterparts, mayReturn := edit.NewOf, edit.adds
			if direction < 0 {
				counterparts, mayReturn = edit.OldOf, edit.removes
			}
			switch {
			case last == i-direction:
				indexes[i] = counterparts[indexes[last]]
			case mayReturn:
				searches++
				indexes[i] = h.paired(t[last].node, t[i].node).NewOf[indexes[last]]
			}
			if indexes[i] != pairing.None {
				last = i
			}
		}
	}
	return indexes
}

// item returns the thread of the item that is at an index in one state.
func (h *History) item(t thread, known, index int) thread {
	indexes := h.indexesOf(t, known, index)
	var child thread
	// An item that is gone keeps the path at which it stood last.
	path := &link{parent: t[0].path, key: strconv.Itoa(index)}
	for i, at := range indexes {
		list := &t[i]
		var item *yaml.Node
		if at != pairing.None {
			item = list.node.Content[at]
		}
		isSame := i > 0 && item == child[len(child)-1].node
		if item != nil && (!isSame || at != indexes[i-1]) {
			path = &link{parent: list.path, key: strconv.Itoa(at), item: item}
		}
		if isSame {
			continue
		}
		now := state{step: list.step, node: item, path: path}
		if item != nil {
			now.value = itemOf(list.value, at)
			now.shown = shownPart(list.shown, itemOf(list.shown, at))
		}
		child = append(child, now)
	}
	return child
}

func itemOf(list any, index int) any {
	if items, _ := list.([]any); index < len(items) {
		return items[index]
	}
	return nil
}

func (h *History) paired(before, after *yaml.Node) pairing.Pairs[*yaml.Node] {
	lists := [2]*yaml.Node{before, after}
	pairs, ok := h.pairs[lists]
	if !ok {
		pairs = lineage.Items(before, after)
		h.pairs[lists] = pairs
	}
	return pairs
}
