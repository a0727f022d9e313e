package celrule

import (
	"maps"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Test returns nil if an expression of an admission policy holds, and otherwise one of the package's errors.
func (b *Budget) Test(expression string, variables map[string]Subject) error {
	switch result, err := b.Evaluate(expression, variables); {
	case err != nil:
		return err
	case result == types.True:
		return nil
	case result == types.False:
		return ErrFalse
	}
	return ErrUnsupported
}

// Variable is one that a policy composes of others.
type Variable struct{ Name, Expression string }

// Compose evaluates some in order, and adds them to subjects as the map named variables. The server
// evaluates only those that are read, so one that fails is an error only to an expression that reads it.
func (b *Budget) Compose(variables []Variable, subjects map[string]Subject) {
	values := map[ref.Val]ref.Val{}
	composed := Subject{value: types.NewRefValMap(types.DefaultTypeAdapter, values)}
	for _, variable := range variables {
		subjects["variables"] = composed
		value, err := b.Evaluate(variable.Expression, subjects)
		if err != nil {
			value = types.WrapErr(callError{err})
		}
		// A value may keep the map that it has seen, and must not come to hold itself.
		if b.work(workPerNode*float64(len(values))) != nil {
			return
		}
		values = maps.Clone(values)
		values[types.String(variable.Name)] = value
		composed = Subject{value: types.NewRefValMap(types.DefaultTypeAdapter, values), longest: b.longestMade}
	}
	subjects["variables"] = composed
}
