package settings

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Dialect is one of the ways in which kustomize reads settings. In all of them
// keys ignore case, and null leaves a field unset.
type Dialect struct {
	// lenient passes over unknown keys.
	lenient bool
	// partial does so without a warning: the target holds only the keys that matter.
	partial bool
	// stringifies takes a number or boolean where a string is wanted.
	stringifies bool
	// noRepeats refuses a repeated key, rather than let the last one win.
	noRepeats bool
	// yaml12 reads yes and off as strings.
	yaml12 bool
}

// The dialect of each kind of file.
var (
	AsKustomization = Dialect{}
	AsFieldSpecs    = Dialect{stringifies: true, noRepeats: true}
	AsReplacements  = Dialect{lenient: true, stringifies: true}
	AsPlugin        = Dialect{lenient: true, stringifies: true, noRepeats: true, yaml12: true}

	// AsFluxKustomization is how Flux reads the kustomization that it edits.
	AsFluxKustomization = Dialect{lenient: true, stringifies: true}
	// AsObject reads a part of a Kubernetes object.
	AsObject = Dialect{lenient: true, partial: true, yaml12: true}
)

// Into decodes a tree into one of this package's types, or a struct or slice of
// them. It reports every fault that it finds.
func Into[T any](target *T, root *yaml.Node, dialect Dialect, rep *diag.Reporter) error {
	// An item of one node may become a struct of many Texts, or an error.
	const copies = 4
	if err := growth.Pay(root, copies, source.Of(root), rep); err != nil {
		return err
	}
	d := decoder{Dialect: dialect, rep: rep}
	d.value(reflect.ValueOf(target).Elem(), root, "the file")
	return errors.Join(d.errs...)
}

type decoder struct {
	Dialect
	rep  *diag.Reporter
	errs []error
}

// value decodes n, which stands under key, into v. If the key has another
// spelling too, v may be set already. As in encoding/json, maps then add up, the
// items of lists are decoded over each other, and null clears both.
func (d *decoder) value(v reflect.Value, n *yaml.Node, key string) {
	if node.IsNull(n) {
		if v.Kind() == reflect.Slice || v.Kind() == reflect.Pointer {
			v.SetZero()
		}
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *Text:
		*target = d.text(n, key)
		if target.Value == "" {
			*target = Text{}
		}
	case *string:
		*target = d.text(n, key).Value
	case *bool:
		*target = d.scalar(n, scalar.Bool, key, "true or false").Text == "true"
	case *Int:
		*target = d.integer(n, key)
	case *Pairs:
		*target = d.pairs(*target, n, key)
	case **yaml.Node:
		if d.expect(node.IsMap(n), n, key, "a map") {
			*target = addedTo(*target, n)
		}
	case *OneOrMore:
		if node.IsList(n) {
			d.composite(v, n, key)
		} else {
			*target = OneOrMore{d.text(n, key)}
		}
	case **Text:
		*target = new(d.text(n, key))
	default:
		d.composite(v, n, key)
	}
}

func (d *decoder) composite(v reflect.Value, n *yaml.Node, key string) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		d.value(v.Elem(), n, key)
	case reflect.Slice:
		if d.expect(node.IsList(n), n, key, "a list") {
			d.list(v, n, "an entry of "+key)
		}
	default:
		if d.expect(node.IsMap(n), n, key, "a map") {
			d.structure(v, n)
		}
	}
}

func (d *decoder) list(v reflect.Value, n *yaml.Node, what string) {
	items := reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content))
	reflect.Copy(items, v)
	v.Set(items)
	for i, item := range n.Content {
		if text, ok := v.Index(i).Addr().Interface().(*Text); ok {
			*text = d.text(item, what)
		} else if node.IsNull(item) {
			d.value(v.Index(i), node.Map(source.Of(item)), what)
		} else {
			d.value(v.Index(i), item, what)
		}
	}
}

func (d *decoder) structure(v reflect.Value, n *yaml.Node) {
	l := layoutOf(v.Type())
	if l.at != nil {
		v.FieldByIndex(l.at).Set(reflect.ValueOf(source.Of(n)))
	}
	entries := d.entries(n)
	for i, e := range entries {
		f, ok := l.find(e.name)
		if !ok || f.since > d.rep.Kustomize {
			d.unknown(e, l)
			continue
		}
		if e.name != f.key && !f.anyCase {
			d.rep.Warn(diag.KeyCase, source.Of(e.key), "%s should be %s", e.name, f.key)
		}
		// Of two spellings, the one that sorts last is read last.
		if later := slices.IndexFunc(entries[i+1:], func(o entry) bool { return strings.EqualFold(o.name, e.name) }); later >= 0 {
			d.rep.Warn(diag.DuplicateKey, source.Of(entries[i+1+later].key), "%s", f.key).Also(source.Of(e.key), "this one is read first")
		}
		d.value(v.FieldByIndex(f.index), e.value, f.key)
	}
}

func (d *decoder) unknown(e entry, l layout) {
	if d.partial {
		return
	}
	keys := l.keys(d.rep.Kustomize)
	hint := diag.DidYouMean(e.name, keys)
	if later, isKnown := l.find(e.name); isKnown {
		hint = fmt.Sprintf("it is new in kustomize %[1]s: if that is what deploys this, pass --kustomize-version %[1]s", later.since)
	}
	if _, hasGroup := l.find("group"); hasGroup && e.name == "apiVersion" {
		hint = "give group and version, each on its own"
	}
	if hint == "" && len(keys) <= 12 {
		hint = "expected one of " + strings.Join(keys, ", ")
	}
	name := e.name
	if before, _, isLiteral := strings.Cut(name, "="); isLiteral {
		name = before + "=..."
	}
	if d.lenient {
		d.rep.Warn(diag.UnknownKey, source.Of(e.key), "%s", name).Hint(hint)
	} else {
		d.errs = append(d.errs, diag.Errorf(source.Of(e.key), "unknown key %q", name).Hint(hint))
	}
}

type entry struct {
	name       string
	key, value *yaml.Node
}

// entries returns the entries of a map that count, sorted by key.
func (d *decoder) entries(m *yaml.Node) []entry {
	all := make([]entry, 0, len(m.Content)/2)
	for key, value := range node.Entries(m) {
		name := key.Value
		var err error
		if !d.yaml12 {
			name, err = scalar.Key11(key)
		}
		if err != nil {
			d.errs = append(d.errs, diag.At(source.Of(key), err))
			continue
		}
		all = append(all, entry{name, key, value})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	kept := all[:0]
	for i, e := range all {
		switch {
		case i+1 == len(all) || all[i+1].name != e.name:
			kept = append(kept, e)
		case d.noRepeats:
			d.errs = append(d.errs,
				diag.Errorf(source.Of(all[i+1].key), "key %q is repeated", e.name).Also(source.Of(e.key), "it is first set here"))
		default:
			d.rep.Warn(diag.DuplicateKey, source.Of(all[i+1].key), "%s", e.name).Also(source.Of(e.key), "this one is ignored")
		}
	}
	return kept
}

// pairs returns old with the entries of n.
func (d *decoder) pairs(old Pairs, n *yaml.Node, key string) Pairs {
	pairs := Pairs{}
	if d.expect(node.IsMap(n), n, key, "a map") {
		for _, e := range d.entries(n) {
			pairs = append(pairs, Pair{Key: Text{Value: e.name, At: source.Of(e.key)}, Value: d.text(e.value, e.name)})
		}
	}
	pairs = append(pairs, old...)
	slices.SortStableFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	return slices.CompactFunc(pairs, func(a, b Pair) bool { return a.Key.Value == b.Key.Value })
}

// addedTo returns the map old, which may be nil, with the entries of n.
func addedTo(old, n *yaml.Node) *yaml.Node {
	if old == nil {
		return n
	}
	for key, value := range node.Entries(n) {
		old = node.With(old, key.Value, value)
	}
	return old
}

func (d *decoder) text(n *yaml.Node, key string) Text {
	text := Text{At: source.Of(n), Style: n.Style}
	if node.IsNull(n) {
		return text
	}
	value := d.scalar(n, scalar.String, key, "a string")
	text.Value = value.Text
	if value.Kind == scalar.Number && !value.Integer {
		// kustomize prints such a number with single precision.
		number, _ := strconv.ParseFloat(value.Text, 64)
		text.Value = strconv.FormatFloat(number, 'g', -1, 32)
	}
	if value.Kind != scalar.String && d.stringifies && text.Value != n.Value && text.Value != "" {
		if !d.rep.Keep(diag.ChangedType, text.At, "%s is read as %s, which changes its text", key, describe(n, value)) {
			text.Value = n.Value
		}
	}
	return text
}

func (d *decoder) integer(n *yaml.Node, key string) Int {
	value := d.scalar(n, scalar.Number, key, "a whole number")
	number, err := strconv.ParseInt(value.Text, 10, 64)
	if err != nil && value.Kind == scalar.Number {
		d.errs = append(d.errs, diag.Errorf(source.Of(n), "expected a whole number for %s", key))
	}
	return Int{number, source.Of(n)}
}

// scalar returns the value of n, or null if it is not of the kind wanted.
func (d *decoder) scalar(n *yaml.Node, want scalar.Kind, key, expected string) scalar.Value {
	if !d.expect(node.IsScalar(n), n, key, expected) {
		return scalar.Value{}
	}
	value, err := d.resolve(n)
	if err != nil {
		d.errs = append(d.errs, diag.At(source.Of(n), err))
		return scalar.Value{}
	}
	if value.Kind == want || value.Kind == scalar.Null || want == scalar.String && d.stringifies {
		return value
	}
	problem := diag.Errorf(source.Of(n), "expected %s for %s, found %s", expected, key, describe(n, value))
	if want == scalar.String {
		problem.Hint("put it in quotes")
	} else if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		problem.Hint("take away the quotes")
	}
	d.errs = append(d.errs, problem)
	return scalar.Value{}
}

func (d *decoder) resolve(n *yaml.Node) (scalar.Value, error) {
	if d.yaml12 {
		return scalar.Read(n, scalar.Place{Nested: true}, d.rep)
	}
	return scalar.YAML11(n)
}

func describe(n *yaml.Node, value scalar.Value) string {
	if value.Kind == scalar.Bool {
		return "a boolean"
	}
	return node.Describe(n)
}

func (d *decoder) expect(ok bool, n *yaml.Node, key, expected string) bool {
	if ok {
		return true
	}
	problem := diag.Errorf(source.Of(n), "expected %s for %s, found %s", expected, key, node.Describe(n))
	switch {
	case key == "labels" && expected == "a list" && node.IsMap(n) && node.Get(n, "pairs") == nil:
		problem.Hint(`put the labels beneath a line "- pairs:"`)
	case key == "an entry of patches" && node.IsScalar(n):
		problem.Hint("write path: before a file, or patch: before the text of a patch")
	case key == "an entry of literals" && node.IsMap(n):
		problem.Hint(`write KEY=VALUE, in quotes if it holds ": "`)
	case expected == "a list":
		problem.Hint(fmt.Sprintf("begin each entry of %s with a dash and a space", key))
	case expected == "a string" && node.IsMap(n):
		problem.Hint(`text that holds ": " must be in quotes, or in a block after |`)
	case expected == "a string":
		problem.Hint("begin a block of text with |")
	}
	d.errs = append(d.errs, problem)
	return false
}
