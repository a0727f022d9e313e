package flux

// Flux substitutes in text: it prints an object, replaces the variables, and
// reads the result as YAML 1.1. So does this file, and then puts the values that
// have changed back into the object's tree, each at the place of its variable.

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const substituteKey = kustomizeGroup + "/substitute"

// substitute replaces the variables in all objects that do not opt out.
func (v *variables) substitute(objects *resmap.ResMap) error {
	if v == nil {
		return nil
	}
	v.version = sync.OnceValue(func() string { return v.knownVersion(v.run, objects.Resources()...) })
	var errs []error
	for slot, object := range objects.All() {
		if optsOut(object) {
			continue
		}
		step := resource.Step{Action: "postBuild", At: v.at}
		if !hasDollar(object.Node()) {
			if root := v.rounded(object.Node()); root != object.Node() {
				objects.Set(slot, step, object.WithNode(root))
			}
			continue
		}
		for n := range scalarsWithDollar(object.Node()) {
			length, err := v.foresee(n.Value)
			if err == nil {
				err = v.report.Spend(source.Of(n), budget.PerByte*length)
			}
			if err != nil {
				return diag.At(source.Of(n), err)
			}
		}
		v.traceSecrets(object.Node())
		v.uses = append(v.uses, v.usesIn(object.Node())...)
		root, err := v.substituted(object.Node())
		if err != nil {
			errs = append(errs, err)
			continue
		}
		edited := object.WithNode(v.rounded(root))
		objects.Set(slot, step, edited)
		errs = append(errs, edited.Check())
	}
	// What comes of a missing value is no fault of its own.
	if err := v.judge(v.uses); err != nil {
		return err
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return diag.Also(objects.CheckUnique(), v.at, "after these variables are substituted")
}

func optsOut(object *resource.Resource) bool {
	metadata := node.Get(object.Outline(), "metadata")
	return node.Text(metadata, "labels", substituteKey) == "disabled" || node.Text(metadata, "annotations", substituteKey) == "disabled"
}

// traceSecrets tells the cluster of the variables that go into the values of a Secret.
func (v *variables) traceSecrets(root *yaml.Node) {
	for _, value := range secret.Marked(root) {
		for _, name := range v.parse(value.Value).names() {
			if known, ok := v.values[name]; ok {
				v.run.WritesSecret(known.at)
			}
		}
	}
}

func hasDollar(n *yaml.Node) bool {
	return strings.Contains(n.Value, "$") || slices.ContainsFunc(n.Content, hasDollar)
}

// rounded returns a tree as it is once its numbers have been floats, which is how Flux reads the result back.
func (v *variables) rounded(n *yaml.Node) *yaml.Node {
	if n.Tag != node.TagInt {
		// The edit never fails.
		edited, _ := node.Rewrite(n, func(_, value *yaml.Node) (*yaml.Node, error) { return v.rounded(value), nil })
		return edited
	}
	value, _ := scalar.Resolve(n, false) // Printing says what is wrong with it.
	f, err := strconv.ParseFloat(value.Text, 64)
	if err != nil || value.Kind != scalar.Number || value.Quirk != "" || !scalar.Rounds(value.Text, f) {
		return n
	}
	v.report.Warn(diag.RoundedInteger, source.Of(n), "when Flux substitutes variables").
		Also(v.at, "the variables are set here").
		Hint("quote it")
	text := strconv.FormatFloat(f, 'f', -1, 64)
	return node.Scalar(source.Of(n), scalar.PlainTag(text), text)
}

// lookUp is envsubst's view of the variables. What is to be said of unset ones, judge says.
func (v *variables) lookUp(name string) (value string, isSet bool) {
	known, ok := v.values[name]
	if v.options.Review && (known.encrypted || !ok && v.absent != nil) {
		return "${" + name + "}", true
	}
	return known.value, true
}

// expand replaces the variables in a text.
func (v *variables) expand(text string) (string, error) {
	parsed := v.parse(text)
	if !v.options.Review {
		return parsed.evaluate(v.lookUp)
	}
	// The controller would refuse a variable that is unset and has no default, so no value is the right one.
	unset := v.unsetIn(parsed)
	return parsed.evaluate(func(name string) (string, bool) {
		if unset[name] && v.isStrict() {
			return "${" + name + "}", true
		}
		return v.lookUp(name)
	})
}

func (v *variables) substituted(root *yaml.Node) (*yaml.Node, error) {
	reread, err := v.throughText(root)
	if errors.Is(err, budget.ErrExceeded) || errors.Is(err, matchcost.ErrTooCostly) {
		return nil, diag.At(source.Of(root), err)
	}
	if err != nil {
		return nil, v.blame(root, err)
	}
	return v.placed(root, reread, "")
}

// throughText returns a tree whose positions mean nothing.
func (v *variables) throughText(root *yaml.Node) (*yaml.Node, error) {
	printed, err := emit.Append(v.buffer[:0], root, new(diag.Reporter))
	if err != nil {
		return nil, err
	}
	v.buffer = printed
	// An expression may span several values, each of which has been paid for alone.
	text := string(printed)
	length, err := v.foresee(text)
	if err != nil {
		return nil, err
	}
	if budget.PerByte*length > v.report.Budget().Left() {
		return nil, v.report.Budget().Err()
	}
	text, err = v.expand(text)
	if err != nil {
		return nil, err
	}
	f, err := yamlread.Decode(new(source.Set), "", []byte(text))
	if err == nil {
		root, err = yamlread.Settings(f, v.report.Fork())
	}
	if errors.Is(err, budget.ErrExceeded) {
		return nil, v.report.Budget().Err()
	}
	if err != nil || !node.IsMap(root) {
		return nil, errNoYAML // The parser's words could quote a Secret's value.
	}
	return root, nil
}

var errNoYAML = errors.New("the result is not valid YAML")

// blame finds the value that fails even on its own.
func (v *variables) blame(root *yaml.Node, failure error) error {
	culprit := root
	for n := range scalarsWithDollar(root) {
		if _, err := v.throughText(node.Map(source.Pos{}, node.String(source.Pos{}, "key"), n)); err != nil {
			culprit, failure = n, err
			break
		}
	}
	if !errors.Is(failure, errNoYAML) {
		return diag.Errorf(source.Of(culprit), "cannot substitute here: %w", failure).
			Hint("write $${ for a ${ that is not Flux's to expand")
	}
	for _, u := range v.usesIn(culprit) {
		if v.values[u.name].encrypted {
			return u.encryptedError()
		}
	}
	return diag.Errorf(source.Of(culprit), "cannot substitute here: %w", failure).Also(v.placeOf(culprit), "the value comes from here").
		Hint("Flux pastes the value as text, once your quotes are gone: put quotes into the value itself")
}
