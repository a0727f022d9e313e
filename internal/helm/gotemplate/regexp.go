package gotemplate

import (
	"errors"
	"strings"

	"github.com/kply/kply/internal/support/matchcost"
)

// regexpFunctions returns sprig's. These compile an expression once for an Execution, and pay by what it compiles to.
func regexpFunctions() Library {
	library := Library{
		"mustRegexMatch": Bound(func(e *Execution) func(string, string) (bool, error) { return e.regexMatch }),
		"regexMatch": Bound(func(e *Execution) func(string, string) (bool, error) {
			return func(expression, text string) (bool, error) {
				matches, err := e.regexMatch(expression, text)
				if _, isLimit := errors.AsType[LimitError](err); isLimit {
					return false, err
				}
				return matches, nil // A bad expression matches nothing.
			}
		}),
	}
	// The others fail on a bad expression under both of their names.
	for name, f := range (Library{
		"Find":              Bound(func(e *Execution) func(string, string) (string, error) { return e.regexFind }),
		"FindAll":           Bound(func(e *Execution) func(string, string, int) ([]string, error) { return e.regexFindAll }),
		"Split":             Bound(func(e *Execution) func(string, string, int) ([]string, error) { return e.regexSplit }),
		"ReplaceAll":        Bound(func(e *Execution) func(string, string, string) (string, error) { return e.regexReplaceAll }),
		"ReplaceAllLiteral": Bound(func(e *Execution) func(string, string, string) (string, error) { return e.regexReplaceAllLiteral }),
	}) {
		library["regex"+name] = f
		library["mustRegex"+name] = f
	}
	return library
}

func (e *Execution) compile(expression string) (*matchcost.Regexp, error) {
	if err := e.admit(Estimate{Work: float64(len(expression))}); err != nil {
		return nil, err
	}
	if known := e.regexps[expression]; known != nil {
		return known, nil
	}
	if err := e.admit(Estimate{Work: matchcost.Parsing(expression)}); err != nil {
		return nil, err
	}
	compiled, err := matchcost.Compile(expression)
	if errors.Is(err, matchcost.ErrTooCostly) {
		return nil, LimitError(err.Error())
	}
	if err != nil {
		return nil, err
	}
	if e.regexps == nil {
		e.regexps = map[string]*matchcost.Regexp{}
	}
	e.regexps[expression] = compiled
	const stepsPerByteCompiled = 8
	e.keep(compiled.Compiling / stepsPerByteCompiled)
	return compiled, e.admit(Estimate{Work: compiled.Compiling})
}

// compileForOne pays for finding one match.
func (e *Execution) compileForOne(expression, text string) (*matchcost.Regexp, error) {
	compiled, err := e.compile(expression)
	if err != nil {
		return nil, err
	}
	return compiled, e.admit(Estimate{Work: compiled.Finding(text)})
}

// compileForAll pays for finding all matches, and checks that a result fits which has a replacement for each.
func (e *Execution) compileForAll(expression, text, replacement string) (*matchcost.Regexp, error) {
	compiled, err := e.compile(expression)
	if err != nil {
		return nil, err
	}
	work, matches := compiled.FindingAll(text, e.left().Work)
	// Each $ may stand for a whole match, and the matches do not overlap.
	copies := float64(1 + strings.Count(replacement, "$"))
	inserted := float64(matches) * float64(len(replacement))
	length := copies*float64(len(text)) + inserted
	lookups := float64(matches) * copies * float64(compiled.NumSubexp()+1)
	work += 10 * (float64(len(replacement)) + inserted + lookups)
	return compiled, e.admit(Estimate{Work: work, Memory: 3*length + memoryPerNode*float64(matches)})
}

func (e *Execution) regexMatch(expression, text string) (bool, error) {
	compiled, err := e.compileForOne(expression, text)
	return err == nil && compiled.MatchString(text), err
}

func (e *Execution) regexFind(expression, text string) (string, error) {
	compiled, err := e.compileForOne(expression, text)
	if err != nil {
		return "", err
	}
	return compiled.FindString(text), nil
}

func (e *Execution) regexFindAll(expression, text string, n int) ([]string, error) {
	compiled, err := e.compileForAll(expression, text, "")
	if err != nil {
		return nil, err
	}
	return e.keptList(compiled.FindAllString(text, n)), nil
}

func (e *Execution) regexSplit(expression, text string, n int) ([]string, error) {
	compiled, err := e.compileForAll(expression, text, "")
	if err != nil {
		return nil, err
	}
	return e.keptList(compiled.Split(text, n)), nil
}

func (e *Execution) regexReplaceAll(expression, text, replacement string) (string, error) {
	compiled, err := e.compileForAll(expression, text, replacement)
	if err != nil {
		return "", err
	}
	return e.keptText(compiled.ReplaceAllString(text, replacement)), nil
}

func (e *Execution) regexReplaceAllLiteral(expression, text, replacement string) (string, error) {
	compiled, err := e.compileForAll(expression, text, replacement)
	if err != nil {
		return "", err
	}
	return e.keptText(compiled.ReplaceAllLiteralString(text, replacement)), nil
}

func (e *Execution) keptList(parts []string) []string {
	e.keep(16 * float64(cap(parts)))
	return parts
}

func (e *Execution) keptText(text string) string {
	e.keep(float64(len(text)))
	return text
}
