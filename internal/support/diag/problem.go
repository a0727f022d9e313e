// Package diag describes what is wrong and where.
//
// Code that finds a fault makes a Problem, which holds compact positions. Before
// the library returns them, Problems become Diagnostics, which hold file names and source
// lines. A message may name keys, paths and objects, but never quotes a value
// from an object or a generator: it could be a Secret's.
package diag

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kply/kply/internal/support/source"
)

// Problem is an error, or with a Code a warning or note, at a position.
// Several errors travel together through errors.Join.
type Problem struct {
	code  Code
	at    source.Pos
	cause error
	hint  string
	// isDoubted makes it a warning, although its code is one of errors.
	isDoubted bool
	suggest   func() string
	related   []mention
	via       []source.Pos
	// format, args and subject make its key.
	format  string
	args    []any
	subject Subject
}

type mention struct {
	at      source.Pos
	message string
}

// Errorf returns an error at a position. It understands %w.
func Errorf(at source.Pos, format string, args ...any) *Problem {
	return &Problem{at: at, cause: fmt.Errorf(format, args...), format: format, args: args}
}

// CodedErrorf is Errorf with a code of errors.
func CodedErrorf(code Code, at source.Pos, format string, args ...any) *Problem {
	p := Errorf(at, format, args...)
	p.code = code
	return p
}

func (p *Problem) Error() string { return p.cause.Error() }

func (p *Problem) Unwrap() error { return p.cause }

// Hint says how to fix a new Problem, and returns it. An empty hint changes nothing.
func (p *Problem) Hint(hint string) *Problem {
	if hint != "" {
		p.hint = hint
	}
	return p
}

// Doubted makes a warning of a new Problem whose code is one of errors, and returns it. That is for a case that is not certain to fail.
func (p *Problem) Doubted() *Problem {
	p.isDoubted = true
	return p
}

// Also points a new Problem at a second place, and returns it.
func (p *Problem) Also(at source.Pos, message string) *Problem {
	if at.Known() {
		p.related = append(p.related, mention{at, message})
	}
	return p
}

// PlaceOf returns the position of the first error in err.
func PlaceOf(err error) source.Pos {
	for _, p := range problemsIn(err) {
		return p.at
	}
	return source.Pos{}
}

// At gives a position to those errors in err that have none.
func At(at source.Pos, err error) error {
	return amend(err, func(p *Problem) { p.at = p.at.Or(at) })
}

// WithCode gives a code of errors to those in err that have none.
func WithCode(code Code, err error) error {
	return amend(err, func(p *Problem) { p.code = cmp.Or(p.code, code) })
}

// Via records that the errors in err were reached through the entry at a position.
func Via(at source.Pos, err error) error {
	return amend(err, func(p *Problem) {
		if !p.at.Known() {
			p.at = at
		} else if len(p.via) < maxVia {
			p.via = append([]source.Pos{at}, p.via...)
		}
	})
}

// Also points the errors in err at a second place.
func Also(err error, at source.Pos, message string) error {
	return amend(err, func(p *Problem) {
		p.related = p.related[:len(p.related):len(p.related)]
		p.Also(at, message)
	})
}

// These bound what one failure carries, however often and however deep a broken base is reached.
const (
	maxErrors = 100
	maxVia    = 100
)

// amend edits copies, because errors are cached and shared between builds.
func amend(err error, edit func(*Problem)) error {
	var amended []error
	for _, p := range problemsIn(err) {
		if len(amended) == maxErrors {
			break
		}
		edited := *p
		edit(&edited)
		amended = append(amended, &edited)
	}
	return errors.Join(amended...)
}

func problemsIn(err error) []*Problem {
	switch e := err.(type) { //nolint:errorlint // This is the unwrapping.
	case nil:
		return nil
	case *Problem:
		return []*Problem{e}
	case interface{ Unwrap() []error }:
		var all []*Problem
		for _, each := range e.Unwrap() {
			all = append(all, problemsIn(each)...)
		}
		return all
	}
	if inner, ok := errors.AsType[*Problem](err); ok {
		wrapped := *inner
		wrapped.cause = err
		return []*Problem{&wrapped}
	}
	return []*Problem{{cause: err}}
}
