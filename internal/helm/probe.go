package helm

// A probe runs the templates again with something changed, and compares the outcome with that
// of the first run. What differs depends on the change, whatever the templates have done in between.

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// change is how a probe differs from the first run.
type change struct {
	// replaced holds other data for some values of the release or of its charts.
	replaced map[*values.Value]any
	// edit, if set, changes the values of the release after that.
	edit func(given map[string]any)
	// chance, if set, is other luck.
	chance *chance
	// upTo, if set, is the one output that is wanted. With isAlone, the templates before it are not executed.
	upTo    *output
	isAlone bool
}

// probe fails only if ctx is done. If the change leaves no template to run, every output is missing.
func (r *Rendering) probe(ctx context.Context, c change) (*outcome, error) {
	given := r.release.Values.Plain(c.replaced)
	if c.edit != nil {
		c.edit(given)
	}
	again := &run{release: &r.release, chance: c.chance, isAlone: c.isAlone}
	if again.chance == nil {
		again.chance = r.chance.again()
	}
	if c.upTo != nil {
		again.upTo = c.upTo.name
	}
	root, err := r.chart.assemble(given, c.replaced)
	var result *outcome
	if err == nil {
		result, err = again.execute(ctx, root, given)
	}
	if err != nil {
		result = &outcome{}
	}
	return result, context.Cause(ctx)
}

// An allowance bounds the probes of one question, by their number and by their work together.
type allowance struct {
	probes int
	work   float64
}

func newAllowance(probes int) *allowance { return &allowance{probes, limits().Work} }

func (a *allowance) isSpent() bool { return a.probes <= 0 || a.work <= 0 }

// spent returns the work so far.
func (a *allowance) spent() float64 { return limits().Work - a.work }

func (a *allowance) spend(o *outcome) {
	a.probes--
	a.work -= o.work
}

// isSameAs reports whether a probe of all templates has printed just what o has.
func (o *outcome) isSameAs(probed *outcome) bool {
	return slices.EqualFunc(o.outputs, probed.outputs, func(a, b *output) bool {
		return b.err == nil && a.name == b.name && a.text == b.text
	})
}

// differences holds the keys, the scalars and the empty maps and lists of an output that a probe has
// not printed the same. Each has what stands in its place there, or nil if nothing does.
type differences map[*yaml.Node]*yaml.Node

// compare returns false if the template has failed in the probe, or printed no YAML.
func (r *Rendering) compare(first *output, probed *outcome) (differences, bool) {
	other := probed.byName[first.name]
	switch {
	case other == nil:
		other = &output{template: first.template}
	case other.err != nil:
		return nil, false
	case other.text == first.text:
		return nil, true
	}
	// A document that is the same need not be read.
	known := map[string]*document{}
	for _, d := range first.documents {
		known[strings.TrimSpace(d.text)] = d
	}
	var ours, theirs []*yaml.Node
	b := budget.New(budget.Aside)
	for _, d := range other.split(r.chart.helm) {
		if same := known[strings.TrimSpace(d.text)]; same != nil {
			d = same
		} else if d.read(b) != nil {
			return nil, false
		}
		theirs = append(theirs, d.roots...)
	}
	for _, d := range first.documents {
		ours = append(ours, d.roots...)
	}
	found := differences{}
	found.addUnordered(ours, theirs)
	return found, true
}

func (d differences) add(ours, theirs *yaml.Node) {
	switch {
	case ours == theirs || emit.IsPrinted(ours):
	case len(ours.Content) == 0:
		if theirs == nil || ours.Kind != theirs.Kind || ours.Value != theirs.Value || len(theirs.Content) > 0 {
			d[ours] = theirs
		}
	case theirs == nil || ours.Kind != theirs.Kind:
		for _, child := range ours.Content {
			d.add(child, nil)
		}
	case node.IsList(ours):
		d.addLists(ours.Content, theirs.Content)
	default:
		d.addMaps(ours, theirs)
	}
}

// addMaps pairs entries by key. If as many are left on both sides, they have been renamed.
func (d differences) addMaps(ours, theirs *yaml.Node) {
	byKey := map[string][]int{}
	for i := 0; i < len(theirs.Content); i += 2 {
		byKey[theirs.Content[i].Value] = append(byKey[theirs.Content[i].Value], i)
	}
	var oursLeft, theirsLeft []int
	for i := 0; i < len(ours.Content); i += 2 {
		key := ours.Content[i].Value
		if len(byKey[key]) == 0 {
			oursLeft = append(oursLeft, i)
			continue
		}
		d.add(ours.Content[i+1], theirs.Content[byKey[key][0]+1])
		byKey[key] = byKey[key][1:]
	}
	for _, left := range byKey {
		theirsLeft = append(theirsLeft, left...)
	}
	slices.Sort(theirsLeft)
	for n, i := range oursLeft {
		var key, value *yaml.Node
		if len(oursLeft) == len(theirsLeft) {
			key, value = theirs.Content[theirsLeft[n]], theirs.Content[theirsLeft[n]+1]
		}
		d.add(ours.Content[i], key)
		d.add(ours.Content[i+1], value)
	}
}

// addLists pairs items by their order, unless some have come or gone.
func (d differences) addLists(ours, theirs []*yaml.Node) {
	if len(ours) != len(theirs) {
		d.addUnordered(ours, theirs)
		return
	}
	for i := range ours {
		d.add(ours[i], theirs[i])
	}
}

// addUnordered pairs the items that are equal, and then those of the same name. If as many are left on both sides, they have been renamed.
func (d differences) addUnordered(ours, theirs []*yaml.Node) {
	seed := maphash.MakeSeed()
	ours, theirs = pairBy(d, ours, theirs, func(n *yaml.Node) uint64 { return digest(seed, n) })
	ours, theirs = pairBy(d, ours, theirs, func(n *yaml.Node) string {
		return node.Text(n, "kind") + node.Text(n, "metadata", "name") + node.Text(n, "name")
	})
	for i, item := range ours {
		if len(ours) == len(theirs) {
			d.add(item, theirs[i])
		} else {
			d.add(item, nil)
		}
	}
}

// pairBy compares the items that have the same identity, unless that is zero, and returns the others.
func pairBy[K comparable](d differences, ours, theirs []*yaml.Node, identity func(*yaml.Node) K) (oursLeft, theirsLeft []*yaml.Node) {
	waiting := map[K][]*yaml.Node{}
	for _, item := range theirs {
		id := identity(item)
		waiting[id] = append(waiting[id], item)
	}
	paired := nodeSet{}
	var none K
	for _, item := range ours {
		id := identity(item)
		if id == none || len(waiting[id]) == 0 {
			oursLeft = append(oursLeft, item)
			continue
		}
		d.add(item, waiting[id][0])
		paired[waiting[id][0]] = true
		waiting[id] = waiting[id][1:]
	}
	return oursLeft, slices.DeleteFunc(slices.Clone(theirs), func(item *yaml.Node) bool { return paired[item] })
}

func digest(seed maphash.Seed, n *yaml.Node) uint64 {
	sum := maphash.String(seed, n.Value)
	for _, child := range n.Content {
		sum = maphash.Comparable(seed, [2]uint64{sum, digest(seed, child)})
	}
	return sum
}
