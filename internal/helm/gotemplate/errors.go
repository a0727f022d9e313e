package gotemplate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template/parse"
)

// Place is a line of a Source. Line is 0 where it is not known.
type Place struct {
	Source string
	Line   int
}

// Error is a template's failure. It wraps the error of a function that has failed, or a LimitError.
type Error struct {
	Place
	Message string
	// Callers holds the calls of Execute and ExecuteText that led there, innermost first, and at most maxCallers.
	Callers []Place

	cause error
}

const (
	maxCallers = 20
	maxMessage = 16 << 10
)

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Source, e.Line, e.Message) }

func (e *Error) Unwrap() error { return e.cause }

func newError(at Place, message string, cause error) *Error {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return &Error{Place: at, Message: message, cause: cause}
}

// LimitError says which limit a template has passed.
type LimitError string

func (l LimitError) Error() string { return string(l) }

func limitf(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }

// parseError takes "template: SOURCE:LINE: MESSAGE" apart. text/template has no other way to tell a place.
func parseError(source string, err error) error {
	number, message, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "+topName+":"), ": ")
	line, notNumber := strconv.Atoi(number)
	if notNumber != nil {
		message = err.Error()
	}
	return newError(Place{source, line}, strings.ReplaceAll(message, topName, source), err)
}

// located makes an *Error of what the running template has panicked with.
func (e *Execution) located(failure any) error {
	err, isError := failure.(error)
	if !isError {
		err = fmt.Errorf("%v", failure)
	}
	// A failure is passed up as it is, so that its text does not grow with every call.
	if inner, ok := errors.AsType[*Error](err); ok {
		if len(inner.Callers) < maxCallers {
			inner.Callers = append(inner.Callers, e.place())
		}
		return inner
	}
	message := err.Error()
	if limit, ok := errors.AsType[LimitError](err); ok {
		return newError(e.place(), limit.Error(), err)
	}
	if e.calling != "" {
		message = "error calling " + e.calling + ": " + message
	}
	switch e.at.(type) {
	case *parse.ListNode, *parse.TextNode, *parse.TemplateNode:
	default:
		message = "at <" + e.at.String() + ">: " + message
	}
	return newError(e.place(), message, err)
}

func (e *Execution) place() Place {
	return Place{e.running.source, lineAt(e.running.text, e.at.Position())}
}
