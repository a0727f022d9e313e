package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// smallValue is the cost up to which a value is copied, to give it the position of its path.
const smallValue = 96 << 10

// writeField puts a replacement's value in the fields of one object that a path reaches.
func writeField(
	m *resmap.ResMap, slot int, text settings.Text, value *yaml.Node, options settings.FieldOptions, finder *fieldpath.Finder,
) error {
	r := m.At(slot)
	path := fieldpath.Parse(text.Value)
	if r == nil {
		return nil
	}
	step := resource.Step{Action: "replacements", At: text.At, From: source.Of(value)}
	err := m.Err()
	if err != nil {
		return err
	}
	size := growth.Compare(nil, value, m.Report.Budget().Left()).Added
	// A large value is shared, and keeps its positions.
	if !node.IsScalar(value) && size <= smallValue {
		value = node.Relocated(value, text.At)
	}
	tree := treeFor(r, path)
	w := fieldWriter{object: tree, path: path, value: value, size: size, options: options, at: text.At, rep: m.Report, finder: finder}
	if !m.Report.Corrected {
		w.links = r.Links()
	}
	root, ok := w.writeInString(tree)
	if !ok {
		root, err = w.write(tree, r.Id())
		if err != nil {
			return diag.Also(diag.At(text.At, err), source.Of(r.Node()), "in "+r.Id().String())
		}
	}
	if seesHistory(path) && tree != r.Node() {
		r = r.Forgotten()
	}
	if w.replaced {
		m.Set(slot, step, r.WithNode(root))
	} else {
		m.Set(slot, step, r.Overwritten(root, m.Report))
	}
	return nil
}

// treeFor returns as much of r's tree as a path can reach, with its history in annotations if it can see that.
func treeFor(r *resource.Resource, path fieldpath.Path) *yaml.Node {
	switch {
	case seesHistory(path):
		return r.Annotated()
	case len(path) > 0 && path[0] == "metadata":
		return r.Outline()
	}
	return r.Node()
}

// seesHistory reports whether a path leads to the annotations in which kustomize keeps an object's history, or to a map above them.
func seesHistory(path fieldpath.Path) bool {
	switch {
	case len(path) == 0 || path[0] != "metadata":
		return false
	case len(path) == 1:
		return true
	case path[1] != "annotations":
		return false
	}
	return len(path) == 2 || strings.HasPrefix(path[2], "internal.config.kubernetes.io/")
}

type fieldWriter struct {
	object *yaml.Node
	links  link.Set
	path   fieldpath.Path
	value  *yaml.Node
	// size is the cost of one copy of value.
	size    int64
	options settings.FieldOptions
	at      source.Pos
	rep     *diag.Reporter
	finder  *fieldpath.Finder
	// replaced means that a map or list has given way to the value.
	replaced bool
}

func (w *fieldWriter) match(edit func(*yaml.Node) (*yaml.Node, error)) *fieldpath.Match {
	match := &fieldpath.Match{At: w.at, Report: w.rep, Finder: w.finder, Edit: func(field *yaml.Node) (*yaml.Node, error) {
		if err := w.rep.Accrue(w.at, w.size+splitCost(field.Value, w.options)); err != nil {
			return nil, err
		}
		return edit(field)
	}}
	if w.options.Create {
		match.Create = w.value.Kind
	}
	return match
}

// writeInString handles a path that leads into JSON or YAML held in a string.
// Before kustomize 5.8.2, a delimiter has no effect there.
func (w *fieldWriter) writeInString(root *yaml.Node) (*yaml.Node, bool) {
	outer, inner, ok := w.path.CutAtScalar(root, w.finder)
	if !ok {
		return nil, false
	}
	delimiter := w.options.Delimiter
	splits := delimiter.Value != "" && w.rep.Mends(diag.IgnoredSetting, diag.InnerDelimiters)
	match := w.match(func(field *yaml.Node) (*yaml.Node, error) {
		switch {
		case !node.IsScalar(field) && splits:
			return nil, notSplittable(field, delimiter)
		case !node.IsScalar(field):
			return w.value, nil
		}
		edited := *field
		edited.Value = w.value.Value
		if splits {
			edited.Value = withPart(field.Value, w.value.Value, w.options)
		}
		return &edited, nil
	})
	root, err := outer.Set(root, source.Pos{}, func(host *yaml.Node) (*yaml.Node, error) {
		if node.IsNull(host) {
			return host, nil
		}
		edited, err := match.Inside(host, inner)
		if err == nil && secret.Within(w.value) {
			edited = secret.Mark(edited)
		}
		return edited, err
	})
	written := err == nil && match.Count > 0
	if written && delimiter.Value != "" && !splits {
		w.rep.Warn(diag.IgnoredSetting, delimiter.At,
			"%s lies in a string, where the whole value is replaced in spite of the delimiter", w.path)
	}
	return root, written
}

func (w *fieldWriter) write(root *yaml.Node, id resource.ResId) (*yaml.Node, error) {
	match := w.match(w.links.InTurn(w.overwrite))
	edited, err := match.Apply(root, w.path)
	if err != nil || match.Count > 0 {
		return edited, err
	}
	problem := diag.Errorf(w.at, "%s has no field %s", id, w.path)
	if !w.options.Create {
		problem.Hint("set options.create to add it")
	}
	return nil, problem.Hint(w.path.Hint(root))
}

// overwrite copies only the text of a scalar: the field keeps its type, and a
// new one takes the type that the text looks like.
func (w *fieldWriter) overwrite(field *yaml.Node) (*yaml.Node, error) {
	text := w.value.Value
	delimiter := w.options.Delimiter
	switch {
	case !node.IsScalar(field) && delimiter.Value != "":
		return nil, notSplittable(field, delimiter)
	case !node.IsScalar(field):
		w.replaced = true
		// A copy, since the source may be a link of this very object.
		return node.WithContent(w.value, w.value.Content), nil
	case delimiter.Value != "":
		return withText(field, w.valueAt().AsSecretAs(source.Of(field)), withPart(field.Value, text, w.options)), nil
	case !node.IsScalar(w.value):
		if !w.rep.Keep(diag.ChangedType, w.at, "%s holds a single value, so %s leaves it empty", w.path, node.Describe(w.value)) {
			return w.value, nil
		}
	case scalar.PlainTag(text) != node.TagString:
		if retyped := w.retyped(field); retyped != nil {
			return retyped, nil
		}
	}
	return withText(field, w.valueAt(), text), nil
}

func notSplittable(field *yaml.Node, delimiter settings.Text) error {
	return diag.Errorf(delimiter.At, "a delimiter needs a single value, and the target is %s", node.Describe(field))
}

// withText changes nothing but a scalar's text: its tag, style and comments stay.
func withText(field *yaml.Node, at source.Pos, text string) *yaml.Node {
	edited := *field
	edited.Value = text
	edited.Content = nil
	return at.Stamp(&edited)
}

// valueAt is the position of a text that holds the value.
func (w *fieldWriter) valueAt() source.Pos { return w.at.AsSecretAs(source.Of(w.value)) }

// retyped asks about a text that looks like a number or boolean, if the field
// surely takes another type than it would get. It returns the right node, or nil.
// Elsewhere, turning a ConfigMap's "3" into a number is the point of the replacement.
func (w *fieldWriter) retyped(field *yaml.Node) *yaml.Node {
	text := w.value.Value
	wanted := wantedAt(w.object, w.path)
	numberReplacesString := wanted == schema.Unknown && w.value.Tag == node.TagInt && scalar.PlainTag(field.Value) == node.TagString
	if numberReplacesString && len(w.path) > 0 && isCount(w.path[len(w.path)-1]) {
		wanted = schema.NotString
	}
	// The object's own annotations are all made strings in the end.
	endsAsString := len(w.path) == 3 && w.path[0] == "metadata" && w.path[1] == "annotations"
	switch {
	case wanted == schema.String && field.Tag == "" && field.Style == 0 && !endsAsString:
		if !w.rep.Keep(diag.ChangedType, w.at, "%s takes a string, and gets a text that is read as another type", w.path) {
			return node.String(w.valueAt(), text)
		}
	case wanted == schema.NotString && field.Tag == node.TagString:
		if !w.rep.Keep(diag.ChangedType, w.at, "%s takes a number or boolean, and stays a string like the value that it replaces", w.path) {
			return node.Scalar(w.valueAt(), scalar.PlainTag(text), text)
		}
	}
	return nil
}

func isCount(key string) bool {
	return key == "number" || strings.HasSuffix(strings.ToLower(key), "port") || strings.HasSuffix(strings.ToLower(key), "replicas")
}

// splitCost returns what cutting a text at a delimiter takes.
func splitCost(text string, options settings.FieldOptions) int64 {
	const perPart = 48 // A string, in a slice that may have to grow.
	if options.Delimiter.Value == "" {
		return 0
	}
	return int64(len(text) + perPart*strings.Count(text, options.Delimiter.Value))
}

// withPart replaces one part of text. An index before the first or after the last adds one.
func withPart(text, part string, options settings.FieldOptions) string {
	parts := strings.Split(text, options.Delimiter.Value)
	switch index := options.Index.Value; {
	case index < 0:
		parts = slices.Insert(parts, 0, part)
	case index < int64(len(parts)):
		parts[index] = part
	default:
		parts = append(parts, part)
	}
	return strings.Join(parts, options.Delimiter.Value)
}
