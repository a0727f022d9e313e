package gotemplate

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

// flow is how a list of actions has ended.
type flow int

const (
	atItsEnd flow = iota
	byBreak
	byContinue
)

func (e *Execution) list(list *parse.ListNode, dot any) flow {
	if list == nil {
		return atItsEnd
	}
	e.depth++
	ended := atItsEnd
	for i := 0; i < len(list.Nodes) && ended == atItsEnd; i++ {
		e.spent.Work += workPerNode
		switch node := list.Nodes[i].(type) {
		case *parse.TextNode:
			e.at = node
			e.beginOutput(node, len(node.Text))
			e.out = append(e.out, node.Text...)
		case *parse.ActionNode:
			value := e.pipeline(node.Pipe, dot)
			if len(node.Pipe.Decl) == 0 {
				e.print(node, value)
			}
		case *parse.IfNode:
			ended = e.branch(&node.BranchNode, dot)
		case *parse.WithNode:
			ended = e.branch(&node.BranchNode, dot)
		case *parse.RangeNode:
			ended = e.loop(node, dot)
		case *parse.TemplateNode:
			e.template(node, dot)
		case *parse.BreakNode:
			ended = byBreak
		case *parse.ContinueNode:
			ended = byContinue
		}
	}
	e.depth--
	return ended
}

func (e *Execution) branch(node *parse.BranchNode, dot any) flow {
	declared := len(e.variables)
	value := e.pipeline(node.Pipe, dot)
	var ended flow
	switch {
	case !isTrue(value):
		ended = e.list(node.ElseList, dot)
	case node.NodeType == parse.NodeWith:
		ended = e.list(node.List, value)
	default:
		ended = e.list(node.List, dot)
	}
	e.variables = e.variables[:declared]
	return ended
}

func isTrue(value any) bool {
	switch value := value.(type) {
	case nil, missing:
		return false
	case bool:
		return value
	case string:
		return value != ""
	case dict:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	truth, _ := template.IsTrue(asData(value)) // Every kind of data has one.
	return truth
}

func (e *Execution) template(node *parse.TemplateNode, dot any) {
	called, ok := e.find(node.Name)
	if !ok {
		e.failf(node, "template %q not defined", node.Name)
	}
	var argument any = missing{}
	if node.Pipe != nil {
		argument = e.pipeline(node.Pipe, dot)
	}
	e.beginOutput(node, 0)
	caller := e.frame
	e.enter(called, argument)
	e.frame = caller
}

func (e *Execution) loop(node *parse.RangeNode, dot any) flow {
	declared := len(e.variables)
	over := e.pipeline(node.Pipe, dot)
	inside := len(e.variables)
	// The last variable gets the item, and one before it the key.
	var slots [2]int
	for i, name := range node.Pipe.Decl {
		slots[i] = e.slotOf(name)
	}
	isEmpty := true
	e.each(node, over, func(key, item any) bool {
		isEmpty = false
		e.at = node.Pipe
		e.checkpoint()
		switch len(node.Pipe.Decl) {
		case 1:
			e.variables[slots[0]].value = item
		case 2:
			e.variables[slots[0]].value = key
			e.variables[slots[1]].value = item
		}
		ended := e.list(node.List, item)
		e.variables = e.variables[:inside]
		return ended != byBreak
	})
	ended := atItsEnd
	if isEmpty {
		ended = e.list(node.ElseList, dot)
	}
	e.variables = e.variables[:declared]
	if ended == byBreak { // As in text/template, one in the else ends this loop, and not that around it.
		return atItsEnd
	}
	return ended
}

// each calls turn for the keys and items of a value, until it returns false.
func (e *Execution) each(node *parse.RangeNode, over any, turn func(key, item any) bool) {
	switch over := over.(type) {
	case missing:
	case []any:
		for i, item := range over {
			if !turn(i, item) {
				return
			}
		}
	case dict:
		entries := make([]entry[string], 0, len(over))
		for key, item := range over {
			entries = append(entries, entry[string]{key, item})
		}
		e.payToSort(len(over), keyText(over))
		eachSorted(entries, strings.Compare, turn)
	default:
		e.eachByReflection(node, over, turn)
	}
}

func (e *Execution) eachByReflection(node *parse.RangeNode, over any, turn func(key, item any) bool) {
	v := followed(reflected(over))
	switch kind := v.Kind(); {
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			if !turn(i, fromReflected(v.Index(i))) {
				return
			}
		}
	case kind == reflect.Map && (v.Type().Key().Kind() == reflect.String || v.Type().Key().Kind() == reflect.Int):
		entries := make([]entry[any], 0, v.Len())
		for key, item := range v.Seq2() {
			entries = append(entries, entry[any]{key.Interface(), item.Interface()})
		}
		e.payToSort(v.Len(), keyText(over))
		eachSorted(entries, compareKeys, turn)
	case (v.CanInt() || v.CanUint()) && len(node.Pipe.Decl) < 2:
		for number := range v.Seq() {
			if !turn(nil, number.Interface()) {
				return
			}
		}
	default:
		e.failf(node.Pipe, "range can't iterate over a value of type %s", typeName(over))
	}
}

// entry is one of a map, as it was when the loop began.
type entry[K any] struct {
	key  K
	item any
}

func eachSorted[K any](entries []entry[K], compare func(a, b K) int, turn func(key, item any) bool) {
	slices.SortFunc(entries, func(a, b entry[K]) int { return compare(a.key, b.key) })
	for _, each := range entries {
		if !turn(each.key, each.item) {
			return
		}
	}
}

func compareKeys(a, b any) int {
	first, second := reflect.ValueOf(a), reflect.ValueOf(b)
	if first.CanInt() {
		return cmp.Compare(first.Int(), second.Int())
	}
	return strings.Compare(first.String(), second.String())
}

// payToSort is for the keys of a map, which are sorted even if the loop breaks at once.
func (e *Execution) payToSort(count int, text float64) {
	entries := float64(count)
	e.keep(memoryPerNode / 2 * entries)
	e.must(e.admit(Estimate{Work: (100*entries + text/8) * math.Log2(entries+2)}))
}

// beginOutput pays for what a node is about to print.
func (e *Execution) beginOutput(node parse.Node, length int) {
	e.keep(2 * float64(length)) // A buffer grows by copying.
	e.must(e.admit(Estimate{}))
	if e.lineMap != nil && e.calls == 1 {
		e.keep(memoryPerSpan)
		e.lineMap.add(len(e.out), node)
	}
}

func (e *Execution) print(node *parse.ActionNode, value any) {
	e.at = node.Pipe
	var text string
	switch value := value.(type) {
	case string:
		text = value
	case missing:
		text = "<no value>"
	case bool:
		text = strconv.FormatBool(value)
	default:
		e.Afford(Printing, asData(value))
		text = fmt.Sprint(printable(value))
	}
	e.beginOutput(node, len(text))
	e.out = append(e.out, text...)
}

// printable returns what a pointer points to, unless only the pointer has a way to print itself.
func printable(value any) any {
	v := followed(reflected(value))
	if !v.CanAddr() {
		return v.Interface()
	}
	switch pointer := v.Addr().Interface().(type) {
	case fmt.Stringer, error:
		return pointer
	}
	return v.Interface()
}
