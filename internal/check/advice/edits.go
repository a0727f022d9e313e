package advice

import (
	"fmt"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// The actions of the steps that advice tells apart.
const (
	actionImages       = "images"
	actionLabels       = "labels"
	actionNamespace    = "namespace"
	actionReplacements = "replacements"
	actionVars         = "vars"
)

// object is a Resource with the edits that made it.
type object struct {
	*resource.Resource
	// first is its tree as it was read or generated.
	first *yaml.Node
	edits []edit
}

// String names o as it was written, so that overlays which rename it get one message.
func (o *object) String() string {
	return fmt.Sprintf("%s %q", o.Id().Kind, secret.Shown(node.Get(o.first, "metadata", "name")))
}

// edit is one step at work on one object. after is nil if it removed the object.
type edit struct {
	resource.Step
	before, after *yaml.Node
	adviser       *Adviser
}

func (a *Adviser) objectsOf(resources []*resource.Resource) []*object {
	objects := make([]*object, len(resources))
	for i, r := range resources {
		o := &object{Resource: r, first: r.Node()}
		revisions := r.Revisions()
		for n, revision := range revisions {
			if n == 0 {
				o.first = revision.Node
				o.edits = make([]edit, 0, len(revisions)-1)
			} else {
				o.edits = append(o.edits, edit{revision.Step, revisions[n-1].Node, revision.Node, a})
			}
		}
		objects[i] = o
	}
	return objects
}

// change is a value that an edit has added, replaced or removed. A list of
// scalars is one value. If a list was only put in another order, old is new.
type change struct {
	// path finds an item by its name if it has one, and so holds for later revisions too.
	path     yamlpath.Path
	old, new *yaml.Node
	// oldHolder and newHolder are the map or list that the value is in.
	oldHolder, newHolder *yaml.Node
}

// changes returns what e has changed. What a replacement wrote counts even if it was there already.
func (e edit) changes() []change { return e.diff().changes }

func (e edit) diff() *differ {
	return e.adviser.changes.Get([2]*yaml.Node{e.before, e.after}, func() (*differ, bool) {
		d := new(differ)
		if e.Action == actionReplacements {
			d.rewritten = e.At
		}
		d.compare(change{old: e.before, new: e.after})
		return d, true
	})
}

// differ compares two revisions, and passes over all that they share.
type differ struct {
	rewritten source.Pos
	path      yamlpath.Path
	changes   []change
	// restated holds the places of the values that were written again as they were.
	restated []source.Pos
}

func (d *differ) compare(c change) {
	switch {
	case c.old == c.new:
	case len(d.path) == 2 && d.path[1].Key == "annotations" && node.IsEmpty(c.old) && node.IsEmpty(c.new):
		// The build keeps an empty map there, and does not print it.
	case node.IsMap(c.old) && node.IsMap(c.new):
		d.compareMaps(c.old, c.new)
	case node.IsList(c.old) && node.IsList(c.new) && (holdsMap(c.old) || holdsMap(c.new)):
		d.compareLists(c.old, c.new)
	case !d.isSame(c.old, c.new):
		d.add(c)
	case source.Of(c.old) != source.Of(c.new):
		d.restated = append(d.restated, source.Of(c.old))
	}
}

func (d *differ) add(c change) {
	c.path = slices.Clone(d.path)
	d.changes = append(d.changes, c)
}

func (d *differ) descend(step yamlpath.Step, c change) {
	d.path = append(d.path, step)
	d.compare(c)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) isSame(before, after *yaml.Node) bool {
	switch {
	case before == after:
		return true
	case before == nil || after == nil || before.Kind != after.Kind:
		return false
	case d.rewritten.Known() && source.Of(after).Public() == d.rewritten:
		return false
	case node.IsList(before):
		return slices.EqualFunc(before.Content, after.Content, d.isSame)
	case node.IsScalar(before) && isWrittenAlike(before, after):
		return true
	}
	return lineage.Fingerprint(before) == lineage.Fingerprint(after)
}

func holdsMap(list *yaml.Node) bool { return slices.ContainsFunc(list.Content, node.IsMap) }

// isWrittenAlike spares most scalars a fingerprint. The style of a string does not change its value.
func isWrittenAlike(a, b *yaml.Node) bool {
	return a.Value == b.Value && a.Tag == b.Tag && (a.Tag == node.TagString || a.Style == b.Style)
}

func (d *differ) compareMaps(before, after *yaml.Node) {
	left := make(map[string]*yaml.Node, len(before.Content)/2)
	for key, value := range node.Entries(before) {
		left[key.Value] = value
	}
	for key, value := range node.Entries(after) {
		d.descend(yamlpath.Step{Key: key.Value}, change{old: left[key.Value], new: value, oldHolder: before, newHolder: after})
		delete(left, key.Value)
	}
	for key, value := range node.Entries(before) {
		if left[key.Value] != nil {
			d.descend(yamlpath.Step{Key: key.Value}, change{old: value, oldHolder: before, newHolder: after})
		}
	}
}

func (d *differ) compareLists(before, after *yaml.Node) {
	pairs := lineage.Items(before, after)
	last := pairing.None
	moved := false
	for i, item := range after.Content {
		c := change{new: item, oldHolder: before, newHolder: after}
		if was := pairs.OldOf[i]; was != pairing.None {
			c.old = before.Content[was]
			moved = moved || was < last
			last = was
		}
		if c.old != item {
			d.descend(lineage.StepTo(i, item), c)
		}
	}
	for i, item := range before.Content {
		if pairs.NewOf[i] == pairing.None {
			d.descend(lineage.StepTo(i, item), change{old: item, oldHolder: before, newHolder: after})
		}
	}
	if moved {
		d.add(change{old: after, new: after})
	}
}

// keyAbove returns the key of the step that lies a number of levels above the end of a path, or "".
func keyAbove(path yamlpath.Path, levels int) string {
	if levels >= len(path) {
		return ""
	}
	return path[len(path)-1-levels].Key
}

// leaves yields the scalars, empty maps and empty lists that are values in n.
func leaves(n *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) { eachLeaf(n, yield) }
}

func eachLeaf(n *yaml.Node, yield func(*yaml.Node) bool) bool {
	if n == nil || len(n.Content) == 0 {
		return n == nil || yield(n)
	}
	for i, child := range n.Content {
		if (node.IsList(n) || i%2 == 1) && !eachLeaf(child, yield) {
			return false
		}
	}
	return true
}

func nameOf(root *yaml.Node) string { return node.Text(root, "metadata", "name") }
