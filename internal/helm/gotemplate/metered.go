package gotemplate

import "reflect"

// metered returns a function that pays before it calls f. Where that fails it panics, which text/template makes the call's error.
func (e *Execution) metered(f Function) any {
	t := &toll{execution: e, cost: f.cost}
	// Most calls are of these types, and reflection would double their time.
	switch call := f.call.(type) {
	case func(string) string:
		return metered1(t, call)
	case func(any) string:
		return metered1(t, call)
	case func(string, string) string:
		return metered2(t, call)
	case func(string, string) bool:
		return metered2(t, call)
	case func(int, string) string:
		return metered2(t, call)
	case func(dict, string) bool:
		return metered2(t, call)
	case func(dict, string) any:
		return metered2(t, call)
	case func(...any) string:
		return meteredN(t, call)
	case func(...any) dict:
		return meteredN(t, call)
	case func(string, ...any) string:
		return func(first string, rest ...any) string {
			t.add(first)
			t.add(rest...)
			estimate := t.pay()
			return kept(t, estimate, call(first, rest...))
		}
	}
	return meteredByReflection(t, f)
}

// A toll takes the payments for the calls of one function.
type toll struct {
	execution *Execution
	cost      Cost
	// arguments holds those of the next call.
	arguments []reflect.Value
}

func (t *toll) add(arguments ...any) {
	for _, argument := range arguments {
		t.arguments = append(t.arguments, reflect.ValueOf(argument))
	}
}

func (t *toll) pay() Estimate {
	arguments := Arguments{t.execution, t.arguments}
	t.arguments = t.arguments[:0]
	estimate := t.cost(arguments)
	arguments.Afford(estimate)
	return estimate
}

func metered1[A, R any](t *toll, call func(A) R) func(A) R {
	return func(a A) R {
		t.add(a)
		estimate := t.pay()
		return kept(t, estimate, call(a))
	}
}

func metered2[A, B, R any](t *toll, call func(A, B) R) func(A, B) R {
	return func(a A, b B) R {
		t.add(a, b)
		estimate := t.pay()
		return kept(t, estimate, call(a, b))
	}
}

func meteredN[R any](t *toll, call func(...any) R) func(...any) R {
	return func(arguments ...any) R {
		t.add(arguments...)
		estimate := t.pay()
		return kept(t, estimate, call(arguments...))
	}
}

func meteredByReflection(t *toll, f Function) any {
	callee := reflect.ValueOf(f.call)
	return reflect.MakeFunc(f.signature, func(arguments []reflect.Value) []reflect.Value {
		call, fixed := callee.Call, len(arguments)
		if f.signature.IsVariadic() {
			call = callee.CallSlice
			fixed--
		}
		t.arguments = append(t.arguments, arguments[:fixed]...)
		for _, rest := range arguments[fixed:] {
			for i := range rest.Len() {
				t.arguments = append(t.arguments, rest.Index(i))
			}
		}
		estimate := t.pay()
		results := call(arguments)
		kept(t, estimate, results[0].Interface())
		return results
	}).Interface()
}

// kept counts the memory that a result holds. An estimate is for the worst case, and mostly far more.
func kept[R any](t *toll, estimate Estimate, result R) R {
	const worthMeasuring = 4096
	held := estimate.Memory
	switch value := any(result).(type) {
	case string:
		held = min(held, float64(len(value)))
	case bool, int, int64, float64:
		held = 0
	default:
		if held >= worthMeasuring {
			held = sizeUpTo(held, result)
		}
	}
	t.execution.keep(held)
	return result
}
