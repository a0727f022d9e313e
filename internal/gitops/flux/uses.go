package flux

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
)

// use is a variable in one value or key.
type use struct {
	name string
	at   source.Pos
	// unset means that it has neither a value nor a default.
	unset bool
	// inCRD means that it is in a CRD, whose descriptions may speak of variables, as those of Flux itself do.
	inCRD bool
}

func scalarsWithDollar(root *yaml.Node) iter.Seq[*yaml.Node] { return gitops.ScalarsWith(root, "$") }

func (v *variables) usesIn(root *yaml.Node) []use {
	var uses []use
	inCRD := crd.Is(objectid.Of(root))
	for n := range scalarsWithDollar(root) {
		text := v.parse(n.Value)
		unset := v.unsetIn(text)
		for _, name := range text.names() {
			uses = append(uses, use{name, source.Of(n), unset[name], inCRD})
		}
	}
	return uses
}

// unsetIn returns the variables of a text that have neither a value nor a default.
func (v *variables) unsetIn(text *parsedText) map[string]bool {
	// envsubst stops at the first such variable, and does not say which. To list them
	// all costs a pass for each, so after a few the defaults are no longer looked at.
	const passes = 20
	isUnknown := func(name string) bool {
		_, isKnown := v.values[name]
		return !isKnown
	}
	if !slices.ContainsFunc(text.names(), isUnknown) {
		return nil
	}
	unset := map[string]bool{}
	for len(unset) < passes {
		last := ""
		_, err := text.evaluate(func(name string) (string, bool) {
			known, ok := v.values[name]
			last = name
			return known.value, ok || unset[name]
		})
		if _, ok := v.values[last]; err == nil || last == "" || ok || unset[last] {
			return unset
		}
		unset[last] = true
	}
	for _, name := range text.names() {
		if isUnknown(name) {
			unset[name] = true
		}
	}
	return unset
}

// placeOf returns the line that gives the first variable of a value, or else that
// of the value. It is marked as secret if any part of the result is.
func (v *variables) placeOf(n *yaml.Node) source.Pos {
	var at source.Pos
	isSecret := secret.Is(n)
	for _, name := range v.parse(n.Value).names() {
		if known, ok := v.values[name]; ok && (known.value != "" || !strings.Contains(n.Value, "${"+name+":")) {
			at = at.Or(known.at)
			isSecret = isSecret || known.at.IsSecret() && !known.encrypted
		}
	}
	at = at.Or(source.Of(n)).Public()
	if isSecret {
		return at.Secret()
	}
	return at
}

// judge says what there is to say of variables that are not known.
func (v *variables) judge(uses []use) error {
	var errs []error
	unknown := map[string]bool{}
	var unset []use
	for _, u := range uses {
		meant := func() string { return diag.DidYouMean(u.name, slices.Sorted(maps.Keys(v.values))) }
		switch known, ok := v.values[u.name]; {
		case known.encrypted:
			v.report.Warn(diag.UnknownVariable, u.at, "%s is encrypted", u.name).Also(known.at, "its value is here")
		case ok:
		case v.absent != nil:
			unknown[u.name] = true
		case !u.unset:
		case !v.options.Review && v.isStrict():
			errs = append(errs, gitops.Lackf(u.at, "variable %s is not set", u.name).Also(v.at, "the variables are set here").
				Hint("set it, give it a default as in ${"+u.name+":=x}, or pass --var; before Flux 2.9 it is empty: see --flux-version").
				Suggest(meant))
		case u.inCRD && !v.isStrict():
		default:
			v.report.Warn(diag.UnsetVariable, u.at, "%s", u.name).Also(v.at, "the variables are set here").Suggest(meant)
			unset = append(unset, u)
		}
	}
	v.foreseeFailure(unset)
	v.unknown = slices.Sorted(maps.Keys(unknown))
	for _, ref := range v.absent {
		errs = append(errs, v.judgeAbsent(ref, strings.Join(v.unknown, ", ")))
	}
	return errors.Join(errs...)
}

// foreseeFailure tells check that the controller fails on variables which a review only warns of, if that is certain.
func (v *variables) foreseeFailure(unset []use) {
	if len(unset) == 0 || v.lacksOptional || v.version() == "" || !v.isStrict() {
		return
	}
	first := unset[0]
	v.run.Advice.Warn(diag.FailingSync, first.at, "Flux %s refuses %s, since variable %s is not set", v.version(), v.run.Id, first.name).
		Hint("set it, or give it a default as in ${" + first.name + ":=x}")
}

// judgeAbsent lets a source be missing in a review, or if the user's variables stand in for it.
func (v *variables) judgeAbsent(ref reference, unknown string) error {
	switch {
	case v.options.Review && unknown != "":
		v.report.Warn(diag.UnknownVariable, ref.At, "%s stays as it is written, since nothing renders %s", unknown, ref)
	case v.options.Review || len(v.options.Vars) > 0 && unknown == "":
		v.report.Warn(diag.UnknownVariable, ref.At, "nothing renders %s, which is taken to override no variable", ref)
	case unknown == "":
		return gitops.Lackf(ref.At, "nothing renders %s", ref).Hint("supply it with --given FILE")
	default:
		return gitops.Lackf(ref.At, "nothing renders %s", ref).Hint("supply it with --given FILE, or with --var the values of " + unknown)
	}
	return nil
}

func (u use) encryptedError() error {
	return gitops.Lackf(u.at, "variable %s is encrypted, and its mask cannot stand here", u.name).
		Hint("supply the value with --var, or the Secret with --given FILE")
}
