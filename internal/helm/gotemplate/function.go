package gotemplate

import (
	"fmt"
	"reflect"
	"text/template"
)

// Library is some functions by name.
type Library map[string]Function

// Function is a function for templates, and its bound.
type Function struct {
	call any
	bind func(*Execution) any
	cost Cost
	// signature is the type of call, or of what bind returns.
	signature reflect.Type
}

// Priced returns a Function whose every call is first paid for at a Cost. call is what text/template takes,
// but if it is variadic it must not keep the slice of its arguments.
func Priced(cost Cost, call any) Function {
	return Function{call: call, cost: cost, signature: reflect.TypeOf(call)}
}

// Constant returns a Function whose work and memory do not grow with its arguments, but for their number.
func Constant(call any) Function { return Function{call: call, signature: reflect.TypeOf(call)} }

// Bound returns a Function that is made anew for each Execution, and spends only through that one's methods.
func Bound[F any](bind func(*Execution) F) Function {
	return Function{bind: func(e *Execution) any { return bind(e) }, signature: reflect.TypeFor[F]()}
}

// For returns what an Execution calls.
func (f Function) For(e *Execution) any {
	if f.bind != nil {
		return f.bind(e)
	}
	return f.call
}

// Replaced returns a Function of the same Cost, for which each Execution calls what bind returns. That has the type of original.
func (f Function) Replaced(bind func(e *Execution, original any) any) Function {
	replaced := f
	replaced.bind = func(e *Execution) any { return bind(e, f.For(e)) }
	return replaced
}

// printerNamed returns those of text/template's own functions that need a Cost.
func printerNamed(name string) (f Function, ok bool) {
	switch name {
	case "print":
		return Priced(Printing, fmt.Sprint), true
	case "println":
		return Priced(Printing, fmt.Sprintln), true
	case "printf":
		return Priced(formatting, fmt.Sprintf), true
	case "html":
		return Priced(escaping, template.HTMLEscaper), true
	case "js":
		return Priced(escaping, template.JSEscaper), true
	case "urlquery":
		return Priced(escaping, template.URLQueryEscaper), true
	}
	return Function{}, false
}

// keepResult counts the memory that a call leaves taken. An estimate is for the worst case, and mostly far more.
func (e *Execution) keepResult(result any, estimate Estimate) {
	const worthMeasuring = 4096
	switch kind := reflect.ValueOf(result).Kind(); {
	case kind == reflect.String:
		e.keep(min(float64(reflect.ValueOf(result).Len()), estimate.Memory))
	case kind <= reflect.Complex128:
	case estimate.Memory < worthMeasuring:
		e.keep(estimate.Memory)
	default:
		e.keep(sizeUpTo(estimate.Memory, result))
	}
}
