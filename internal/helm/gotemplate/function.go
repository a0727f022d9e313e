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

// Priced returns a Function whose every call is first paid for at a Cost. call is what text/template takes.
func Priced(cost Cost, call any) Function {
	return Function{call: call, cost: cost, signature: reflect.TypeOf(call)}
}

// Constant returns a Function whose work and memory do not grow with its arguments, but for their number.
func Constant(call any) Function { return Function{call: call, signature: reflect.TypeOf(call)} }

// Bound returns a Function that is made anew for each Execution, and spends only through that one's methods.
func Bound[F any](bind func(*Execution) F) Function {
	return Function{bind: func(e *Execution) any { return bind(e) }, signature: reflect.TypeFor[F]()}
}

func (f Function) givesText() bool {
	return f.signature != nil && f.signature.Out(0).Kind() == reflect.String
}

// builtinNamed returns those of text/template's own functions that need a Cost.
func builtinNamed(name string) (f Function, ok bool) {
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

// bind returns what text/template is to call for a name, or nil if it has that itself.
func (e *Execution) bind(name string) any {
	f, ok := e.own[name]
	if !ok {
		f, ok = e.set.dialect.Functions[name]
	}
	if !ok {
		f, ok = builtinNamed(name)
	}
	switch {
	case !ok:
		return e.instrumentNamed(name)
	case f.bind != nil:
		return f.bind(e)
	case f.cost == nil:
		return f.call
	}
	return e.metered(f)
}
