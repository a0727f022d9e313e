package gotemplate

import (
	"reflect"
	"slices"
	"text/template/parse"
)

// maxMethodText bounds a string that is given to a method. Those of times and versions would otherwise multiply it.
const maxMethodText = 1024

// function returns what a name means in this Execution, or nil for one of the operators.
func (e *Execution) function(name string) *Function {
	known, isKnown := e.functions[name]
	if isKnown {
		return known
	}
	f, ok := e.own[name]
	if !ok {
		f, ok = e.set.dialect.Functions[name]
	}
	if !ok {
		f, ok = printerNamed(name)
	}
	if ok {
		known = &Function{call: f.For(e), cost: f.cost, signature: f.signature}
	}
	e.functions[name] = known
	return known
}

func (e *Execution) callNamed(name string, call *invocation) any {
	f := e.function(name)
	if f == nil {
		return e.operate(name, call)
	}
	start := len(e.operands)
	arguments := e.pushArguments(name, f.signature, call)
	e.at = call.at
	e.calling = name
	var estimate Estimate
	if f.cost != nil {
		given := Arguments{e, arguments}
		estimate = f.cost(given)
		given.Afford(estimate)
	}
	result, err := invoke(f.call, arguments)
	e.must(err)
	e.calling = ""
	if f.cost != nil {
		e.keepResult(result, estimate)
	}
	e.operands = e.operands[:start]
	return result
}

func (e *Execution) callMethod(receiver reflect.Value, method *reflect.Method, call *invocation) any {
	bound := receiver.Method(method.Index)
	signature := bound.Type()
	if results := signature.NumOut(); results != 1 && (results != 2 || signature.Out(1) != reflect.TypeFor[error]()) {
		e.failf(call.at, "can't call method %q with %d results", method.Name, results)
	}
	start := len(e.operands)
	e.operands = append(e.operands, receiver.Interface())
	arguments := e.pushArguments(method.Name, signature, call)
	e.at = call.at
	e.calling = method.Name
	for _, argument := range arguments {
		if text, ok := argument.(string); ok && len(text) > maxMethodText {
			panic(limitf("the template gives a method a string of more than %d bytes", maxMethodText))
		}
	}
	if cost := e.set.dialect.Methods[method.Name]; cost != nil {
		e.Afford(cost, e.operands[start:]...)
	}
	result, err := invokeByReflection(bound, arguments)
	e.must(err)
	size, err := e.measure(result)
	e.must(err)
	e.must(e.Pay(Estimate{Work: 10 * maxMethodText, Memory: size.Bytes()}))
	e.calling = ""
	e.operands = e.operands[:start]
	return result
}

// pushArguments evaluates the arguments of a call, each for the type of its parameter, and returns their part of the stack.
func (e *Execution) pushArguments(name string, signature reflect.Type, call *invocation) []any {
	count := call.count()
	fixed := signature.NumIn()
	var rest reflect.Type
	if signature.IsVariadic() {
		fixed--
		rest = signature.In(fixed).Elem()
	}
	switch {
	case rest != nil && count < fixed:
		e.failf(call.at, "wrong number of args for %s: want at least %d got %d", name, fixed, count)
	case rest == nil && count != fixed:
		e.failf(call.at, "wrong number of args for %s: want %d got %d", name, fixed, count)
	}
	e.spent.Memory += memoryPerArgument * float64(count)
	start := len(e.operands)
	for i := range count {
		parameter := rest
		if i < fixed {
			parameter = signature.In(i)
		}
		var argument any
		if i < len(call.arguments) {
			argument = e.argument(call.arguments[i], parameter, call.dot)
		} else {
			argument = e.fitted(call.piped, parameter, call.at)
		}
		e.operands = append(e.operands, argument)
	}
	return e.operands[start:]
}

// argument takes a literal for any type of its kind, as Go does a constant.
func (e *Execution) argument(node parse.Node, parameter reflect.Type, dot any) any {
	number, isNumber := node.(*parse.NumberNode)
	if !isNumber || parameter.Kind() == reflect.Interface {
		return e.fitted(e.operand(node, dot), parameter, node)
	}
	if parameter == reflect.TypeFor[int]() && number.IsInt {
		return int(number.Int64)
	}
	v := reflect.New(parameter).Elem()
	switch {
	case v.CanInt() && number.IsInt:
		v.SetInt(number.Int64)
	case v.CanUint() && number.IsUint:
		v.SetUint(number.Uint64)
	case v.CanFloat() && number.IsFloat:
		v.SetFloat(number.Float64)
	default:
		e.failf(node, "expected %s; found %s", parameter, node)
	}
	return v.Interface()
}

// fitted returns a value with just the type of a parameter, unless that is an interface.
func (e *Execution) fitted(value any, parameter reflect.Type, at parse.Node) any {
	switch parameter {
	case reflect.TypeFor[any]():
		return asData(value)
	case reflect.TypeOf(value):
		return value
	}
	if _, isMissing := value.(missing); isMissing {
		if !slices.Contains([]reflect.Kind{reflect.Map, reflect.Slice, reflect.Pointer, reflect.Interface}, parameter.Kind()) {
			e.failf(at, "invalid value; expected %s", parameter)
		}
		return reflect.Zero(parameter).Interface()
	}
	if named, ok := value.(interface{ AsMap() dict }); ok && parameter == reflect.TypeFor[dict]() {
		return named.AsMap()
	}
	v := reflected(value)
	switch {
	case value == nil:
	case v.Type().AssignableTo(parameter):
		return v.Convert(parameter).Interface()
	case v.Kind() == reflect.Pointer && !v.IsNil() && v.Type().Elem().AssignableTo(parameter):
		return v.Elem().Interface()
	case v.CanAddr() && v.Addr().Type().AssignableTo(parameter):
		return v.Addr().Interface()
	}
	e.failf(at, "wrong type for value; expected %s; got %s", parameter, typeName(value))
	return nil
}

// invoke calls a function with arguments that fit it, and which it does not keep. It knows the signatures that charts use most.
func invoke(function any, a []any) (any, error) {
	switch f := function.(type) {
	case func(string) string:
		return f(a[0].(string)), nil
	case func(string, string) string:
		return f(a[0].(string), a[1].(string)), nil
	case func(string, string) bool:
		return f(a[0].(string), a[1].(string)), nil
	case func(string, string, string) string:
		return f(a[0].(string), a[1].(string), a[2].(string)), nil
	case func(int, string) string:
		return f(a[0].(int), a[1].(string)), nil
	case func(string, any) (string, error):
		return f(a[0].(string), a[1])
	case func(string, any) bool:
		return f(a[0].(string), a[1]), nil
	case func(string, ...any) string:
		return f(a[0].(string), a[1:]...), nil
	case func(any) string:
		return f(a[0]), nil
	case func(any) bool:
		return f(a[0]), nil
	case func(any) any:
		return f(a[0]), nil
	case func(any) (string, error):
		return f(a[0])
	case func(any) (any, error):
		return f(a[0])
	case func(any, ...any) any:
		return f(a[0], a[1:]...), nil
	case func(any, any, bool) any:
		return f(a[0], a[1], a[2].(bool)), nil
	case func(any, any) []any:
		return f(a[0], a[1]), nil
	case func(...any) string:
		return f(a...), nil
	case func(...any) any:
		return f(a...), nil
	case func(...any) (any, error):
		return f(slices.Clone(a)...)
	case func(...any) dict:
		return f(a...), nil
	case func(...any) []any:
		return f(append([]any{}, a...)...), nil // The list is its arguments.
	case func(string) dict:
		return f(a[0].(string)), nil
	case func(dict, string) bool:
		return f(a[0].(dict), a[1].(string)), nil
	case func(dict, string) any:
		return f(a[0].(dict), a[1].(string)), nil
	case func(dict, string, any) (dict, error):
		return f(a[0].(dict), a[1].(string), a[2])
	}
	return invokeByReflection(reflect.ValueOf(function), a)
}

func invokeByReflection(function reflect.Value, arguments []any) (any, error) {
	values := make([]reflect.Value, len(arguments))
	for i := range arguments {
		values[i] = reflect.ValueOf(arguments[i])
		if arguments[i] == nil {
			values[i] = reflect.ValueOf(&arguments[i]).Elem()
		}
	}
	results := function.Call(values)
	if len(results) > 1 && !results[1].IsNil() {
		return nil, results[1].Interface().(error)
	}
	return results[0].Interface(), nil
}
