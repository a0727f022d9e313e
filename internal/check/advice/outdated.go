package advice

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// copied is a replacement at work on its target.
type copied struct {
	into *object
	edit
}

// outdatedCopies warns of a replacement whose source a patch, a generator, images or replicas
// then gave another value. staleCopy does the same for names, which change in other ways.
func (x *Build) outdatedCopies() {
	copies := map[source.Pos][]copied{}
	namesakes := map[source.Pos]int{}
	for _, o := range x.objects {
		for _, e := range o.edits {
			if e.Action == actionReplacements && copiesWholeValue(x.replacements[e.At]) && o.keeps(e) {
				copies[e.From.Public()] = append(copies[e.From.Public()], copied{o, e})
			}
		}
	}
	if len(copies) == 0 {
		return
	}
	all := slices.Concat(x.objects, x.removed)
	for _, o := range all {
		namesakes[source.Of(o.first)]++
	}
	for _, from := range all {
		// Of several copies of one base, it is not known which was read.
		if namesakes[source.Of(from.first)] == 1 {
			x.outdatedBy(from, copies)
		}
	}
}

// copiesWholeValue reports whether a replacement, which may be nil, copies all of a field other than a name or a namespace.
func copiesWholeValue(r *settings.Replacement) bool {
	if r == nil || r.Source == nil || r.Source.Options.Delimiter.Value != "" {
		return false
	}
	path := r.Source.FieldPath.Value
	return path != "" && !strings.HasPrefix(path, "metadata.name")
}

// outdatedBy looks among the edits of an object for those that replace a value which was copied.
func (x *Build) outdatedBy(from *object, copies map[source.Pos][]copied) {
	for _, e := range from.edits {
		setsValues := slices.Contains([]string{actionImages, "replicas", "configMapGenerator", "secretGenerator"}, e.Action)
		if e.after == nil || e.Patch == nil && !setsValues {
			continue
		}
		for _, c := range e.changes() {
			if !node.IsScalar(c.old) || !node.IsScalar(c.new) || c.old.Value == c.new.Value {
				continue
			}
			for _, stale := range copies[source.Of(c.old).Public()] {
				s := x.replacements[stale.At].Source
				isSource := from.HasHad(func(id resource.ResId) bool {
					return (s.Kind.Value == "" || s.Kind.Value == id.Kind) && (s.Name.Value == "" || s.Name.Value == id.Name)
				})
				if isSource && node.Text(c.path.Get(from.Node())) != c.old.Value {
					x.Warn(diag.StaleCopy, stale.At, "%s keeps the old %s of %s", stale.into, s.FieldPath.Value, from).
						Also(source.Of(c.new), "it is changed here")
				}
			}
		}
	}
}

// keeps reports whether the output has a value as an edit wrote it, other than in a label.
func (o *object) keeps(e edit) bool {
	return slices.ContainsFunc(e.changes(), func(c change) bool {
		final := c.path.Get(o.Node())
		return !isLabel(c.path) && source.Of(final) == source.Of(c.new) && new(differ).isSame(c.new, final)
	})
}
