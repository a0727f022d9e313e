package jsonschema

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// checkChild checks the value of a key, or an item.
func (v *validator) checkChild(s *schema, key string, value any) bool {
	v.path = append(v.path, key)
	valid := v.check(s, value, nil, 0)
	v.path = v.path[:len(v.path)-1]
	return valid
}

// refuseKey records that a map may not have a key, and returns false.
func (v *validator) refuseKey(key string, rules *objectRules) bool {
	if v.silent == 0 {
		v.record(Violation{
			Path: append(slices.Clone(v.path), key), OfKey: true, Message: "the schema does not allow this key",
			Known: slices.Sorted(maps.Keys(rules.properties)),
		})
	}
	return false
}

func (v *validator) checkObject(rules *objectRules, object map[string]any, seen evaluated, hops int) bool {
	v.steps += len(object)*(1+len(rules.patterns)) + len(rules.required) + len(rules.needs) + len(rules.implies)
	valid := v.checkCount(rules.count, len(object), "keys")
	for _, key := range rules.required {
		if _, has := object[key]; !has {
			valid = v.fail("the key %s is missing", key)
		}
	}
	for _, rule := range rules.needs {
		_, applies := object[rule.key]
		for _, other := range rule.others {
			if _, has := object[other]; applies && !has {
				valid = v.fail("the key %s is missing, which %s needs", other, rule.key)
			}
		}
	}
	for _, rule := range rules.implies {
		if _, applies := object[rule.key]; applies {
			valid = v.check(rule.schema, object, seen, hops) && valid
		}
	}
	keys := maps.Keys(object)
	if v.silent == 0 {
		keys = slices.Values(slices.Sorted(keys))
	}
	for key := range keys {
		if !v.goesOn(valid) {
			break
		}
		valid = v.checkEntry(rules, key, object[key], seen) && valid
	}
	return valid
}

func (v *validator) checkEntry(rules *objectRules, key string, value any, seen evaluated) bool {
	if rules.names != nil && !v.holds(rules.names, key, nil, 0) {
		return v.refuseKey(key, rules)
	}
	valid := true
	property, isKnown := rules.properties[key]
	if isKnown {
		valid = v.checkChild(property, key, value)
	}
	for _, rule := range rules.patterns {
		if rule.pattern.MatchString(key) {
			isKnown = true
			valid = v.checkChild(rule.schema, key, value) && valid
		}
	}
	if !isKnown && rules.additional != nil {
		isKnown = true
		valid = v.checkOther(rules.additional, rules, key, value)
	}
	if isKnown {
		seen.add(key)
	}
	return valid
}

// checkOther checks an entry that no keyword has named.
func (v *validator) checkOther(s *schema, rules *objectRules, key string, value any) bool {
	if s.never {
		return v.refuseKey(key, rules)
	}
	return v.checkChild(s, key, value)
}

func (v *validator) checkArray(s *schema, items []any, seen evaluated) bool {
	rules := s.arrays
	v.steps += len(items)
	valid := v.checkCount(rules.count, len(items), "items")
	if rules.unique {
		if repeat := firstRepeat(items); repeat >= 0 {
			valid = v.fail("item %d repeats an earlier one", repeat)
		}
	}
	for i, item := range items {
		rule := rules.rest
		if i < len(rules.first) {
			rule = rules.first[i]
		}
		if rule == nil || !v.goesOn(valid) {
			break
		}
		number := strconv.Itoa(i)
		valid = v.checkChild(rule, number, item) && valid
		seen.add(number)
	}
	if rules.contains == nil {
		return valid
	}
	guesses := v.guesses
	matches := 0
	for i, item := range items {
		if v.holds(rules.contains, item, nil, 0) {
			matches++
			if s.resource.draft == draft2020 {
				seen.add(strconv.Itoa(i))
			}
		}
	}
	limits := rules.matches
	if limits.least == nil {
		limits.least = new(1)
	}
	return (v.guesses > guesses || v.checkCount(limits, matches, "of the items that contains describes")) && valid
}

func (v *validator) checkUnevaluated(s *schema, value any, seen evaluated) bool {
	valid := true
	if object, ok := value.(map[string]any); ok && s.objects != nil && s.objects.unevaluated != nil {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			valid = (seen[key] || v.checkOther(s.objects.unevaluated, s.objects, key, object[key])) && valid
			seen.add(key)
		}
	}
	if items, ok := value.([]any); ok && s.arrays != nil && s.arrays.unevaluated != nil {
		for i, item := range items {
			number := strconv.Itoa(i)
			valid = (seen[number] || v.checkChild(s.arrays.unevaluated, number, item)) && valid
			seen.add(number)
		}
	}
	return valid
}

// firstRepeat returns the number of the first item that equals an earlier one, or -1.
func firstRepeat(items []any) int {
	const few = 16
	if len(items) <= few {
		for i, item := range items {
			if slices.ContainsFunc(items[:i], func(earlier any) bool { return equal(earlier, item) }) {
				return i
			}
		}
		return -1
	}
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		text, _ := json.Marshal(item) // It holds only what JSON has.
		if seen[string(text)] {
			return i
		}
		seen[string(text)] = true
	}
	return -1
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, equal)
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, equal)
	case float64, int64:
		number, _ := numberOf(a)
		other, ok := numberOf(b)
		return ok && number == other
	}
	return a == b
}
