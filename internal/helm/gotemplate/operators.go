package gotemplate

// The operators are those of text/template's builtins that print nothing. Their
// common cases are decided here. Any other is handed to text/template itself.

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

func isBuiltin(name string) bool {
	switch name {
	case "and", "or", "not", "len", "index", "slice", "call", "eq", "ne", "lt", "le", "gt", "ge":
		return true
	}
	_, prints := printerNamed(name)
	return prints
}

func (e *Execution) operate(name string, call *invocation) any {
	if (name == "and" || name == "or") && call.count() > 0 {
		return e.firstThatIs(name == "or", call)
	}
	start := len(e.operands)
	for _, node := range call.arguments {
		operand := e.operand(node, call.dot)
		e.operands = append(e.operands, asData(operand))
	}
	if call.isPiped() {
		e.operands = append(e.operands, asData(call.piped))
	}
	operands := e.operands[start:]
	for _, operand := range operands {
		if text, ok := operand.(string); ok && name != "not" && name != "len" {
			e.spent.Work += float64(len(text)) / 4
		}
	}
	e.at = call.at
	e.must(e.admit(Estimate{}))
	result, isDecided := decide(name, operands)
	if !isDecided {
		result = e.askTextTemplate(name, operands, call.at)
	}
	e.operands = e.operands[:start]
	return result
}

// firstThatIs returns the first operand that has a truth, or else the last. Those after it are not evaluated.
func (e *Execution) firstThatIs(truth bool, call *invocation) any {
	var value any
	for _, node := range call.arguments {
		value = e.operand(node, call.dot)
		if isTrue(value) == truth {
			return value
		}
	}
	if call.isPiped() {
		return call.piped
	}
	return value
}

func decide(name string, operands []any) (result any, isDecided bool) {
	switch count := len(operands); {
	case name == "not" && count == 1:
		return !isTrue(operands[0]), true
	case name == "len" && count == 1:
		return lengthOf(operands[0])
	case name == "index" && count > 1:
		return itemOf(operands[0], operands[1:])
	case name == "eq" && count > 1:
		for _, other := range operands[1:] {
			if isEqual, ok := equal(operands[0], other); isEqual || !ok {
				return isEqual, ok
			}
		}
		return false, true
	case count != 2:
		return nil, false
	case name == "ne":
		isEqual, ok := equal(operands[0], operands[1])
		return !isEqual, ok
	}
	order, ok := compare(operands[0], operands[1])
	switch name {
	case "lt":
		return order < 0, ok
	case "le":
		return order <= 0, ok
	case "gt":
		return order > 0, ok
	case "ge":
		return order >= 0, ok
	}
	return nil, false
}

func lengthOf(value any) (length int, ok bool) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		return v.Len(), true
	}
	return 0, false
}

func itemOf(value any, keys []any) (item any, ok bool) {
	for _, key := range keys {
		name, isName := key.(string)
		number, isNumber := asInteger(key)
		v := reflect.ValueOf(value)
		d, isDict := asDict(value)
		switch {
		case isName && isDict:
			value = d[name]
		case isNumber && v.Kind() == reflect.Slice && 0 <= number && number < int64(v.Len()):
			value = v.Index(int(number)).Interface()
		default:
			return nil, false
		}
	}
	return value, true
}

func asInteger(value any) (number int64, ok bool) {
	switch value := value.(type) {
	case int:
		return int64(value), true
	case int64:
		return value, true
	}
	return 0, false
}

func equal(a, b any) (isEqual, ok bool) {
	if a == nil || b == nil {
		switch cmp.Or(a, b).(type) {
		case nil:
			return true, true
		case string, bool, int, int64, float64:
			return false, true
		}
		return false, false
	}
	if first, isBool := a.(bool); isBool {
		second, ok := b.(bool)
		return first == second, ok
	}
	order, ok := compare(a, b)
	return order == 0, ok
}

func compare(a, b any) (order int, ok bool) {
	switch first := a.(type) {
	case string:
		second, ok := b.(string)
		return strings.Compare(first, second), ok
	case float64:
		second, ok := b.(float64)
		return cmp.Compare(first, second), ok && (first <= second || first > second) // NaN has no order.
	}
	first, firstFits := asInteger(a)
	second, secondFits := asInteger(b)
	return cmp.Compare(first, second), firstFits && secondFits
}

// askTextTemplate runs {{keep (NAME .A0 .A1 ...)}}.
func (e *Execution) askTextTemplate(name string, operands []any, at parse.Node) any {
	const workPerOperand = 4000
	e.must(e.Pay(Estimate{Work: workPerOperand * float64(len(operands)+1), Memory: memoryPerNode}))
	if !slices.Contains([]string{"index", "slice", "len"}, name) {
		e.Afford(Printing, operands...) // The error for values that cannot be compared prints them.
	}
	text := []byte("{{.Result.Keep (" + name)
	result := new(kept)
	data := dict{"Result": result}
	for i, operand := range operands {
		key := "A" + strconv.Itoa(i)
		text = append(text, " ."+key...)
		data[key] = operand
	}
	err := e.oneLiner(string(text)+")}}").Execute(io.Discard, data)
	if failure, ok := errors.AsType[template.ExecError](err); ok {
		_, message, _ := strings.Cut(failure.Error(), ">: ")
		e.failf(at, "%s", message)
	}
	e.must(err)
	return result.value
}

type kept struct{ value any }

// Keep is called by the template.
func (k *kept) Keep(value any) string {
	k.value = value
	return ""
}

func (e *Execution) oneLiner(text string) *template.Template {
	parsed := e.oneLiners[text]
	if parsed == nil {
		e.must(e.Pay(Estimate{Memory: 2 * memoryPerByteParsed * float64(len(text))}))
		parsed = template.Must(template.New("").Parse(text))
		if e.oneLiners == nil {
			e.oneLiners = map[string]*template.Template{}
		}
		e.oneLiners[text] = parsed
	}
	return parsed
}
