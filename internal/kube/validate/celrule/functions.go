package celrule

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/stdlib"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// A function takes its receiver, if it has one, as the first argument. It may panic
// on arguments of a type or size that it does not handle: the rule is then not evaluated.
type function func(args ...ref.Val) any

// newDispatcher returns CEL's standard functions, and the common ones of Kubernetes.
func newDispatcher() (interpreter.Dispatcher, error) {
	dispatcher := interpreter.NewDispatcher()
	var errs []error
	for _, declared := range stdlib.Functions() {
		overloads, err := declared.Bindings()
		errs = append(errs, err, dispatcher.Add(overloads...))
	}
	for _, library := range []map[string]function{
		stringFunctions(), listFunctions(), optionalFunctions(), quantityFunctions(), urlFunctions(), addressFunctions(),
	} {
		for name, f := range library {
			call := func(args ...ref.Val) ref.Val { return types.DefaultTypeAdapter.NativeToValue(f(args...)) }
			errs = append(errs, dispatcher.Add(&functions.Overload{
				Operator: name,
				Unary:    func(a ref.Val) ref.Val { return call(a) },
				Binary:   func(a, b ref.Val) ref.Val { return call(a, b) },
				Function: call,
			}))
		}
	}
	return dispatcher, errors.Join(errs...)
}

func text(v ref.Val) string { return string(v.(types.String)) }

// optionalInt returns the argument at an index, or a default if there are fewer.
func optionalInt(args []ref.Val, index, otherwise int) int {
	if index < len(args) {
		return int(args[index].(types.Int))
	}
	return otherwise
}

// afford stops a rule before it builds a text that the cost limit would not allow.
func afford(bytes int) {
	if bytes > 10*costLimit {
		panic(ErrUnsupported)
	}
}

func shiftCase(s string, from, to rune) string {
	return strings.Map(func(r rune) rune {
		if from <= r && r < from+26 {
			return r - from + to
		}
		return r
	}, s)
}

func stringFunctions() map[string]function {
	return map[string]function{
		"lowerAscii": func(a ...ref.Val) any { return shiftCase(text(a[0]), 'A', 'a') },
		"upperAscii": func(a ...ref.Val) any { return shiftCase(text(a[0]), 'a', 'A') },
		"trim":       func(a ...ref.Val) any { return strings.TrimSpace(text(a[0])) },
		"split":      func(a ...ref.Val) any { return strings.SplitN(text(a[0]), text(a[1]), optionalInt(a, 2, -1)) },
		"charAt":     func(a ...ref.Val) any { return string([]rune(text(a[0]))[a[1].(types.Int)]) },
		"substring": func(a ...ref.Val) any {
			runes := slices.Clip([]rune(text(a[0])))
			return string(runes[a[1].(types.Int):optionalInt(a, 2, len(runes))])
		},
		"replace": func(a ...ref.Val) any {
			afford(strings.Count(text(a[0]), text(a[1])) * len(text(a[2])))
			return strings.Replace(text(a[0]), text(a[1]), text(a[2]), optionalInt(a, 3, -1))
		},
		"join": func(a ...ref.Val) any {
			var joined strings.Builder
			for i, item := range itemsOf(a[0]) {
				if i > 0 && len(a) > 1 {
					joined.WriteString(text(a[1]))
				}
				joined.WriteString(text(item))
				afford(joined.Len())
			}
			return joined.String()
		},
		"find": func(a ...ref.Val) any { return regexp.MustCompile(text(a[1])).FindString(text(a[0])) },
		"findAll": func(a ...ref.Val) any {
			return regexp.MustCompile(text(a[1])).FindAllString(text(a[0]), optionalInt(a, 2, -1))
		},
	}
}

func compare(a, b ref.Val) int { return int(a.(traits.Comparer).Compare(b).(types.Int)) }

func listFunctions() map[string]function {
	return map[string]function{
		"isSorted": func(a ...ref.Val) any { return slices.IsSortedFunc(itemsOf(a[0]), compare) },
		"min":      func(a ...ref.Val) any { return slices.MinFunc(itemsOf(a[0]), compare) },
		"max":      func(a ...ref.Val) any { return slices.MaxFunc(itemsOf(a[0]), compare) },
		"sum": func(a ...ref.Val) any {
			items := itemsOf(a[0])
			if len(items) == 0 {
				return 0
			}
			sum := items[0]
			for _, item := range items[1:] {
				sum = sum.(traits.Adder).Add(item)
			}
			return sum
		},
		"indexOf": func(a ...ref.Val) any {
			s, isText := a[0].(types.String)
			if !isText {
				return slices.IndexFunc(itemsOf(a[0]), func(item ref.Val) bool { return item.Equal(a[1]) == types.True })
			}
			from := optionalInt(a, 2, 0)
			before, _, found := strings.Cut(string([]rune(s)[from:]), text(a[1]))
			if !found {
				return -1
			}
			return from + len([]rune(before))
		},
		"sets.contains": func(a ...ref.Val) any { return containsAll(a[0].(traits.Lister), a[1].(traits.Lister)) },
		"sets.equivalent": func(a ...ref.Val) any {
			return containsAll(a[0].(traits.Lister), a[1].(traits.Lister)) && containsAll(a[1].(traits.Lister), a[0].(traits.Lister))
		},
		"sets.intersects": func(a ...ref.Val) any {
			return slices.ContainsFunc(itemsOf(a[0]), func(item ref.Val) bool { return a[1].(traits.Lister).Contains(item) == types.True })
		},
	}
}

func optionalFunctions() map[string]function {
	return map[string]function{
		"optional.of":   func(a ...ref.Val) any { return types.OptionalOf(a[0]) },
		"optional.none": func(...ref.Val) any { return types.OptionalNone },
		"hasValue":      func(a ...ref.Val) any { return a[0].(*types.Optional).HasValue() },
		"value":         func(a ...ref.Val) any { return a[0].(*types.Optional).GetValue() },
		"orValue": func(a ...ref.Val) any {
			if optional := a[0].(*types.Optional); optional.HasValue() {
				return optional.GetValue()
			}
			return a[1]
		},
	}
}
