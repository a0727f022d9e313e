package needs

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// judgeSelector is judge for a selector that picks nothing.
func (c *checker) judgeSelector(need *Need) bool {
	candidates := slices.DeleteFunc(c.nearLabelled(need), func(p *Provision) bool { return hasUnknownLabel(p.labels) })
	found, isFound := misspeltLabel(need, candidates)
	if !isFound && slices.ContainsFunc(candidates, func(p *Provision) bool { return mayGetLabels(need.written, p) }) {
		return false
	}
	if !isFound {
		found, isFound = labelOfNamesake(need, candidates)
	}
	if !isFound {
		found, isFound = c.removed(need)
	}
	if !isFound {
		// Where no chart and no operator is at work, kply sees all the pods.
		isFound = need.strength == required && len(candidates) > 0 && !c.isHiddenFrom(need) && !c.wasHidden(need) &&
			slices.ContainsFunc(keysOf(need.written), func(label *yaml.Node) bool { return !isSetAtRunTime(label.Value) })
	}
	if isFound {
		found.explain(c.warn(diag.UnmatchedSelector, need, found.at.Or(need.At), "", "%s selects no %s", need.Of, need.Kind))
	}
	return isFound
}

// wasHidden reports whether a selector picked nothing before the change either, when that was no sign of a mistake.
func (c *checker) wasHidden(need *Need) bool {
	return c.earlier() != nil && c.Since.unmet().users[keyOf(need.Address)] != nil && c.earlier().isHiddenFrom(need)
}

// misspeltLabel finds labels that the selector would pick but for a typo in one key or value.
func misspeltLabel(need *Need, candidates []*Provision) (evidence, bool) {
	for _, p := range candidates {
		unmatched := unmatchedLabels(need.written, p.labels)
		if len(unmatched) != 1 {
			continue
		}
		label := unmatched[0]
		value := node.Get(need.written, label.Value)
		for otherLabel, otherValue := range node.Entries(p.labels) {
			switch {
			case otherLabel.Value == label.Value && diag.IsTypo(value.Value, otherValue.Value):
				return evidence{hint: didYouMean(otherValue.Value), at: source.Of(value), peer: source.Of(otherValue)}, true
			case otherValue.Value == value.Value && diag.IsTypo(label.Value, otherLabel.Value):
				return evidence{hint: didYouMean(otherLabel.Value), at: source.Of(label), peer: source.Of(otherLabel)}, true
			}
		}
	}
	return evidence{}, false
}

// mayGetLabels reports whether pods fit a part of a selector, and only lack the rest. A leader marks itself so as it runs.
func mayGetLabels(selector *yaml.Node, p *Provision) bool {
	unmatched := unmatchedLabels(selector, p.labels)
	return p.Kind == pods && len(unmatched) < len(selector.Content)/2 &&
		!slices.ContainsFunc(unmatched, func(label *yaml.Node) bool { return node.Get(p.labels, label.Value) != nil })
}

// labelOfNamesake finds an object of the same name and unit that nothing selects.
func labelOfNamesake(need *Need, candidates []*Provision) (evidence, bool) {
	for _, p := range candidates {
		unmatched := unmatchedLabels(need.written, p.labels)
		if p.By.unit != need.Of.unit || p.Name != need.Of.Name || len(unmatched) == 0 || need.strength != required {
			continue
		}
		label := unmatched[0]
		found := evidence{hint: fmt.Sprintf("the pods of %s have no label %s", p.By, label.Value), at: source.Of(label), meant: p}
		if has := node.Get(p.labels, label.Value); has != nil {
			found.hint = fmt.Sprintf("the pods of %s have %s: %s", p.By, label.Value, has.Value)
			found.at = source.Of(node.Get(need.written, label.Value))
		}
		return found, true
	}
	return evidence{}, false
}
