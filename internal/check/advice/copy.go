package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// staleCopy warns of a replacement that copied a name or a namespace which was changed afterwards.
func (x *Build) staleCopy(o *object, e edit, n *names) {
	r := x.replacements[e.At]
	if r == nil || r.Source == nil || r.Source.Options.Delimiter.Value != "" {
		return
	}
	key, ok := strings.CutPrefix(cmp.Or(r.Source.FieldPath.Value, "metadata.name"), "metadata.")
	if !ok || key != "name" && key != "namespace" {
		return
	}
	from, copied := x.sourceOf(r.Source, key, e.From, x.m.Namespace(o.Id()), n)
	if from == nil || secret.Is(copied) || isStillTrue(from, key, copied.Value, n) {
		return
	}
	for _, c := range e.changes() {
		if isLabel(c.path) {
			continue
		}
		for value := range leaves(x.finder.Follow(o.Node(), c.path)) {
			// The build itself warns of a whole name that lacks its hash.
			if hasWord(value.Value, copied.Value) && (key != "name" || !from.NeedsHash() || value.Value != copied.Value) {
				now := node.Get(from.Node(), "metadata", key)
				x.Warn(diag.StaleCopy, e.At,
					"%s keeps the %s %q of %s, which is now %q", o, key, copied.Value, from.Id().Kind, secret.Shown(now)).
					Also(source.Of(now), "it is changed here")
				return
			}
		}
	}
}

// isLabel is for the copies that only have to be the same wherever they stand.
func isLabel(path yamlpath.Path) bool {
	return slices.ContainsFunc(path, func(s yamlpath.Step) bool { return strings.HasSuffix(s.Key, "abels") || s.Key == "selector" })
}

// sourceOf returns the renamed or moved object that a replacement read at a place, and what it read.
func (x *Build) sourceOf(s *settings.ReplacementSource, key string, at source.Pos, near string, n *names) (*object, *yaml.Node) {
	candidates := n.changedOfKind[s.Kind.Value]
	if s.Name.Value != "" {
		candidates = n.formerly(s.Name.Value, near)
	}
	var from *object
	var copied *yaml.Node
	for _, o := range candidates[:min(len(candidates), 2*maxNamesakes)] {
		if o == from || !o.HasHad(func(id resource.ResId) bool { return s.Kind.Value == "" || id.Kind == s.Kind.Value }) {
			continue
		}
		for _, e := range o.edits {
			if value := node.Get(e.before, "metadata", key); value != nil && source.Of(value) == at {
				// Of several copies of one base, it is not known which was read. Any that still has the value will do.
				if value.Value == node.Text(o.Node(), "metadata", key) {
					return nil, nil
				}
				if from == nil {
					from, copied = o, value
				}
				break
			}
		}
	}
	return from, copied
}

// isStillTrue reports whether another object has taken the place of one that was renamed or moved.
func isStillTrue(from *object, key, copied string, n *names) bool {
	id := from.Id()
	if key == "namespace" {
		return n.has(id.Kind, id.Name, copied)
	}
	return n.has(id.Kind, copied, n.m.Namespace(id))
}

// hasWord reports whether text has a name that is not part of a longer one.
func hasWord(text, name string) bool {
	return strings.Contains(" "+strings.Join(words(text), " ")+" ", " "+strings.Join(words(name), " ")+" ")
}
