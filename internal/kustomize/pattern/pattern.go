// Package pattern matches the regular expressions of a kustomization.
//
// Nearly all of them are plain names, at most with dots, and compiling one costs
// more than all its matching. So those are matched directly, with the same result.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/kply/kply/internal/support/matchcost"
)

// IsName reports whether expression has no special character but dots.
func IsName(expression string) bool { return !strings.ContainsAny(expression, `\+*?()|[]{}^$`) }

// CutName matches a name for which IsName holds against the start of text, and
// returns the rest. As in a regular expression, a dot is any character.
func CutName(text, name string) (rest string, ok bool) {
	for i := range len(name) {
		switch {
		case text == "":
			return "", false
		case text[0] == name[i]:
			text = text[1:]
		case name[i] == '.' && text[0] != '\n':
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		default:
			return "", false
		}
	}
	return text, true
}

// ErrInvalid is in the error for a text that is no regular expression.
var ErrInvalid = errors.New("not a valid regular expression")

// Compile compiles before+expression+after, with an error that speaks of expression alone.
func Compile(before, expression, after string) (*regexp.Regexp, error) {
	compiled, err := matchcost.Compile(before + expression + after)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%q is %w: %s", expression, ErrInvalid, bad.Code)
	}
	if err != nil {
		return nil, err
	}
	return compiled.Regexp, nil
}

// Whole matches a whole text. The zero Whole matches anything.
type Whole struct {
	name     string
	compiled *regexp.Regexp
}

// NewWhole returns the Whole for an expression. An empty one matches anything.
func NewWhole(expression string) (Whole, error) {
	if IsName(expression) {
		return Whole{name: expression}, nil
	}
	compiled, err := Compile("^(?:", expression, ")$")
	return Whole{compiled: compiled}, err
}

// Match reports whether all of text matches.
func (w Whole) Match(text string) bool {
	switch {
	case w.compiled != nil:
		return w.compiled.MatchString(text)
	case w.name == "":
		return true
	}
	rest, ok := CutName(text, w.name)
	return ok && rest == ""
}

// Only returns the one text that matches, if there is just one.
func (w Whole) Only() (text string, ok bool) {
	return w.name, w.name != "" && !strings.Contains(w.name, ".")
}

// Literals returns parts that every text has which matches.
func (w Whole) Literals() []string {
	if w.compiled != nil {
		return Literals(w.compiled.String())
	}
	return Literals(w.name)
}

// Part returns a test for whether expression matches anywhere in a text.
func Part(expression string) (func(text string) bool, error) {
	if IsName(expression) && !strings.Contains(expression, ".") {
		return func(text string) bool { return strings.Contains(text, expression) }, nil
	}
	compiled, err := Compile("", expression, "")
	if err != nil {
		return nil, err
	}
	return compiled.MatchString, nil
}
