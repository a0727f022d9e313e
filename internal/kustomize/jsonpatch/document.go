package jsonpatch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// document is an object in JSON form while a patch runs on it.
//
// A collection is copied the first time that a path leads through it, and from
// then on written in place, so that many operations on one map cost one copy.
// Such a draft has one parent, which is a draft too, and its keys are in any order.
type document struct {
	root *yaml.Node
	// drafts holds for each map the index in its Content of the value of each key.
	drafts map[*yaml.Node]map[string]int
	// unfinished is that of the roundTrip. It gains each collection that the patch writes or brings.
	unfinished nodeSet
	// rep pays for copies.
	rep *diag.Reporter
	// moved means that some value may lie deeper than it did.
	moved bool
}

// draft returns n, or a copy of it, to write in.
func (d *document) draft(n *yaml.Node) *yaml.Node {
	if _, ok := d.drafts[n]; ok {
		return n
	}
	if d.drafts == nil {
		d.drafts = map[*yaml.Node]map[string]int{}
	}
	n = node.WithContent(n, slices.Clone(n.Content))
	d.unfinished[n] = true
	d.drafts[n] = nil
	if node.IsMap(n) {
		d.drafts[n] = indexOf(n)
	}
	return n
}

func indexOf(m *yaml.Node) map[string]int {
	index := make(map[string]int, len(m.Content)/2)
	for i := 0; i < len(m.Content); i += 2 {
		index[m.Content[i].Value] = i + 1
	}
	return index
}

// snapshot returns n as it is now, free of drafts and of special nulls.
func (d *document) snapshot(n *yaml.Node) *yaml.Node {
	if node.IsNull(n) {
		return rewritten(n, node.TagNull, plainNull)
	}
	if _, ok := d.drafts[n]; !ok {
		return n
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		content[i] = d.snapshot(child)
	}
	n = sortKeys(node.WithContent(n, content))
	d.unfinished[n] = true
	return n
}

// finish ends the writing.
func (d *document) finish() {
	for draft := range d.drafts {
		sortKeys(draft)
	}
	d.drafts = nil
}

// pointer is the path or the from of an operation.
type pointer struct{ text *yaml.Node }

func (p pointer) isRoot() bool { return p.text.Value == "" }

func (p pointer) errorf(format string, args ...any) *diag.Problem {
	return diag.Errorf(source.Of(p.text), format, args...)
}

// slot is a place in a draft, which may or may not hold a value.
type slot struct {
	pointer
	parent *yaml.Node
	index  map[string]int
	// within is the part of the pointer that leads to parent, and name the next segment.
	within, name string
}

// locate returns the slot that a pointer names. All before its last segment must exist.
func (d *document) locate(p pointer) (slot, error) {
	_, rest, ok := strings.Cut(p.text.Value, "/")
	if !ok {
		return slot{}, p.errorf("expected a path that begins with /").Hint("separate the keys with slashes, as in /spec/replicas")
	}
	d.root = d.draft(d.root)
	for parent := d.root; ; {
		at := slot{pointer: p, parent: parent, index: d.drafts[parent], within: p.text.Value[:len(p.text.Value)-len(rest)-1]}
		at.name, rest, ok = strings.Cut(rest, "/")
		at.name = strings.ReplaceAll(strings.ReplaceAll(at.name, "~1", "/"), "~0", "~")
		if !ok {
			return at, nil
		}
		i, err := at.find()
		if err != nil {
			return slot{}, at.suggestEscape(err, rest)
		}
		child := parent.Content[i]
		if node.IsScalar(child) && !isCopiedNull(child) {
			reached := p.text.Value[:len(p.text.Value)-len(rest)-1]
			return slot{}, p.errorf("expected a map or a list at %q, found %s", reached, node.Describe(child))
		}
		parent.Content[i] = d.draft(child)
		parent = parent.Content[i]
	}
}

// suggestEscape gives a better hint if the rest of the pointer is part of one key.
func (s slot) suggestEscape(err error, rest string) error {
	_, exists := s.index[s.name+"/"+rest]
	qualified := strings.HasSuffix(s.within, "/annotations") || strings.HasSuffix(s.within, "/labels")
	if problem, ok := errors.AsType[*diag.Problem](err); ok && (exists || qualified) {
		return problem.Hint(fmt.Sprintf("a slash within a key is written ~1: %s/%s", s.within, escape(s.name+"/"+rest)))
	}
	return err
}

func escape(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// find returns the index in the parent's Content of a value that has to exist.
func (s slot) find() (int, error) {
	if node.IsList(s.parent) {
		return s.position(len(s.parent.Content))
	}
	if i, ok := s.index[s.name]; ok {
		return i, nil
	}
	problem := s.errorf("%s has no key %q", s.where(), s.name)
	if nearest := diag.Nearest(s.name, node.Keys(s.parent)); nearest != "" {
		return 0, problem.Hint(fmt.Sprintf("did you mean %q?", escape(nearest)))
	}
	return 0, problem
}

// position reads the name as one of a number of places in a list.
func (s slot) position(places int) (int, error) {
	i, err := strconv.Atoi(s.name)
	switch {
	case err != nil && s.name == "-":
		return 0, s.errorf("%s has no item -, which stands for a new last one", s.where()).Hint("the last item is -1")
	case err != nil:
		return 0, s.errorf("expected an index into the list %s, found %q", s.where(), s.name).Hint("items are counted from 0")
	case i < -places || i >= places:
		return 0, s.errorf("the list %s has no index %d: its length is %d", s.where(), i, len(s.parent.Content))
	case i < 0:
		return i + places, nil
	}
	return i, nil
}

func (s slot) where() string {
	if !strings.Contains(s.within, "/") {
		return "the object"
	}
	return strconv.Quote(s.within)
}

// get returns the value, or nil if it is a key that is missing.
func (s slot) get() (*yaml.Node, error) {
	if _, ok := s.index[s.name]; !ok && !node.IsList(s.parent) {
		return nil, nil
	}
	i, err := s.find()
	if err != nil {
		return nil, err
	}
	return s.parent.Content[i], nil
}

// set overwrites an item, or sets a key whether or not it is there.
func (s slot) set(value *yaml.Node) error {
	if _, ok := s.index[s.name]; !ok && node.IsMap(s.parent) {
		s.parent.Content = append(s.parent.Content, node.String(source.Of(s.text), s.name), value)
		s.index[s.name] = len(s.parent.Content) - 1
		return nil
	}
	i, err := s.find()
	if err == nil {
		s.parent.Content[i] = value
	}
	return err
}

// insert is set, except that it makes room in a list.
func (s slot) insert(value *yaml.Node) error {
	if !node.IsList(s.parent) {
		return s.set(value)
	}
	i := len(s.parent.Content)
	if s.name != "-" {
		var err error
		i, err = s.position(i + 1)
		if err != nil {
			return err
		}
	}
	s.parent.Content = slices.Insert(s.parent.Content, i, value)
	return nil
}

// take removes the value and returns it.
func (s slot) take() (*yaml.Node, error) {
	i, err := s.find()
	if err != nil {
		return nil, err
	}
	content := s.parent.Content
	value := s.parent.Content[i]
	if node.IsList(s.parent) {
		s.parent.Content = slices.Delete(content, i, i+1)
		return value, nil
	}
	// The last entry fills the gap: finish sorts the keys.
	last := len(content) - 2
	copy(content[i-1:], content[last:])
	s.index[content[i-1].Value] = i
	delete(s.index, s.name)
	s.parent.Content = content[:last]
	return value, nil
}
