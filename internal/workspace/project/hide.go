package project

import (
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Hide leaves the changes of some fields out of a diff. An empty Kind or Name stands for any.
type Hide struct {
	Field, Kind, Name string

	pattern yamlpath.Pattern
}

// hideRule is the format.
type hideRule struct {
	At                source.Pos `key:"-"`
	Field, Kind, Name settings.Text
}

// Covers reports whether the rule is for a field of an object.
func (h Hide) Covers(object objectid.Ref, field yamlpath.Path) bool {
	return (h.Kind == "" || h.Kind == object.Kind) && (h.Name == "" || h.Name == object.Name) && h.pattern.Covers(field)
}

// IsAmong reports whether some rules have this one.
func (h Hide) IsAmong(rules []Hide) bool {
	return slices.ContainsFunc(rules, func(other Hide) bool {
		return h.Field == other.Field && h.Kind == other.Kind && h.Name == other.Name
	})
}

func (r *reader) takeHide(rule hideRule) {
	pattern, err := yamlpath.ParsePattern(rule.Field.Value)
	if err != nil {
		r.errs = append(r.errs, diag.At(rule.Field.At.Or(rule.At), err))
		return
	}
	r.Hide = append(r.Hide, Hide{Field: rule.Field.Value, Kind: rule.Kind.Value, Name: rule.Name.Value, pattern: pattern})
}
