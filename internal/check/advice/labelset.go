package advice

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// labelSet is a map of labels in an object, or a selector, with and without what labels have set in it.
type labelSet struct {
	of        *object
	namespace string
	node      *yaml.Node
	keys      []string
	// before is now, with the values that labels have replaced and without those that they have added.
	now, before map[string]string
	// setBy holds the values that labels have set, and that are still there.
	setBy map[string]*yaml.Node
}

func (x *Build) labelsAt(o *object, path yamlpath.Path) *labelSet {
	s := &labelSet{of: o, namespace: x.m.Namespace(o.Id()), node: path.Get(o.Node())}
	if !node.IsMap(s.node) || secret.Within(s.node) {
		return s
	}
	s.keys = node.Keys(s.node)
	s.now = textsOf(s.node)
	s.before = textsOf(s.node)
	s.setBy = map[string]*yaml.Node{}
	for _, e := range slices.Backward(o.edits) {
		if e.Action != actionLabels || path.Get(e.before) == path.Get(e.after) {
			continue
		}
		was := textsOf(path.Get(e.before))
		for key, value := range node.Entries(path.Get(e.after)) {
			old, had := was[key.Value]
			if current, has := s.before[key.Value]; !has || current != value.Value || had && old == value.Value {
				continue
			}
			s.setBy[key.Value] = cmp.Or(s.setBy[key.Value], value)
			s.before[key.Value] = old
			if !had {
				delete(s.before, key.Value)
			}
		}
	}
	return s
}

// expressionsAsLabels reads a selector that only asks for one value of each key. Any other is empty.
func (x *Build) expressionsAsLabels(o *object, selector *yaml.Node) *labelSet {
	s := &labelSet{of: o, namespace: x.m.Namespace(o.Id()), node: selector, now: map[string]string{}}
	for _, expression := range node.Items(node.Get(selector, "matchExpressions")) {
		key := node.Text(expression, "key")
		values := texts(node.Get(expression, "values"))
		if node.Text(expression, "operator") != "In" || len(values) != 1 || secret.Within(expression) {
			return s
		}
		s.keys = append(s.keys, key)
		s.now[key] = values[0]
	}
	if node.IsEmpty(node.Get(selector, "matchLabels")) {
		s.before = s.now
	}
	return s
}

// texts returns the scalars of a list.
func texts(list *yaml.Node) (all []string) {
	for _, item := range node.Items(list) {
		all = append(all, node.Text(item))
	}
	return all
}

func textsOf(m *yaml.Node) map[string]string {
	texts := map[string]string{}
	for key, value := range node.Entries(m) {
		texts[key.Value] = value.Value
	}
	return texts
}

func (s *labelSet) hasAll(wanted map[string]string) bool {
	for key, value := range wanted {
		if has, ok := s.now[key]; !ok || has != value {
			return false
		}
	}
	return true
}

// hadAll also counts a label that s has got since, because a selector may be written to expect it.
func (s *labelSet) hadAll(wanted map[string]string) bool {
	for key, value := range wanted {
		if cmp.Or(s.before[key], s.now[key]) != value {
			return false
		}
	}
	return true
}

// wasFor reports whether a selector picked some labels before either was changed.
func (s *labelSet) wasFor(labels *labelSet) bool { return labels.hadAll(s.before) }

// overwrites reports whether labels have replaced the value that a key was written with.
func (s *labelSet) overwrites(key string) bool {
	return s.setBy[key] != nil && s.before[key] != "" && s.before[key] != s.now[key]
}

// labelIndex holds sets under each label that they have or had, with their namespace and with none.
type labelIndex map[[3]string][]*labelSet

func (index labelIndex) add(s *labelSet) {
	for _, key := range s.keys {
		for _, value := range slices.Compact([]string{s.now[key], cmp.Or(s.before[key], s.now[key])}) {
			for _, at := range [][3]string{{key, value, s.namespace}, {key, value, ""}} {
				index[at] = append(index[at], s)
			}
		}
	}
}

// first returns the first set that fits, among those with the rarest of some labels.
func (index labelIndex) first(labels map[string]string, namespace string, fits func(*labelSet) bool) *labelSet {
	var rarest []*labelSet
	for key, value := range labels {
		sets := index[[3]string{key, value, namespace}]
		if len(sets) == 0 {
			return nil
		}
		if rarest == nil || len(sets) < len(rarest) {
			rarest = sets
		}
	}
	if i := slices.IndexFunc(rarest, fits); i >= 0 {
		return rarest[i]
	}
	return nil
}
