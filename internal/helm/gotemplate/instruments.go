package gotemplate

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
)

// The functions that instrumented trees call. Those that take a value hand it on as it is.
const (
	payToRun            = "_kplyRun"
	enterTemplate       = "_kplyEnter"
	leaveTemplate       = "_kplyLeave"
	payToPrint          = "_kplyPrint"
	payToRange          = "_kplyRange"
	payToCompare        = "_kplyCompare"
	payToHash           = "_kplyHash"
	checkMethodArgument = "_kplyArgument"
	payForReceiver      = "_kplyReceiver"
	payForResult        = "_kplyResult"
)

// maxMethodText bounds a string that is given to a method. Those of times and versions would otherwise multiply it.
const maxMethodText = 1024

// instrumentNamed returns nil for any other name.
func (e *Execution) instrumentNamed(name string) any {
	switch name {
	case payToRun:
		return func(nodes int) (bool, error) { return false, e.runNodes(nodes) }
	case enterTemplate:
		return e.enterTemplate
	case leaveTemplate:
		return e.leaveTemplate
	case payToPrint:
		return handingOn(e.payToPrint)
	case payToRange:
		return handingOn(e.payToRange)
	case payToCompare:
		return handingOn(e.payToCompare)
	case payToHash:
		return handingOn(e.payToHash)
	case checkMethodArgument:
		return handingOn(checkLength)
	case payForReceiver:
		return e.payForReceiver
	case payForResult:
		return handingOn(e.payForResult)
	}
	return nil
}

// withoutInstruments takes them out of a message that quotes a pipeline.
func withoutInstruments(message string) string {
	return regexp.MustCompile(` \| _kply\w+( "\w+")?|^at <_kply[^>]*>: (error calling _kply\w+: )?`).ReplaceAllString(message, "")
}

// handingOn takes a reflect.Value, which text/template passes unchanged even if it is nil or missing.
func handingOn(pay func(reflect.Value) error) any {
	return func(v reflect.Value) (reflect.Value, error) { return v, pay(concrete(v)) }
}

// concrete returns the value in an interface.
func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func (e *Execution) enterTemplate(name string) (bool, error) {
	called := e.scope.find(name)
	if called == nil {
		return false, fmt.Errorf("template %q not defined", name)
	}
	if e.scope.runner.Lookup(name) == nil {
		if _, err := e.scope.runner.AddParseTree(name, called.tree); err != nil {
			return false, err
		}
	}
	_, err := e.enter(called)
	return false, err
}

func (e *Execution) leaveTemplate(name string) bool {
	e.depth -= e.scope.find(name).depth + depthPerCall
	return false
}

func (e *Execution) payToPrint(v reflect.Value) error {
	if v.Kind() == reflect.String {
		return e.admit(Estimate{Memory: float64(v.Len())})
	}
	size, err := e.measure(v)
	if err != nil {
		return err
	}
	return e.admit(printing(size))
}

func (e *Execution) payToRange(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Map: // Its keys are sorted, even if the loop breaks at once.
		entries := float64(v.Len())
		e.keep(memoryPerNode * entries)
		return e.admit(Estimate{Work: (100*entries + keyText(v)/8) * math.Log2(entries+2)})
	case reflect.Struct, reflect.Pointer, reflect.String: // The error prints it.
		return e.payToPrint(v)
	}
	return nil
}

func (e *Execution) payToCompare(v reflect.Value) error {
	if v.Kind() == reflect.String {
		return e.payToHash(v)
	}
	return e.payToPrint(v) // The error for values that cannot be compared prints them.
}

func (e *Execution) payToHash(v reflect.Value) error {
	if v.Kind() != reflect.String {
		return nil
	}
	return e.admit(Estimate{Work: float64(v.Len()) / 4})
}

func checkLength(v reflect.Value) error {
	if v.Kind() == reflect.String && v.Len() > maxMethodText {
		return limitf("the template gives a method a string of more than %d bytes", maxMethodText)
	}
	return nil
}

func (e *Execution) payForReceiver(method string, v reflect.Value) (reflect.Value, error) {
	if receiver := concrete(v); receiver.IsValid() && receiver.MethodByName(method).IsValid() {
		estimate := e.set.dialect.Methods[method](Arguments{e, []reflect.Value{receiver}})
		if err := e.admit(estimate); err != nil {
			return v, err
		}
		e.keep(estimate.Memory)
	}
	return v, nil
}

func (e *Execution) payForResult(v reflect.Value) error {
	size, err := e.measure(v)
	e.keep(size.Bytes())
	e.spent.Work += 10 * maxMethodText
	return err
}

func isComparison(name string) bool {
	return slices.Contains([]string{"eq", "ne", "lt", "le", "gt", "ge"}, name)
}

// isBuiltin knows text/template's own functions. Those that print have a Cost, in builtinNamed.
func isBuiltin(name string) bool {
	_, prints := builtinNamed(name)
	return prints || isComparison(name) || slices.Contains([]string{"and", "or", "not", "len", "index", "slice", "call"}, name)
}
