package gitops

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// LabelSelector picks by labels. Unlike that of Kubernetes it takes any value, such as a URL.
type LabelSelector struct {
	MatchLabels      settings.Pairs
	MatchExpressions []requirement
}

type requirement struct {
	At            source.Pos `key:"-"`
	Key, Operator string
	Values        []string
}

// DecodeSelector reads one, which may be missing.
func DecodeSelector(written *yaml.Node, rep *diag.Reporter) (LabelSelector, error) {
	s, err := Decode[LabelSelector](written, rep)
	if err != nil {
		return s, err
	}
	for _, r := range s.MatchExpressions {
		switch takesValues := r.Operator == "In" || r.Operator == "NotIn"; {
		case !takesValues && r.Operator != "Exists" && r.Operator != "DoesNotExist":
			return s, diag.Errorf(r.At, "expected the operator In, NotIn, Exists or DoesNotExist, found %q", r.Operator)
		case takesValues != (len(r.Values) > 0):
			return s, diag.Errorf(r.At, "expected values with In and NotIn, and with no other operator")
		}
	}
	return s, nil
}

// IsEmpty reports whether it matches everything.
func (s LabelSelector) IsEmpty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

// Matches reports whether some labels meet all of it.
func (s LabelSelector) Matches(labels map[string]string) bool {
	for _, pair := range s.MatchLabels {
		if value, ok := labels[pair.Key.Value]; !ok || value != pair.Value.Value {
			return false
		}
	}
	for _, r := range s.MatchExpressions {
		value, found := labels[r.Key]
		found = found && (len(r.Values) == 0 || slices.Contains(r.Values, value))
		if found != (r.Operator == "In" || r.Operator == "Exists") {
			return false
		}
	}
	return true
}
