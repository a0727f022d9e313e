package celrule

import (
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A function is one of Kubernetes' own. It takes its receiver, if it has one, as the first
// argument. It may panic on arguments of a type that it does not handle: the rule is then not evaluated.
type function func(args ...ref.Val) any

func text(v ref.Val) string { return string(v.(types.String)) }

func compare(a, b ref.Val) int { return int(a.(traits.Comparer).Compare(b).(types.Int)) }

func listFunctions() map[string]function {
	extreme := func(pick func([]ref.Val, func(a, b ref.Val) int) ref.Val) function {
		return func(a ...ref.Val) any {
			items := itemsOf(a[0])
			if len(items) == 0 {
				return types.NewErrFromString("the list is empty")
			}
			return pick(items, compare)
		}
	}
	return map[string]function{
		"isSorted": func(a ...ref.Val) any { return slices.IsSortedFunc(itemsOf(a[0]), compare) },
		"min":      extreme(slices.MinFunc),
		"max":      extreme(slices.MaxFunc),
		"sum":      sum,
		"indexOf": func(a ...ref.Val) any {
			return slices.IndexFunc(itemsOf(a[0]), func(item ref.Val) bool { return item.Equal(a[1]) == types.True })
		},
		"lastIndexOf": func(a ...ref.Val) any {
			for i, item := range slices.Backward(itemsOf(a[0])) {
				if item.Equal(a[1]) == types.True {
					return i
				}
			}
			return -1
		},
	}
}

func sum(a ...ref.Val) any {
	items := itemsOf(a[0])
	if len(items) == 0 {
		return 0
	}
	total := items[0]
	if _, isNumber := total.(traits.Subtractor); !isNumber {
		panic(ErrUnsupported)
	}
	for _, item := range items[1:] {
		total = total.(traits.Adder).Add(item)
	}
	if types.IsError(total) {
		panic(ErrUnsupported) // That may be an overflow, or a mix of types.
	}
	return total
}

func isRegexpFunction(name string) bool {
	return name == "matches" || name == "find" || name == "findAll"
}

// callRegexp pays for its own work, which depends on what the expression compiles to.
func (e *evaluation) callRegexp(name string, a []ref.Val) ref.Val {
	subject := text(a[0])
	compiled, err := e.regexp(text(a[1]))
	if err != nil {
		return types.WrapErr(err)
	}
	stopOn(e.work(compiled.Finding(subject)))
	switch name {
	case "matches":
		return types.Bool(compiled.MatchString(subject))
	case "find":
		return types.String(compiled.FindString(subject))
	}
	work, _ := compiled.FindingAll(subject, maxObjectWork-e.spent)
	stopOn(e.work(work))
	most := -1
	if len(a) > 2 {
		most = int(a[2].(types.Int))
	}
	return types.NewStringList(types.DefaultTypeAdapter, compiled.FindAllString(subject, most))
}
