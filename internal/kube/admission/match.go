package admission

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

// An answer is a value of three-valued logic. The constants are ordered so that min is their conjunction.
type answer int

const (
	no answer = iota
	unknown
	yes
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// lists reports whether a list has one of some texts.
func lists(list field, texts ...string) bool {
	return slices.ContainsFunc(node.Items(list.value), func(item *yaml.Node) bool { return slices.Contains(texts, item.Value) })
}

// matches answers for a policy's matchConstraints, or a binding's matchResources.
func (s *subject) matches(constraints field) answer {
	result := yes
	isEquivalent := constraints.get("matchPolicy").text() != "Exact"
	if rules := constraints.get("resourceRules").items(); rules != nil {
		result = s.fitsAny(rules, isEquivalent)
	}
	if result == no || s.fitsAny(constraints.get("excludeResourceRules").items(), isEquivalent) != no {
		return no
	}
	result = min(result, selects(constraints.get("objectSelector"), labelsOf(s.written)))

	switch selector := constraints.get("namespaceSelector"); {
	case isNamespace(s.ref):
		return min(result, selects(selector, withName(s.ref.Name, labelsOf(s.written))))
	case s.isNamespaced:
		return min(result, selects(selector, withName(s.ref.Namespace, s.home.label)))
	}
	return result
}

func (s *subject) fitsAny(rules []field, isEquivalent bool) answer {
	best := no
	for _, rule := range rules {
		best = max(best, s.fits(rule, isEquivalent))
	}
	return best
}

// fits is unknown for a rule that takes the object only once it is converted to another version, or only when it is updated.
func (s *subject) fits(rule field, isEquivalent bool) answer {
	isResource := func(resource field) bool {
		name := strings.TrimSuffix(resource.text(), "/*")
		return name == "*" || slices.Contains(s.resources, name)
	}
	names := rule.get("resourceNames")
	scope := rule.get("scope").text()
	switch {
	case !lists(rule.get("apiGroups"), "*", s.ref.Group()) || !slices.ContainsFunc(rule.get("resources").items(), isResource):
		return no
	case len(names.items()) > 0 && !lists(names, s.ref.Name):
		return no
	case scope == "Cluster" && s.isNamespaced || scope == "Namespaced" && !s.isNamespaced:
		return no
	}
	hasVersion := lists(rule.get("apiVersions"), "*", objectid.Version(s.ref.APIVersion))
	onCreation := lists(rule.get("operations"), "*", "CREATE")
	switch {
	case !hasVersion && !isEquivalent || !onCreation && !lists(rule.get("operations"), "UPDATE"):
		return no
	case !hasVersion || !onCreation:
		return unknown
	}
	return yes
}

// labels looks up a label, and reports whether its value, or its absence, is known.
type labels func(key string) (value field, isKnown bool)

func labelsOf(object field) labels {
	return func(key string) (field, bool) {
		value := object.get("metadata", "labels", key)
		return value, !value.isPending()
	}
}

// withName adds to the labels of a namespace the one that the server gives it: its name.
func withName(name string, others labels) labels {
	return func(key string) (field, bool) {
		if key != nameLabel {
			return others(key)
		}
		value := field{value: node.String(source.Pos{}, name)}
		return value, name != "" && !value.isPending()
	}
}

// selects applies a label selector. One that is absent selects all.
func selects(selector field, label labels) answer {
	result := yes
	require := func(key string, holds func(value field) bool) {
		if value, isKnown := label(key); isKnown {
			result = min(result, answerOf(holds(value)))
		} else {
			result = min(result, unknown)
		}
	}
	for key, wanted := range node.Entries(selector.get("matchLabels").value) {
		require(key.Value, func(value field) bool { return value.isSet() && value.text() == wanted.Value })
	}
	for _, expression := range selector.get("matchExpressions").items() {
		operator := expression.get("operator").text()
		require(expression.get("key").text(), func(value field) bool {
			isFound := value.isSet()
			if operator == "In" || operator == "NotIn" {
				isFound = isFound && lists(expression.get("values"), value.text())
			}
			return isFound == (operator == "In" || operator == "Exists")
		})
	}
	return result
}
