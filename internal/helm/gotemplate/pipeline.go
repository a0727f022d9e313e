package gotemplate

// A value in a template is Go's own, in an any, but for two types that keep apart what text/template does:
//
//   - missing is the lack of any value, as a pipeline yields it for nil. Every field of it is missing too.
//     nil itself is what a map or a list holds, and has no fields.
//   - inPlace is a struct that was reached through a pointer, and so has that pointer's methods.

import (
	"reflect"
	"strings"
	"text/template/parse"
)

type missing struct{}

type inPlace struct{ reflect.Value }

// notPiped stands for the value before the first command of a pipeline.
type notPiped struct{}

func orMissing(value any) any {
	if value == nil {
		return missing{}
	}
	return value
}

// asData returns a value as a function gets it.
func asData(value any) any {
	switch value := value.(type) {
	case missing:
		return nil
	case inPlace:
		return value.Interface()
	}
	return value
}

func reflected(value any) reflect.Value {
	if placed, ok := value.(inPlace); ok {
		return placed.Value
	}
	return reflect.ValueOf(asData(value))
}

func fromReflected(v reflect.Value) any {
	if v.Kind() == reflect.Struct && v.CanAddr() {
		return inPlace{v}
	}
	return v.Interface()
}

// followed goes through pointers, up to one that is nil.
func followed(v reflect.Value) reflect.Value {
	for (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && !v.IsNil() {
		v = v.Elem()
	}
	return v
}

func typeName(value any) string {
	if v := reflected(value); v.IsValid() {
		return v.Type().String()
	}
	return "interface {}"
}

type variable struct {
	name  string
	value any
}

func (e *Execution) slotOf(node *parse.VariableNode) int {
	name := node.Ident[0]
	for i := len(e.variables) - 1; i >= e.firstVariable; i-- {
		if e.variables[i].name == name {
			e.spent.Work += float64((len(e.variables) - i) * (4 + len(name)/4))
			return i
		}
	}
	e.failf(node, "undefined variable: %s", name)
	return 0
}

func (e *Execution) pipeline(pipe *parse.PipeNode, dot any) any {
	e.depth++
	var value any = notPiped{}
	for _, command := range pipe.Cmds {
		e.spent.Work += workPerNode
		value = orMissing(e.command(command, dot, value))
	}
	e.depth--
	for _, name := range pipe.Decl {
		if pipe.IsAssign {
			e.variables[e.slotOf(name)].value = value
		} else {
			e.variables = append(e.variables, variable{name.Ident[0], value})
		}
	}
	return value
}

// invocation is what a function or a method is called with.
type invocation struct {
	at        parse.Node
	dot       any
	arguments []parse.Node
	piped     any
}

func (c *invocation) isPiped() bool {
	_, isNot := c.piped.(notPiped)
	return !isNot
}

func (c *invocation) count() int {
	if c.isPiped() {
		return len(c.arguments) + 1
	}
	return len(c.arguments)
}

func (e *Execution) command(command *parse.CommandNode, dot, piped any) any {
	call := invocation{command, dot, command.Args[1:], piped}
	if _, isNil := command.Args[0].(*parse.NilNode); isNil {
		e.failf(command, "nil is not a command")
	}
	return e.evaluate(command.Args[0], &call)
}

// operand returns the value of a node that has no arguments.
func (e *Execution) operand(node parse.Node, dot any) any {
	e.spent.Work += workPerNode
	return e.evaluate(node, &invocation{at: node, dot: dot, piped: notPiped{}})
}

func (e *Execution) evaluate(node parse.Node, call *invocation) any {
	var value any
	switch node := node.(type) {
	case *parse.FieldNode:
		return e.fields(call.dot, node.Ident, call)
	case *parse.IdentifierNode:
		return e.callNamed(node.Ident, call)
	case *parse.ChainNode:
		return e.fields(e.operand(node.Node, call.dot), node.Field, call)
	case *parse.VariableNode:
		value = e.variables[e.slotOf(node)].value
		if len(node.Ident) > 1 {
			return e.fields(value, node.Ident[1:], call)
		}
	case *parse.PipeNode:
		value = e.pipeline(node, call.dot)
	case *parse.DotNode:
		value = call.dot
	case *parse.StringNode:
		value = node.Text
	case *parse.BoolNode:
		value = node.True
	case *parse.NumberNode:
		value = e.number(node)
	case *parse.NilNode:
		value = missing{}
	}
	if call.count() > 0 {
		e.failf(call.at, "can't give argument to non-function %s", node)
	}
	return value
}

// number returns a literal where any type will do. Its spelling then decides.
func (e *Execution) number(node *parse.NumberNode) any {
	isCharacter := node.Text[0] == '\''
	isHexInteger := len(node.Text) > 2 && strings.EqualFold(node.Text[:2], "0x") && !strings.ContainsAny(node.Text, "pP")
	e.spent.Work += float64(8 * len(node.Text))
	switch {
	case node.IsComplex:
		return node.Complex128
	case node.IsFloat && !isCharacter && !isHexInteger && strings.ContainsAny(node.Text, ".eEpP"):
		return node.Float64
	case node.IsInt:
		return int(node.Int64)
	case node.IsUint:
		e.failf(node, "%s overflows int", node.Text)
	}
	return missing{}
}

// fields reads names, one from the other. Only the last gets the arguments.
func (e *Execution) fields(receiver any, names []string, call *invocation) any {
	for i, name := range names {
		e.spent.Work += float64(workPerNode/2 + len(name))
		isLast := i == len(names)-1
		if d, isDict := receiver.(dict); isDict && (!isLast || call.count() == 0) {
			receiver = e.entry(d, name, call.at)
		} else if isLast {
			receiver = e.field(receiver, name, call)
		} else {
			receiver = e.field(receiver, name, &invocation{at: call.at, dot: call.dot, piped: notPiped{}})
		}
	}
	return receiver
}

func (e *Execution) entry(d dict, key string, at parse.Node) any {
	value, has := d[key]
	if !has {
		return e.absent(key, nil, at)
	}
	return value
}

// absent returns what stands for the entry that a map lacks.
func (e *Execution) absent(key string, zero any, at parse.Node) any {
	switch e.set.dialect.MissingKey {
	case "zero":
		return zero
	case "error":
		e.failf(at, "map has no entry for key %q", key)
	}
	return missing{}
}

// member is what a name means on a type. It is a key of the map if it is neither a method nor a field.
type member struct {
	method *reflect.Method
	field  *reflect.StructField
}

type memberKey struct {
	owner reflect.Type
	name  string
}

func (e *Execution) memberOf(owner reflect.Type, name string) member {
	if 'a' <= name[0] && name[0] <= 'z' { // It is not exported.
		return member{}
	}
	key := memberKey{owner, name}
	m, isKnown := e.members[key]
	if isKnown {
		return m
	}
	if method, ok := owner.MethodByName(name); ok {
		m.method = &method
	}
	if owner.Kind() == reflect.Pointer {
		owner = owner.Elem()
	}
	if owner.Kind() == reflect.Struct {
		if field, ok := owner.FieldByName(name); ok && field.IsExported() {
			m.field = &field
		}
	}
	e.keep(4 * memoryPerNode)
	e.members[key] = m
	return m
}

func (e *Execution) field(receiver any, name string, call *invocation) any {
	switch receiver.(type) {
	case missing:
		if e.set.dialect.MissingKey == "error" {
			e.failf(call.at, "nil data; no entry for key %q", name)
		}
		return receiver
	case nil:
		e.failf(call.at, "nil pointer evaluating interface {}.%s", name)
	}
	v := followed(reflected(receiver))
	owner := v
	if v.CanAddr() {
		owner = v.Addr()
	}
	m := e.memberOf(owner.Type(), name)
	isMap := v.Kind() == reflect.Map && v.Type().Key() == reflect.TypeFor[string]()
	switch {
	case m.method != nil:
		return e.callMethod(owner, m.method, call)
	case m.field == nil && !isMap:
		e.failf(call.at, "can't evaluate field %s in type %s", name, typeName(receiver))
	case v.Kind() == reflect.Pointer:
		e.failf(call.at, "nil pointer evaluating %s.%s", typeName(receiver), name)
	case call.count() > 0:
		e.failf(call.at, "%s is not a method but has arguments", name)
	case m.field != nil:
		return fromReflected(v.FieldByIndex(m.field.Index))
	}
	if d, ok := asDict(receiver); ok {
		return e.entry(d, name, call.at)
	}
	if item := v.MapIndex(reflect.ValueOf(name)); item.IsValid() {
		return item.Interface()
	}
	return e.absent(name, reflect.Zero(v.Type().Elem()).Interface(), call.at)
}
