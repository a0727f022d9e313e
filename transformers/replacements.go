package transformers

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const defaultFieldPath = "metadata.name"

// Replacements copies each source's value into its targets, in order.
func Replacements(replacements []settings.Replacement) Transformer {
	return func(m *resmap.ResMap) error {
		finder := new(fieldpath.Finder)
		for _, replacement := range replacements {
			if err := replace(m, replacement, finder); err != nil {
				return err
			}
		}
		return nil
	}
}

func replace(m *resmap.ResMap, replacement settings.Replacement, finder *fieldpath.Finder) error {
	if replacement.Targets == nil {
		return diag.Errorf(replacement.At, "a replacement needs targets")
	}
	read, err := replacementSource(m, replacement, finder)
	if err != nil {
		return err
	}
	for _, target := range replacement.Targets {
		slots, err := replacementTargets(m, target)
		if err != nil {
			return err
		}
		paths := target.FieldPaths
		if len(paths) == 0 {
			paths = []settings.Text{{Value: defaultFieldPath, At: target.At}}
		}
		for _, slot := range slots {
			for _, path := range paths {
				if err := writeField(m, slot, path, read(), target.Options, finder); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// replacementSource returns a reader, because kustomize holds the source's own
// node: a target that is the source too changes what later ones get.
func replacementSource(m *resmap.ResMap, replacement settings.Replacement, finder *fieldpath.Finder) (func() *yaml.Node, error) {
	from, literal := replacement.Source, replacement.SourceValue
	switch {
	case (from == nil) == (literal == nil):
		return nil, diag.Errorf(replacement.At, "a replacement needs either a source or a sourceValue")
	case literal != nil:
		value := node.Scalar(literal.At, "", literal.Value)
		return func() *yaml.Node { return value }, nil
	}
	slot, err := sourceSlot(m, from)
	if err != nil {
		return nil, err
	}
	r := m.At(slot)
	at := from.FieldPath.At.Or(from.At)
	path := fieldpath.Parse(cmp.Or(from.FieldPath.Value, defaultFieldPath))
	pinned := path.Pinned(r.Node(), finder)
	value, err := readField(r, pinned, finder)
	switch {
	case err != nil:
		return nil, diag.Also(diag.At(at, err), source.Of(r.Node()), "in "+r.Id().String())
	case node.IsEmpty(value):
		return nil, diag.Errorf(at, "%s has no value at %s", r.Id(), path).
			Hint(path.Hint(r.Node())).
			Also(source.Of(r.Node()), "it is defined here")
	case from.Options.Delimiter.Value != "":
		if err := m.Report.Accrue(at, splitCost(value.Value, from.Options)); err != nil {
			return nil, err
		}
		value, err = sourcePart(value, from.Options)
		return func() *yaml.Node { return value }, err
	}
	return func() *yaml.Node {
		if now := m.At(slot); now != r && now != nil {
			if edited, _ := readField(now, pinned, finder); edited != nil {
				value = edited
			}
			r = now
		}
		return value
	}, nil
}

func sourceSlot(m *resmap.ResMap, from *settings.ReplacementSource) (int, error) {
	kinds := settings.Kinds{Group: from.Group.Value, Version: from.Version.Value, Kind: from.Kind.Value}
	name, namespace := from.Name.Value, from.Namespace.Value
	// A source has no patterns. Quoted, its texts are patterns that match no less.
	quoted := func(text settings.Text) settings.Text {
		if !pattern.IsName(text.Value) {
			text.Value = regexp.QuoteMeta(text.Value)
		}
		return text
	}
	selector, err := resmap.NewSelector(&settings.Selector{Target: settings.Target{
		Group:     quoted(from.Group),
		Version:   quoted(from.Version),
		Kind:      quoted(from.Kind),
		Name:      quoted(from.Name),
		Namespace: quoted(from.Namespace),
	}})
	if err != nil {
		return 0, err
	}
	slots := havingHad(m, selector, func(id resource.ResId) bool {
		inNamespace := namespace == "" || namespace == id.Namespace || namespace == "default" && id.Namespace == ""
		return (name == "" || name == id.Name) && inNamespace && kinds.Has(kindsOf(id))
	})
	at := targetPos(from.Target).Or(from.At)
	switch len(slots) {
	case 0:
		return 0, m.Suggest(diag.Errorf(at, "replacement source matches nothing: %s", describeTarget(from.Target)), idOf(from.Target))
	case 1:
		return slots[0], nil
	}
	problem := diag.Errorf(at, "replacement source matches %d objects, and must match one: %s", len(slots), describeTarget(from.Target))
	return 0, m.Ambiguous(problem, slots)
}

// havingHad returns those candidates of a selector that have or had an id that match accepts.
func havingHad(m *resmap.ResMap, selector *resmap.Selector, match func(resource.ResId) bool) []int {
	var slots []int
	for slot, r := range m.Candidates(selector) {
		if r.HasHad(match) {
			slots = append(slots, slot)
		}
	}
	return slots
}

func sourcePart(value *yaml.Node, options settings.FieldOptions) (*yaml.Node, error) {
	if !node.IsScalar(value) {
		return nil, diag.Errorf(options.Delimiter.At, "a delimiter needs a single value, and the source is %s", node.Describe(value))
	}
	parts := strings.Split(value.Value, options.Delimiter.Value)
	if index := options.Index.Value; index < 0 || index >= int64(len(parts)) {
		return nil, diag.Errorf(options.Index.At, "index %d is out of range: the source has parts 0 to %d", index, len(parts)-1)
	}
	return node.Overwritten(value, source.Of(value), value.Tag, parts[options.Index.Value]), nil
}

// replacementTargets returns the slots that select picks and reject leaves.
// Unlike a patch's target, they match any one id, past or present.
func replacementTargets(m *resmap.ResMap, target settings.ReplacementTarget) ([]int, error) {
	if target.Select == nil {
		return nil, diag.Errorf(target.At, "a replacement's target needs select")
	}
	selector, err := resmap.NewSelector(target.Select)
	errs := []error{err}
	rejects := make([]rejection, len(target.Reject))
	for i := range rejects {
		rejects[i].written = &target.Reject[i]
		rejects[i].selector, err = resmap.NewSelector(&target.Reject[i])
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	var failure error
	slots := slices.DeleteFunc(havingHad(m, selector, selector.MatchesId), func(slot int) bool {
		selected, err := selector.MatchesLabels(m.At(slot))
		failure = cmp.Or(failure, err)
		return !selected
	})
	if len(slots) == 0 {
		warnUnmatched(m, diag.UnmatchedReplacement, target.Select)
	}
	mayReject := rejectionsByName(rejects)
	slots = slices.DeleteFunc(slots, func(slot int) bool {
		rejected, err := isRejected(m.At(slot), mayReject(m.At(slot)), m.Report)
		failure = cmp.Or(failure, err)
		return rejected
	})
	return slots, failure
}
