package explain

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// patchIndex answers, for many fields, which line of one patch is about each.
type patchIndex struct {
	root   *yaml.Node
	finder *yamlpath.Finder
	places map[source.Pos]bool
	// For a JSON patch, lastOn and lastWithin hold the number, from 1, of the last operation
	// on a pointer, and on it or anything beneath. Pointers end in a slash here.
	lastOn, lastWithin map[string]int
	// items holds, for a list of a merge patch, the first item that starts with each key and value.
	items map[*yaml.Node]map[string]map[string]int
}

func (h *History) indexOf(patch *yaml.Node) *patchIndex {
	if p := h.patches[patch]; p != nil {
		return p
	}
	p := &patchIndex{
		root: patch, finder: &h.finder, places: map[source.Pos]bool{},
		lastOn: map[string]int{}, lastWithin: map[string]int{}, items: map[*yaml.Node]map[string]map[string]int{},
	}
	p.addPlaces(patch)
	p.addOperations()
	h.patches[patch] = p
	return p
}

func (p *patchIndex) addPlaces(n *yaml.Node) {
	p.places[source.Of(n)] = true
	for _, child := range n.Content {
		p.addPlaces(child)
	}
}

func (p *patchIndex) addOperations() {
	for i, operation := range node.Items(p.root) {
		op := node.Text(operation, "op")
		if op != "test" {
			p.addOperation(i+1, strings.TrimSuffix(node.Text(operation, "path"), "/-"))
		}
		if op == "move" {
			p.addOperation(i+1, node.Text(operation, "from"))
		}
	}
}

func (p *patchIndex) addOperation(number int, pointer string) {
	if pointer == "" {
		return
	}
	p.lastOn[pointer+"/"] = number
	for _, above := range pointersTo(pointer + "/") {
		p.lastWithin[above] = number
	}
}

// pointersTo returns the starts of a pointer that end in a slash.
func pointersTo(pointer string) []string {
	var starts []string
	for i := range len(pointer) {
		if pointer[i] == '/' {
			starts = append(starts, pointer[:i+1])
		}
	}
	return starts
}

func (p *patchIndex) holds(at source.Pos) bool { return p.places[at.Public()] }

// place finds the line that removed or moved a field: such a line leaves no node of its own in the object.
func (p *patchIndex) place(path []*link) source.Pos {
	if node.IsList(p.root) {
		return p.operationOn(path)
	}
	part := p.root
	for _, step := range path {
		next := cmp.Or(p.itemFor(part, step.item), p.finder.Get(part, step.key))
		if next == nil {
			break
		}
		part = next
	}
	return source.Of(p.finder.Get(part, "$patch")).Or(source.Of(part))
}

// itemFor returns the first item of a patch's list that has the first key of its
// own in common with an item of an object, or nil.
func (p *patchIndex) itemFor(list, item *yaml.Node) *yaml.Node {
	if item == nil || !node.IsList(list) {
		return nil
	}
	if p.items[list] == nil {
		p.items[list] = byFirstEntry(list)
	}
	first := len(list.Content)
	for key, byValue := range p.items[list] {
		if i, ok := byValue[node.Text(item, key)]; ok {
			first = min(first, i)
		}
	}
	if first == len(list.Content) {
		return nil
	}
	return list.Content[first]
}

func byFirstEntry(list *yaml.Node) map[string]map[string]int {
	byKey := map[string]map[string]int{}
	for i, item := range slices.Backward(list.Content) {
		entries := node.Without(item, "$patch").Content
		if !node.IsMap(item) || len(entries) == 0 || !node.IsScalar(entries[1]) {
			continue
		}
		key := entries[0].Value
		if byKey[key] == nil {
			byKey[key] = map[string]int{}
		}
		byKey[key][entries[1].Value] = i
	}
	return byKey
}

// operationOn returns the last operation on a field, on what holds it or on what it holds.
func (p *patchIndex) operationOn(path []*link) source.Pos {
	var keys []string
	for _, step := range path {
		keys = append(keys, step.key)
	}
	pointer := yamlpath.Of(keys...).Pointer() + "/"
	last := p.lastWithin[pointer]
	for _, above := range pointersTo(pointer) {
		last = max(last, p.lastOn[above])
	}
	if last == 0 {
		return source.Pos{}
	}
	return source.Of(p.root.Content[last-1])
}
