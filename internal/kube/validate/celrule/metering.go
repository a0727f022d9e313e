package celrule

import (
	"slices"

	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// metering makes each call, and each turn of a loop, pay first. cel-go's own tracker charges a call once it is over.
func (l *language) metering(loops map[int64]loop) interpreter.InterpretableDecoratorV2 {
	return func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if call, ok := node.(interpreter.InterpretableCall); ok && l.prices[call.Function()] != nil {
			return l.metered(call)
		}
		if each, ok := loops[node.ID()]; ok {
			return &meteredTurn{node, each}, nil
		}
		return node, nil
	}
}

func evaluationIn(frame *interpreter.ExecutionFrame) *evaluation {
	e, _ := frame.ResolveName(evaluationVariable)
	return e.(*evaluation)
}

// stopOn ends an evaluation. An error value would not, since || and && may pass over one.
func stopOn(err error) {
	if err != nil {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: err.Error()})
	}
}

// A meteredTurn is the condition of a loop.
type meteredTurn struct {
	interpreter.InterpretableV2
	loop
}

func (t *meteredTurn) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, t.Exec)
}

func (t *meteredTurn) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	e := evaluationIn(frame)
	stopOn(e.work(workPerNode*t.nodes + t.lookups*e.longest*workPerByteHashed))
	return t.InterpretableV2.Exec(frame)
}

type meteredCall struct {
	id        int64
	name      string
	arguments []interpreter.InterpretableV2
	price     price
	// isFree means that the server counts no cost, since it converts a constant, or makes a set of one, beforehand.
	isFree bool
	// Any of these may be nil.
	own      function
	declared *decls.FunctionDecl
	binding  *functions.Overload
}

func (l *language) metered(call interpreter.InterpretableCall) (*meteredCall, error) {
	name := call.Function()
	c := &meteredCall{
		id:        call.ID(),
		name:      name,
		arguments: call.Args(),
		price:     l.prices[name],
		own:       l.own[name],
		declared:  l.declared[name],
	}
	if name == operators.In || len(c.arguments) == 1 {
		_, c.isFree = c.arguments[len(c.arguments)-1].(interpreter.InterpretableConst)
	}
	bindings, err := c.declared.Bindings()
	if i := slices.IndexFunc(bindings, func(o *functions.Overload) bool { return o.Operator == name }); i >= 0 {
		c.binding = bindings[i]
	}
	return c, err
}

func (c *meteredCall) ID() int64 { return c.id }

func (c *meteredCall) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, c.Exec)
}

func (c *meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	values := make([]ref.Val, len(c.arguments))
	for i, argument := range c.arguments {
		values[i] = argument.Exec(frame)
		if types.IsError(values[i]) {
			return values[i]
		}
	}
	e := evaluationIn(frame)
	due := c.price(arguments{e, values})
	if c.isFree {
		due.cost = 0
	}
	e.callCost += due.cost
	stopOn(e.checkCost(frame.CostTracker().ActualCost()))
	stopOn(e.work(due.work))

	result := c.call(e, values)
	stopOn(e.err)
	if types.IsError(result) {
		return types.WrapErr(callError{c.reason(values)})
	}
	e.longest = max(e.longest, textLength(result))
	return result
}

func (c *meteredCall) call(e *evaluation, values []ref.Val) ref.Val {
	switch {
	case c.name == operators.Equals:
		return types.Equal(values[0], values[1])
	case c.name == operators.NotEquals:
		return types.Bool(types.Equal(values[0], values[1]) != types.True)
	case c.name == operators.Add && isFinishedList(values[0]) && isFinishedList(values[1]):
		// cel-go would chain the two, and every later read would walk the chain.
		return types.NewRefValList(types.DefaultTypeAdapter, append(itemsOf(values[0]), itemsOf(values[1])...))
	case isRegexpFunction(c.name):
		return e.callRegexp(c.name, values)
	case c.isOwn(values):
		return types.DefaultTypeAdapter.NativeToValue(c.own(values...))
	}
	return c.callDeclared(values)
}

// isOwn reports whether a call goes to Kubernetes' function. Where cel-go has one of the same name, only a list picks Kubernetes'.
func (c *meteredCall) isOwn(values []ref.Val) bool {
	return c.own != nil && (c.declared == nil || isFinishedList(values[0]))
}

func isFinishedList(value ref.Val) bool {
	_, isList := value.(traits.Lister)
	_, isAccumulator := value.(traits.MutableLister)
	return isList && !isAccumulator
}

func (c *meteredCall) callDeclared(values []ref.Val) ref.Val {
	switch b := c.binding; {
	case b == nil && len(values) > 0 && values[0].Type().HasTrait(traits.ReceiverType):
		return values[0].(traits.Receiver).Receive(c.name, "", values[1:])
	case b == nil, b.OperandTrait != 0 && !values[0].Type().HasTrait(b.OperandTrait):
	case len(values) == 1 && b.Unary != nil:
		return b.Unary(values[0])
	case len(values) == 2 && b.Binary != nil:
		return b.Binary(values[0], values[1])
	case b.Function != nil:
		return b.Function(values...)
	}
	return types.NoSuchOverloadErr()
}

// A callError is the failure of a call. Its reason is ErrFailed or ErrUnsupported.
type callError struct{ reason error }

func (e callError) Error() string { return e.reason.Error() }

// reason returns ErrFailed if a call has failed on arguments of the right types, as it then does on the server.
func (c *meteredCall) reason(values []ref.Val) error {
	takes := func(overload *decls.OverloadDecl) bool {
		return slices.EqualFunc(overload.ArgTypes(), values, (*types.Type).IsAssignableRuntimeType)
	}
	// Kubernetes' own functions panic on any other.
	if c.isOwn(values) || isRegexpFunction(c.name) || slices.ContainsFunc(c.declared.OverloadDecls(), takes) {
		return ErrFailed
	}
	return ErrUnsupported
}
