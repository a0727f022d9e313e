// Package growth prices trees and edits for a budget. Copies share their nodes,
// so a few lines can describe an object that nothing could walk or print. Here a
// node counts once for each place that it has.
package growth

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Pay pays for a number of copies of a tree, or of other forms of it that are as large.
func Pay(n *yaml.Node, copies float64, at source.Pos, rep *diag.Reporter) error {
	c := Change{limit: int64(float64(rep.Budget().Left()) / copies)}
	c.whole(&c.Added, n, 0)
	if c.TooDeep {
		return diag.At(at, TooDeep())
	}
	return rep.Spend(at, int64(float64(c.Added)*copies)+1)
}

// PayBriefly is Pay for copies that are garbage before the next payment.
func PayBriefly(n *yaml.Node, copies float64, at source.Pos, rep *diag.Reporter) error {
	return rep.Briefly(func(rep *diag.Reporter) error { return Pay(n, copies, at, rep) })
}

// TooDeep is the error for nesting deeper than a file may.
func TooDeep() error {
	return fmt.Errorf("the object would nest deeper than the limit of %d levels", yamlread.MaxDepth)
}

// Change is the cost of the nodes that only one of two trees has.
type Change struct {
	Added, Removed int64
	// TooDeep means that an added node lies deeper than any of a file may.
	TooDeep bool

	limit int64
}

// Compare prices an edit, in time that grows with what it touched. It stops
// counting at a limit, which so bounds its own work.
func Compare(old, edited *yaml.Node, limit int64) Change {
	c := Change{limit: limit}
	c.compare(old, edited, 0)
	return c
}

// Own returns the cost of a node without its children.
func Own(n *yaml.Node) int64 {
	const pointer = 8
	return budget.PerNode + budget.PerByte*int64(len(n.Value)) + pointer*int64(len(n.Content))
}

// indentation returns the cost of the blanks before the further lines of a text.
func indentation(text string, depth int) int64 {
	// Past this depth, every word is folded onto a line of its own.
	const short, noRoom = 80, 32
	if len(text) < short {
		return 0
	}
	lines := strings.Count(text, "\n")
	if depth > noRoom {
		lines += strings.Count(text, " ")
	}
	return int64(lines) * int64(4*depth)
}

func (c *Change) whole(sum *int64, n *yaml.Node, depth int) {
	if n == nil || *sum > c.limit {
		return
	}
	if depth > yamlread.MaxDepth {
		c.TooDeep = c.TooDeep || sum == &c.Added
		return
	}
	*sum += Own(n) + indentation(n.Value, depth)
	for _, child := range n.Content {
		c.whole(sum, child, depth+1)
	}
}

func (c *Change) compare(old, edited *yaml.Node, depth int) {
	if old == nil || edited == nil || old.Kind != edited.Kind || depth > yamlread.MaxDepth {
		c.whole(&c.Added, edited, depth)
		c.whole(&c.Removed, old, depth)
		return
	}
	c.Added += Own(edited)
	c.Removed += Own(old)
	// Most edits leave all in place, or add to the end.
	before, after := old.Content, edited.Content
	stride := strideOf(edited)
	for {
		same := sharedStart(before, after) / stride * stride
		before, after = before[same:], after[same:]
		if len(before) < stride || len(after) < stride {
			break
		}
		if before[0] != after[0] && isShifted(before, after, stride) {
			c.compareMoved(before, after, stride, depth+1)
			return
		}
		c.compareEach(before[:stride], after, depth+1)
		before, after = before[stride:], after[stride:]
	}
	for _, n := range after {
		c.whole(&c.Added, n, depth+1)
	}
	for _, n := range before {
		c.whole(&c.Removed, n, depth+1)
	}
}

// sharedStart returns how many nodes at their start two lists share.
func sharedStart(a, b []*yaml.Node) int {
	a = a[:min(len(a), len(b))]
	for i, n := range a {
		if n != b[i] {
			return i
		}
	}
	return len(a)
}

// strideOf returns how many children make one entry of a map or list.
func strideOf(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func (c *Change) compareEach(before, after []*yaml.Node, depth int) {
	for i, old := range before {
		if old != after[i] {
			c.compare(old, after[i], depth)
		}
	}
}

// compareMoved pairs the entries of maps by key, and takes items of lists as the same or as new.
func (c *Change) compareMoved(before, after []*yaml.Node, stride, depth int) {
	type identity struct {
		key  string
		item *yaml.Node
	}
	identify := func(first *yaml.Node) identity {
		if stride == 2 {
			return identity{key: first.Value}
		}
		return identity{item: first}
	}
	unpaired := make(map[identity]int, len(before)/stride)
	for i := 0; i+stride <= len(before); i += stride {
		unpaired[identify(before[i])] = i
	}
	for ; len(after) >= stride; after = after[stride:] {
		if i, ok := unpaired[identify(after[0])]; ok {
			delete(unpaired, identify(after[0]))
			c.compareEach(before[i:i+stride], after, depth)
			continue
		}
		for _, n := range after[:stride] {
			c.whole(&c.Added, n, depth)
		}
	}
	for i := 0; i+stride <= len(before); i += stride {
		if at, ok := unpaired[identify(before[i])]; ok && at == i {
			c.whole(&c.Removed, before[i+stride-1], depth)
		}
	}
}

// isShifted reports whether two contents no longer line up at their start: maps by their first keys, and lists by their lengths.
func isShifted(before, after []*yaml.Node, stride int) bool {
	if stride == 2 {
		return before[0].Value != after[0].Value
	}
	return len(before) != len(after)
}
