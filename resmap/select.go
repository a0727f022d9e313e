package resmap

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Selector picks objects by patterns for their ids, and by labels and annotations.
type Selector struct {
	group, version, kind, name, namespace pattern.Whole
	labels, annotations                   labels.Selector
	// badLabels is reported only once an object gets as far as its labels, as in kustomize.
	badLabels    error
	wantsHistory bool
}

// NewSelector compiles a selector.
func NewSelector(s *settings.Selector) (*Selector, error) {
	var errs []error
	compile := func(t settings.Text) pattern.Whole {
		whole, err := pattern.NewWhole(t.Value)
		if err != nil && strings.HasPrefix(t.Value, "*") {
			err = diag.Errorf(t.At, "%w", err).Hint("write .* for any text")
		}
		errs = append(errs, diag.At(t.At, err))
		return whole
	}
	compiled := &Selector{
		group: compile(s.Group), version: compile(s.Version), kind: compile(s.Kind),
		name: compile(s.Name), namespace: compile(s.Namespace),
		wantsHistory: strings.Contains(s.AnnotationSelector.Value, "internal.config.kubernetes.io/"),
	}
	compiled.labels = compiled.parseLabels(s.LabelSelector)
	compiled.annotations = compiled.parseLabels(s.AnnotationSelector)
	return compiled, errors.Join(errs...)
}

func (s *Selector) parseLabels(t settings.Text) labels.Selector {
	if t.Value == "" {
		return nil
	}
	selector, err := labels.Parse(t.Value)
	if err != nil {
		s.badLabels = diag.Errorf(t.At, "%q is not a valid selector", t.Value).Hint(selectorHint(t.Value))
	}
	return selector
}

// selectorHint says what is wrong with a selector. The parser's own message is a page of regular expressions.
func selectorHint(selector string) string {
	for term := range strings.SplitSeq(selector, ",") {
		key, value, compares := strings.Cut(term, "=")
		key, value = strings.Trim(key, " !"), strings.Trim(value, " =")
		if _, err := labels.Parse(key); compares && err != nil {
			const rule = "at most 63 letters, digits, and - _ . inside, perhaps after a domain and a slash"
			return fmt.Sprintf("%q is not a valid key: %s", key, rule)
		}
		if _, err := labels.Parse("key=" + value); compares && err != nil {
			return fmt.Sprintf("a selector, even of annotations, takes only values that a label could have, and %q is not one: "+
				"at most 63 letters, digits, and - _ . inside; select by the key alone, or by name", value)
		}
	}
	return "write it as for kubectl --selector: app=web, tier in (a, b), !canary; each value must be one that a label could have"
}

// MatchesId reports whether every part of one id matches.
func (s *Selector) MatchesId(id resource.ResId) bool {
	return s.matchesKind(id) && s.name.Match(id.Name) && s.namespace.Match(id.Namespace)
}

func (s *Selector) matchesKind(id resource.ResId) bool {
	return s.kind.Match(id.Kind) && s.group.Match(id.Group()) && s.version.Match(id.Version())
}

// MatchesLabels reports whether r's labels and annotations match.
func (s *Selector) MatchesLabels(r *resource.Resource) (bool, error) {
	if s.badLabels != nil {
		return false, s.badLabels
	}
	root := r.Outline()
	if s.wantsHistory {
		root = r.Annotated()
	}
	return (s.labels == nil || s.labels.Matches(labelSet{node.Get(root, "metadata", "labels")})) &&
		(s.annotations == nil || s.annotations.Matches(labelSet{node.Get(root, "metadata", "annotations")})), nil
}

// Select returns the slots that a patch's target picks. Its name and namespace
// may each match the original id or the current one, but none in between.
func (m *ResMap) Select(s *Selector) ([]int, error) {
	var slots []int
	for slot, r := range m.Candidates(s) {
		id := r.Id()
		original, hasOriginal := r.OriginalId()
		if !s.matchesKind(id) || !s.name.Match(id.Name) && !s.name.Match(original.Name) {
			continue
		}
		if !s.namespace.Match(m.Namespace(id)) && (!hasOriginal || !s.namespace.Match(original.Namespace)) {
			continue
		}
		if ok, err := s.MatchesLabels(r); err != nil {
			return nil, err
		} else if ok {
			slots = append(slots, slot)
		}
	}
	return slots, nil
}

// labelSet shows a map node to a label selector.
type labelSet struct{ m *yaml.Node }

func (l labelSet) Has(key string) bool { return node.Get(l.m, key) != nil }

func (l labelSet) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

func (l labelSet) Lookup(key string) (string, bool) {
	if value := node.Get(l.m, key); value != nil {
		return value.Value, true
	}
	return "", false
}
