package yamlread

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const mergeKey = "<<"

// resourceMerge is the rule of kustomize's resource reader: the map's own keys
// win, then those of the earlier source.
//
// That reader takes a source as it is written, unless a plain alias has named
// it before. A source's own "<<" is then one more key, which stays in the tree:
// what it holds is merged when the object is printed, and no transformer sees it.
func resourceMerge(e *expander, m *yaml.Node, depth int) ([]*yaml.Node, error) {
	sources, err := onlyMergeSources(m)
	if err != nil {
		return nil, err
	}
	// The first key of that name goes even if it is quoted, and merges nothing.
	written := node.Without(m, mergeKey)
	borrowed, err := e.borrow(written, sources)
	if err != nil {
		return nil, err
	}
	content, err := e.expandEach(written.Content, depth+1)
	if err != nil {
		return nil, err
	}
	content = slices.Clip(content)
	for _, l := range borrowed {
		for _, n := range [...]*yaml.Node{l.key, l.value} {
			if l.from.Kind == yaml.AliasNode {
				n, err = e.through(l.from, n, depth+1)
			} else {
				n, err = e.expand(n, depth+1)
			}
			if err != nil {
				return nil, err
			}
			content = append(content, n)
		}
	}
	return content, nil
}

// A loan is an entry of a merge source, which is a map or an alias to one.
type loan struct{ key, value, from *yaml.Node }

// borrow returns the entries of sources that m lacks. They are in kustomize's
// order, last source first, which decides what has been named before what.
func (e *expander) borrow(m *yaml.Node, sources []*yaml.Node) ([]loan, error) {
	const own = -1
	var loans []loan
	places := make(map[string]int, len(m.Content)/2)
	for key := range node.Entries(m) {
		places[key.Value] = own
	}
	for _, from := range slices.Backward(sources) {
		offered := e.target(from)
		if err := e.chargeKeys(offered, from); err != nil {
			return nil, err
		}
		for key, value := range node.Entries(offered) {
			if i, taken := places[key.Value]; !taken {
				places[key.Value] = len(loans)
				loans = append(loans, loan{key, value, from})
			} else if i != own && loans[i].from != from {
				loans[i] = loan{key, value, from}
			}
		}
	}
	return loans, nil
}

// settingsMerge is the rule for kustomization files, whose reader assigns
// entries from the top down: "<<" beats the keys above it and yields to those
// below. Among its sources the earlier wins.
func settingsMerge(e *expander, m *yaml.Node, depth int) ([]*yaml.Node, error) {
	// Going up from the bottom, the first to set a key keeps it. setBy holds the
	// key that did so, which may be a "<<".
	var reversed []*yaml.Node
	setBy := map[string]*yaml.Node{}
	for i := len(m.Content) - 2; i >= 0; i -= 2 {
		key := m.Content[i]
		if key.Tag == node.TagMerge && key.Value == mergeKey {
			offered, err := e.offered(m.Content[i+1], depth)
			if err != nil {
				return nil, err
			}
			for j := 0; j < len(offered); j += 2 {
				if name := offered[j].Value; setBy[name] == nil {
					setBy[name] = key
					reversed = append(reversed, offered[j+1], offered[j])
				}
			}
			continue
		}
		own, err := e.expandEach(m.Content[i:i+2], depth+1)
		if err != nil {
			return nil, err
		}
		if by := setBy[own[0].Value]; by != nil && by.Tag == node.TagMerge {
			e.warnOverridden(key, by)
			continue
		}
		setBy[own[0].Value] = key
		reversed = append(reversed, own[1], own[0])
	}
	slices.Reverse(reversed)
	return reversed, nil
}

func (e *expander) warnOverridden(key, merge *yaml.Node) {
	if len(e.aliases) == 0 { // Otherwise it has been said where the anchor is.
		e.rep.Warn(diag.DuplicateKey, source.Of(key), "the << below it sets it again").
			Hint("move << above the keys that are to override it").Also(source.Of(merge), "this one counts")
	}
}

// offered returns the expanded keys and values under a "<<" of a kustomization
// file, strongest first.
func (e *expander) offered(value *yaml.Node, depth int) ([]*yaml.Node, error) {
	sources, err := mergeSources(value)
	if err != nil {
		return nil, err
	}
	// Counting a source as one level down bounds merges nested in merges.
	sources, err = e.expandEach(sources, depth+1)
	if err != nil {
		return nil, err
	}
	var offered []*yaml.Node
	for _, from := range sources {
		if err := e.chargeKeys(from, value); err != nil {
			return nil, err
		}
		for i := len(from.Content) - 2; i >= 0; i -= 2 {
			offered = append(offered, from.Content[i:i+2]...)
		}
	}
	return offered, nil
}

// onlyMergeSources returns the sources of the one "<<" that m may have.
func onlyMergeSources(m *yaml.Node) ([]*yaml.Node, error) {
	var first, merged *yaml.Node
	for key, value := range node.Entries(m) {
		if key.Tag != node.TagMerge {
			continue
		}
		if first != nil {
			return nil, diag.Errorf(source.Of(key), "a map may have only one <<").
				Hint("list the sources under one key, as in <<: [*first, *second]").Also(source.Of(first), "the first is here")
		}
		first, merged = key, value
	}
	if first == nil {
		return nil, nil
	}
	return mergeSources(merged)
}

// mergeSources returns the maps, and aliases to maps, in the value of a "<<".
func mergeSources(value *yaml.Node) ([]*yaml.Node, error) {
	sources := []*yaml.Node{value}
	if node.IsList(value) {
		sources = value.Content
	}
	for _, from := range sources {
		if target := cmp.Or(from.Alias, from); !node.IsMap(target) {
			return nil, diag.Errorf(source.Of(from), "expected a map to merge with <<, found %s", node.Describe(target))
		}
	}
	return sources, nil
}
