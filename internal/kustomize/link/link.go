// Package link copies a quirk of kustomize's: fields that share one value.
//
// When one step adds a label or annotation to several maps of an object,
// kustomize puts the same node in all of them. Later steps write scalars in
// place, so a write to any one of these fields shows in the others:
//
//	                    metadata.labels   selector   template
//	base adds app: a          a              a          a
//	overlay sets b here       ^
//	result                    b              b          b
//
// Such a node is a link. What a later step does to it depends on the edit:
//
//   - Setting the scalar writes to the link, whether labels, a merge patch, a
//     replacement or any other transformer does it. Of several writes the last
//     one wins, even if it only repeats the old text.
//   - Removing the key, or replacing a map or list around it, takes that one
//     field out of the link and leaves the others alone.
//   - A JSON patch, a function and a generator's merge make the whole object
//     anew, which ends all its links.
//
// kply writes nothing in place. An edit changes only the fields that it names,
// its writes to links are collected as Changes, and Spread carries them to the
// other fields.
package link

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Set holds the links of one object. They are told apart by address.
type Set []*yaml.Node

// A Change is all that one step did to one link.
type Change struct {
	// Key is the label or annotation whose value Link is.
	Key  string
	Link *yaml.Node
	// Written holds the scalars that the step put in fields of the link.
	Written []*yaml.Node
	// Final is the value that every field of the link ends with.
	Final *yaml.Node
}

// Changes holds a Change for each link that a step wrote to.
type Changes []*Change

// Of returns the Change of a link, which it adds if there is none yet.
func (all *Changes) Of(key string, link *yaml.Node) *Change {
	if i := slices.IndexFunc(*all, func(c *Change) bool { return c.Link == link }); i >= 0 {
		return (*all)[i]
	}
	c := &Change{Key: key, Link: link, Final: link}
	*all = append(*all, c)
	return c
}

// Compare returns the writes of an edit that only set scalars and added keys or
// items at the end. Any other edit must tell its own writes, since a tree does
// not show whether a map was written to or replaced.
func (s Set) Compare(before, after *yaml.Node) Changes {
	var changes Changes
	var compare func(key string, before, after *yaml.Node)
	compare = func(key string, before, after *yaml.Node) {
		switch {
		case before == after || after == nil || before.Kind != after.Kind:
		case node.IsList(before):
			for i := range min(len(before.Content), len(after.Content)) {
				compare("", before.Content[i], after.Content[i])
			}
		case node.IsMap(before):
			for i := 1; i < min(len(before.Content), len(after.Content)); i += 2 {
				if key := before.Content[i-1].Value; key == after.Content[i-1].Value {
					compare(key, before.Content[i], after.Content[i])
				}
			}
		case slices.Contains(s, before):
			c := changes.Of(key, before)
			c.Written = append(c.Written, after)
			c.Final = after
		}
	}
	compare("", before, after)
	return changes
}

// InTurn returns edit, made to see its own earlier write when it comes to a
// second field of a link. That matters to an edit that builds on the old text.
func (s Set) InTurn(edit func(*yaml.Node) (*yaml.Node, error)) func(*yaml.Node) (*yaml.Node, error) {
	if len(s) == 0 {
		return edit
	}
	current := slices.Clone(s)
	return func(field *yaml.Node) (_ *yaml.Node, err error) {
		i := slices.Index(s, field)
		if i < 0 {
			return edit(field)
		}
		current[i], err = edit(current[i])
		return current[i], err
	}
}

// Spread gives every field of a changed link its final value. It returns the
// tree and the links that it has from now on.
//
// Where that alters a field's text, it asks rep, if there is one, and names the
// tree as object. Corrected, each field keeps what the step put in it.
func (s Set) Spread(root *yaml.Node, changes Changes, object fmt.Stringer, rep *diag.Reporter) (*yaml.Node, Set) {
	if len(changes) == 0 {
		return root, s
	}
	s = slices.Clone(s)
	for _, c := range changes {
		// The copy is a node that no field outside the link has.
		next := *c.Final
		altered := false
		spread := Rewrite(root, c.Key, func(value *yaml.Node) *yaml.Node {
			if value != c.Link && !slices.Contains(c.Written, value) {
				return value
			}
			altered = altered || value.Value != next.Value
			return &next
		})
		if !altered || rep == nil || c.keep(object, rep) {
			root = spread
			s[slices.Index(s, c.Link)] = &next
		}
	}
	return root, s
}

func (c *Change) keep(object fmt.Stringer, rep *diag.Reporter) bool {
	for _, written := range c.Written {
		if written.Value != c.Final.Value && written.Value != c.Link.Value {
			return rep.Keep(diag.LinkedFields, source.Of(written),
				"this value for %s of %s is lost, because the same step sets it again in another place", c.Key, object)
		}
	}
	return rep.Keep(diag.LinkedFields, source.Of(c.Final), "%s of %s changes in its selectors and templates too", c.Key, object)
}

// Rewrite returns n with each scalar under key, at any depth, replaced by what edit returns for it.
func Rewrite(n *yaml.Node, key string, edit func(*yaml.Node) *yaml.Node) *yaml.Node {
	edited, _ := node.Rewrite(n, func(k, value *yaml.Node) (*yaml.Node, error) { // The edit never fails.
		if k != nil && k.Value == key && node.IsScalar(value) {
			return edit(value), nil
		}
		return Rewrite(value, key, edit), nil
	})
	return edited
}
