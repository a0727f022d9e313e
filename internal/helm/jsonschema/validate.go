package jsonschema

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxSteps ends a schema whose references multiply. Real values take a few thousand.
	maxSteps = 20_000_000
	// maxHops is how many references may follow one another on one value. More are taken for a circle.
	maxHops = 100
	// maxViolations is how many are worth reading.
	maxViolations = 20
)

type validator struct {
	Verdict
	path []string
	// scope holds the resources that have been entered, outermost first.
	scope []*resource
	// silent is above 0 while only a yes or a no is wanted.
	silent int
	// guesses counts the times that a Gap has stood for a schema.
	guesses int
	steps   int
}

// evaluated holds the keys or the numbers of items that some keyword has looked at.
type evaluated map[string]bool

// check reports whether a value is valid. If seen is not nil, it gets what s has evaluated.
func (v *validator) check(s *schema, value any, seen evaluated, hops int) bool {
	v.steps++
	switch {
	case v.steps > maxSteps:
		return false
	case hops > maxHops:
		return v.fail("the schema refers to itself without end")
	case s.never:
		return v.fail("the schema allows no value here")
	case s.gap != nil:
		v.guess(*s.gap)
		return true
	}
	if !v.checkIdentity(s, value) {
		return false
	}
	if len(v.scope) == 0 || v.scope[len(v.scope)-1] != s.resource {
		v.scope = append(v.scope, s.resource)
		defer func() { v.scope = v.scope[:len(v.scope)-1] }()
	}
	var own evaluated
	asksForUnevaluated := s.objects != nil && s.objects.unevaluated != nil || s.arrays != nil && s.arrays.unevaluated != nil
	if seen != nil || asksForUnevaluated {
		own = evaluated{}
	}
	guesses := v.guesses
	valid := v.checkByType(s, value, own, hops)
	if s.reference != nil && v.goesOn(valid) {
		valid = v.checkReferences(s.reference, value, own, hops+1) && valid
	}
	if s.logic != nil && v.goesOn(valid) {
		valid = v.checkLogic(s.logic, value, own, hops) && valid
	}
	if own == nil || !valid {
		return valid
	}
	if v.guesses == guesses && !v.checkUnevaluated(s, value, own) {
		return false
	}
	seen.addAll(own)
	return true
}

func (e evaluated) add(key string) {
	if e != nil {
		e[key] = true
	}
}

func (e evaluated) addAll(other evaluated) {
	for key := range other {
		e.add(key)
	}
}

// goesOn reports whether there is any use in checking more.
func (v *validator) goesOn(valid bool) bool { return valid || v.silent == 0 }

// holds is check without any report.
func (v *validator) holds(s *schema, value any, seen evaluated, hops int) bool {
	v.silent++
	defer func() { v.silent-- }()
	return v.check(s, value, seen, hops)
}

func (v *validator) guess(gap Gap) {
	v.guesses++
	if !slices.ContainsFunc(v.Gaps, func(known Gap) bool { return known.URL == gap.URL }) {
		v.Gaps = append(v.Gaps, gap)
	}
}

// fail records a violation at the current value, and returns false.
func (v *validator) fail(format string, args ...any) bool {
	if v.silent == 0 {
		v.record(Violation{Path: slices.Clone(v.path), Message: fmt.Sprintf(format, args...)})
	}
	return false
}

func (v *validator) record(violation Violation) {
	isSame := func(known Violation) bool {
		return known.Message == violation.Message && slices.Equal(known.Path, violation.Path)
	}
	if len(v.Violations) < maxViolations && !slices.ContainsFunc(v.Violations, isSame) {
		v.Violations = append(v.Violations, violation)
	}
}

// checkIdentity tries the keywords after whose failure the others would only add noise.
func (v *validator) checkIdentity(s *schema, value any) bool {
	found := typesOf(value)
	if s.types != 0 && s.types&found == 0 {
		return v.fail("expected %v, found %v", s.types, found&^integerType)
	}
	if s.constant != nil && !equal(*s.constant, value) {
		return v.fail("expected %v", listed{*s.constant})
	}
	v.steps += len(s.enum)
	if s.hasEnum && !slices.ContainsFunc(s.enum, func(allowed any) bool { return equal(allowed, value) }) {
		return v.fail("expected one of %v", listed(s.enum))
	}
	return true
}

func (v *validator) checkByType(s *schema, value any, seen evaluated, hops int) bool {
	switch value := value.(type) {
	case map[string]any:
		return s.objects == nil || v.checkObject(s.objects, value, seen, hops)
	case []any:
		return s.arrays == nil || v.checkArray(s, value, seen)
	case string:
		if s.format != "" && !hasFormat(s.format, value) {
			return v.fail("expected the format %s", s.format)
		}
		return s.strings == nil || v.checkString(s.strings, value)
	}
	number, isNumber := numberOf(value)
	return !isNumber || s.numbers == nil || v.checkNumber(s.numbers, number)
}

func (v *validator) checkString(rules *stringRules, text string) bool {
	v.steps += len(text) / 8
	if rules.pattern != nil && !rules.pattern.MatchString(text) {
		return v.fail("expected a match for %s", rules.pattern)
	}
	return v.checkCount(rules.length, utf8.RuneCountInString(text), "characters")
}

func (v *validator) checkNumber(rules *numberRules, number float64) bool {
	switch {
	case rules.minimum != nil && number < *rules.minimum:
		return v.fail("expected at least %v", listed{*rules.minimum})
	case rules.maximum != nil && number > *rules.maximum:
		return v.fail("expected at most %v", listed{*rules.maximum})
	case rules.above != nil && number <= *rules.above:
		return v.fail("expected more than %v", listed{*rules.above})
	case rules.below != nil && number >= *rules.below:
		return v.fail("expected less than %v", listed{*rules.below})
	case rules.multipleOf != nil && !isMultiple(number, *rules.multipleOf):
		return v.fail("expected a multiple of %v", listed{*rules.multipleOf})
	}
	return true
}

// isMultiple goes by the numbers as they are written in decimal, where 0.3 is three times 0.1.
func isMultiple(number, factor float64) bool {
	exact := func(f float64) (*big.Rat, bool) { return new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64)) }
	dividend, isFinite := exact(number)
	divisor, _ := exact(factor)
	return isFinite && dividend.Quo(dividend, divisor).IsInt()
}

func (v *validator) checkCount(limits bounds, count int, what string) bool {
	switch {
	case limits.least != nil && count < *limits.least:
		return v.fail("expected at least %d %s", *limits.least, what)
	case limits.most != nil && count > *limits.most:
		return v.fail("expected at most %d %s", *limits.most, what)
	}
	return true
}

func (v *validator) checkReferences(r *references, value any, seen evaluated, hops int) bool {
	valid := true
	for _, target := range [...]*schema{r.static.target, v.recursiveTarget(r.recursive), v.dynamicTarget(r.dynamic)} {
		if target != nil {
			valid = v.check(target, value, seen, hops) && valid
		}
	}
	return valid
}

func (v *validator) recursiveTarget(r reference) *schema {
	if r.isSet && r.target == r.target.resource.root && r.target.resource.hasRecursiveAnchor {
		for _, entered := range v.scope {
			if entered.hasRecursiveAnchor {
				return entered.root
			}
		}
	}
	return r.target
}

func (v *validator) dynamicTarget(r reference) *schema {
	_, anchor, _ := strings.Cut(r.text, "#")
	if r.isSet && r.target.resource.dynamicAnchors[anchor] == r.target {
		for _, entered := range v.scope {
			if outermost := entered.dynamicAnchors[anchor]; outermost != nil {
				return outermost
			}
		}
	}
	return r.target
}

func (v *validator) checkLogic(rules *logicRules, value any, seen evaluated, hops int) bool {
	valid := true
	for _, s := range rules.allOf {
		valid = v.goesOn(valid) && v.check(s, value, seen, hops) && valid
	}
	if rules.anyOf != nil && v.matches(rules.anyOf, 1, value, seen, hops) == 0 {
		valid = v.explainAlternatives(rules.anyOf, value, hops)
	}
	// Where a match counts against a value, a guess is no match.
	guesses := v.guesses
	if rules.oneOf != nil {
		switch count := v.matches(rules.oneOf, 2, value, seen, hops); {
		case count == 0:
			valid = v.explainAlternatives(rules.oneOf, value, hops)
		case count > 1 && v.guesses == guesses:
			valid = v.fail("it fits more than one of the schema's alternatives")
		}
	}
	if rules.not != nil && v.holds(rules.not, value, nil, hops) && v.guesses == guesses {
		valid = v.fail("the schema rules it out, with not")
	}
	if rules.condition != nil {
		branch := rules.otherwise
		if v.holds(rules.condition, value, seen, hops) {
			branch = rules.then
		}
		if branch != nil && v.guesses == guesses {
			valid = v.check(branch, value, seen, hops) && valid
		}
	}
	return valid
}

// matches counts the alternatives that a value fits, up to enough unless all that they evaluate is wanted.
func (v *validator) matches(alternatives []*schema, enough int, value any, seen evaluated, hops int) int {
	count := 0
	for _, s := range alternatives {
		if v.holds(s, value, seen, hops) {
			count++
		}
		if count == enough && seen == nil {
			break
		}
	}
	return count
}

// explainAlternatives reports a value that fits none, and returns false. The one
// that the value follows furthest is most likely meant, so its faults are given.
func (v *validator) explainAlternatives(alternatives []*schema, value any, hops int) bool {
	if v.silent > 0 {
		return false
	}
	earlier := v.Violations
	var best []Violation
	var messages []string
	for _, s := range alternatives {
		v.Violations = nil
		v.check(s, value, nil, hops)
		if len(v.Violations) == 0 {
			continue
		}
		first := v.Violations[0]
		if best == nil || len(first.Path) > len(best[0].Path) {
			best = v.Violations
		}
		if len(messages) < maxListed && !slices.Contains(messages, first.Message) {
			messages = append(messages, first.Message)
		}
	}
	v.Violations = earlier
	if best == nil || len(best[0].Path) == len(v.path) {
		return v.fail("it fits none of the schema's alternatives: %s", strings.Join(messages, "; or "))
	}
	for _, violation := range best {
		v.record(violation)
	}
	return false
}

func numberOf(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	}
	return 0, false
}

func typesOf(value any) types {
	switch value.(type) {
	case nil:
		return nullType
	case bool:
		return booleanType
	case string:
		return stringType
	case []any:
		return arrayType
	case map[string]any:
		return objectType
	}
	if number, _ := numberOf(value); number == math.Trunc(number) {
		return numberType | integerType
	}
	return numberType
}

// listed prints values of a schema, if a message is wanted at all.
type listed []any

const maxListed = 12

func (l listed) String() string {
	var texts []string
	for _, value := range l[:min(len(l), maxListed)] {
		text, _ := json.Marshal(value) // It came from JSON.
		texts = append(texts, string(text))
	}
	if len(l) > maxListed {
		texts = append(texts, "...")
	}
	return strings.Join(texts, ", ")
}
