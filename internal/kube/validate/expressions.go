package validate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate/celrule"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

const (
	transitionRule  gap = "in CEL on the change from the stored object"
	unevaluatedRule gap = "in CEL that kply cannot evaluate"
	pastLimit       gap = "of an object whose rules have passed a limit"
)

// An account pays for the CEL rules and the patterns of one object.
type account struct {
	rules *celrule.Environment
	// budget is nil until one is met.
	budget *celrule.Budget
	// excess is the error for passing a limit. It counts even under anyOf, and where a value is in doubt.
	excess error
}

func (c *checker) budget() *celrule.Budget {
	if c.account.budget == nil {
		c.account.budget = c.account.rules.NewBudget(c.object.Data)
	}
	return c.account.budget
}

// isOverBudget reports the first field at which the object is.
func (f *field) isOverBudget(what, text string) bool {
	err := f.budget().Err()
	if err != nil && f.account.excess == nil {
		f.account.excess = diag.Errorf(f.object.At(f.path()), "%s: %s: %w", apiobject.Describe(f.object.Data), f, err).
			Hint(fmt.Sprintf("the %s is %.200s", what, strings.Join(strings.Fields(text), " ")))
	}
	return err != nil
}

// expressions evaluates the CEL rules of one value.
func expressions(f *field) {
	if len(f.schema.Constraints.Rules) == 0 || f.isClosed() {
		return
	}
	value := f.value
	if f.parent == nil && f.kind.Status {
		data := maps.Clone(apiobject.MapAt(value))
		delete(data, "status")
		value = data
	}
	f.budget().Once(f.schema, value, func() bool { return checkRules(f, value) })
}

// checkRules reports whether all rules of a field are known to hold.
func checkRules(f *field, value any) bool {
	self := f.budget().NewSubject(f.schema, value)
	gaps := len(f.gaps)
	var broken []apischema.Rule
	var reasons []error
	for _, rule := range f.schema.Constraints.Rules {
		switch err := f.budget().Check(rule.Expression, self); {
		case err == nil:
		case f.isOverBudget("rule", rule.Expression):
			f.skip(pastLimit)
		case errors.Is(err, celrule.ErrTransition):
			f.skip(transitionRule)
		case errors.Is(err, celrule.ErrUnsupported):
			f.skip(unevaluatedRule)
		case f.kind.LacksDefaults:
			f.skip(unknownDefaults)
		default:
			broken = append(broken, rule)
			reasons = append(reasons, err)
		}
	}
	if len(broken) > 0 {
		f.conclude(func() {
			for i, rule := range broken {
				reportRule(f, rule, reasons[i])
			}
		})
	}
	return len(broken) == 0 && len(f.gaps) == gaps
}

// reportRule leaves out a rule's messageExpression, which may quote values.
func reportRule(f *field, rule apischema.Rule, reason error) {
	expression := strings.Join(strings.Fields(rule.Expression), " ")
	at := f.path()
	if below, err := yamlpath.Parse(strings.TrimPrefix(rule.FieldPath, ".")); err == nil {
		at = append(at, below...)
	}
	message := cmp.Or(strings.TrimSpace(rule.Message), "breaks a rule of its CRD")
	if errors.Is(reason, celrule.ErrAbsentField) {
		message += " (the rule reads a field that is not set)"
	}
	f.reportAt(f.object.At(at), "%s: %s", f, message).Hint("the rule is " + expression)
}
