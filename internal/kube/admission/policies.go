package admission

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/kube/validate/celrule"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/secret"
)

// checkPolicies holds the object, and the pods that it starts, to the ValidatingAdmissionPolicies.
func (r *request) checkPolicies(template field, startsPods bool) {
	if r.ref.Group() == policyGroup && strings.Contains(r.ref.Kind, "AdmissionPolicy") {
		return // So that no policy can keep itself from being mended.
	}
	subjects := []*subject{r.subjectOf(r.root)}
	if startsPods && r.ref.Kind != "Pod" {
		subjects = append(subjects, r.podOf(template))
	}
	for _, s := range subjects {
		for _, b := range r.bindings {
			if err := r.apply(b, s); err != nil {
				r.errs = append(r.errs, err)
				return
			}
		}
	}
}

// apply fails only if the subject cannot be read.
func (r *request) apply(b *binding, s *subject) error {
	constraints := b.policy.get("matchConstraints")
	if constraints.get("resourceRules").items() == nil {
		return nil
	}
	t := trial{request: r, binding: b, subject: s}
	switch min(s.matches(constraints), s.matches(b.own.get("matchResources"))) {
	case no:
		return nil
	case unknown:
		t.leaveOpen(constraints, "kply cannot tell whether it applies to some objects",
			"it is only for updates or for another API version, or selects by labels that are not known")
		return nil
	case yes:
	}
	if err := r.prepare(s); err != nil {
		return err
	}
	if !b.takesParameters() {
		t.variables = maps.Clone(s.variables)
		t.run()
		return nil
	}

	parameters := b.parametersFor(s.ref.Namespace)
	if parameters == nil {
		t.leaveOpen(b.own.get("paramRef"), "its parameters are not in the repository", "supply them with --given")
	}
	for _, each := range parameters {
		data, err := r.dataOf(each.Root, each.namespace)
		if err != nil {
			return err
		}
		t.variables = maps.Clone(s.variables)
		t.variables["params"] = s.budget.NewSubject(nil, data)
		t.hasPendingParameters = validate.HoldsPending(data)
		t.run()
	}
	return nil
}

// A trial is one evaluation of a policy, for one binding, subject and parameter.
type trial struct {
	request *request
	*binding
	subject              *subject
	variables            map[string]celrule.Subject
	hasPendingParameters bool
}

func (t *trial) run() {
	if !t.conditionsHold() {
		return
	}
	var composed []celrule.Variable
	for _, variable := range t.policy.get("variables").items() {
		composed = append(composed, celrule.Variable{Name: variable.get("name").text(), Expression: variable.get("expression").text()})
	}
	t.subject.budget.Compose(composed, t.variables)
	for _, validation := range t.policy.get("validations").items() {
		expression := validation.get("expression")
		if err := t.subject.budget.Test(expression.text(), t.variables); err != nil {
			t.conclude(expression, validation.get("message"), err)
		}
	}
}

// conditionsHold concludes the trial if one of the matchConditions fails, and none is false.
func (t *trial) conditionsHold() bool {
	var failed, open field
	var failure error
	for _, condition := range t.policy.get("matchConditions").items() {
		expression := condition.get("expression")
		switch err := t.subject.budget.Test(expression.text(), t.variables); {
		case t.doubtOn(expression, err) != "":
			open = expression
		case errors.Is(err, celrule.ErrFalse):
			return false
		case err != nil:
			failed, failure = expression, err
		}
	}
	switch {
	case open.isSet():
		t.conclude(open, field{}, t.subject.budget.Test(open.text(), t.variables))
	case failed.isSet():
		t.conclude(failed, field{}, failure)
	}
	return !open.isSet() && !failed.isSet()
}

// doubtOn returns why the server may get another outcome for an expression, or "" if it gets the same.
func (t *trial) doubtOn(expression field, outcome error) string {
	isSettled := outcome == nil || errors.Is(outcome, celrule.ErrFalse) ||
		errors.Is(outcome, celrule.ErrAbsentField) || errors.Is(outcome, celrule.ErrFailed)
	text := t.withVariables(expression.text())
	switch lacking := t.subject.lacks(text); {
	case lacking != "":
		return "it reads " + lacking + ", which only the cluster knows"
	case t.subject.ref.Kind == "Pod" && errors.Is(outcome, celrule.ErrAbsentField) && strings.Contains(text, ".volume"):
		return "it reads the volumes of a pod that has none until it gets its token"
	case t.subject.isPending || t.hasPendingParameters || expression.isPending():
		return "some values are yet to be substituted or decrypted"
	case t.subject.budget.Err() != nil:
		return t.subject.budget.Err().Error()
	case !isSettled:
		return "it reads a Namespace that is not in the repository, or has a function or a type that kply cannot evaluate"
	}
	return ""
}

// withVariables returns the text of an expression, and of the variables that it may lead to.
func (t *trial) withVariables(text string) string {
	// Each can read only those before it.
	for _, variable := range slices.Backward(t.policy.get("variables").items()) {
		if strings.Contains(text, "variables."+variable.get("name").text()) {
			text += "\n" + variable.get("expression").text()
		}
	}
	return text
}

// conclude reports an expression that is not known to hold.
func (t *trial) conclude(expression, message field, outcome error) {
	if doubt := t.doubtOn(expression, outcome); doubt != "" {
		t.leaveOpen(expression, doubt, "")
		return
	}
	isFalse := errors.Is(outcome, celrule.ErrFalse)
	if !isFalse && t.policy.get("failurePolicy").text() == "Ignore" {
		return
	}
	s := t.subject
	code, verb := diag.DeniedByPolicy, "denies"
	switch {
	case !t.denies:
		code, verb = diag.PolicyWarning, "objects to"
	case s.isDerived || s.kind.Guessed || t.request.others.mayMutate(s.ref.Group(), s.resources...):
		code = diag.MayBeRefused
	}
	what := "it"
	if s.isDerived {
		what = "its pods"
	}
	text := fmt.Sprintf("%s %q %s %s", policyKind, secret.Shown(t.own.get("policyName").value), verb, what)
	if !isFalse {
		text += ": " + outcome.Error()
	} else if message.isSet() {
		text += ": " + onOneLine(secret.Shown(message.value))
	}
	key := t.policyName + " " + cmp.Or(message.text(), expression.text())
	t.request.say(finding{code, s.blame(t.withVariables(expression.text())), text, key}).
		Also(expression.place(), "the rule is here").Hint(fmt.Sprintf("the rule is %.200s", onOneLine(secret.Shown(expression.value))))
}

// leaveOpen warns that a policy was not evaluated. The warning is placed at the policy, so that all objects share it.
func (t *trial) leaveOpen(at field, why, hint string) {
	t.request.report.Warn(diag.PolicyNotEvaluated, at.place(), "%s %q: %s", policyKind, secret.Shown(t.own.get("policyName").value), why).
		Hint(hint)
}

func onOneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
