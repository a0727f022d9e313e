package matchcost

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gobwas/glob"
	"github.com/gobwas/glob/match"
)

const (
	maxGlobLength = 4096
	// maxAlternatives is far below what Limit would allow, since a glob is tried on every file.
	maxAlternatives = 1000
)

// CheckGlob fails with ErrTooCostly for a pattern that doublestar must not be given.
// That tries every combination of the alternatives in braces. Without braces it is as quick as path.Match.
func CheckGlob(pattern string) error {
	if len(pattern) > maxGlobLength {
		return fmt.Errorf("%w: it is longer than %d bytes", ErrTooCostly, maxGlobLength)
	}
	// Each comma is counted for the last brace before it. That gives too many at worst, however they nest and whatever is escaped.
	alternatives := 1.0
	for _, rest := range strings.Split(pattern, "{")[1:] {
		alternatives *= float64(1 + strings.Count(rest, ","))
	}
	if alternatives > maxAlternatives {
		return fmt.Errorf("%w: its braces make more than %d alternatives", ErrTooCostly, maxAlternatives)
	}
	return nil
}

// ErrCrashes is the error for a pattern on which gobwas/glob panics, as on some with an empty or open pair of braces.
var ErrCrashes = errors.New("the pattern crashes the matcher")

// Gobwas is a pattern of gobwas/glob, which Argo CD and Helm use. That tries every way to
// share a text among the stars, so its steps are counted as it runs. It is not safe for concurrent use.
type Gobwas struct {
	matcher match.Matcher
	meter   *Meter
}

// CompileGobwas is glob.Compile. The Meter pays for that, and for every match.
func CompileGobwas(pattern string, meter *Meter, separators ...rune) (g Gobwas, err error) {
	defer recovered(&err)
	if err := CheckGlob(pattern); err != nil {
		return g, err
	}
	// The compiler tries to join every run of terms, again after each that it has joined.
	terms := 1.0
	for _, wildcard := range []string{"*", "?", "[", "{"} {
		terms += 2 * float64(strings.Count(pattern, wildcard))
	}
	if err := meter.Spend(terms * terms * terms * terms / 2); err != nil {
		return g, err
	}
	compiled, err := glob.Compile(pattern, separators...)
	if err != nil {
		return g, err
	}
	return Gobwas{metered(compiled.(match.Matcher), meter), meter}, nil
}

// ordinaryMatch is free, so that no number of files passes Limit.
const ordinaryMatch Steps = 100_000

// Match fails with ErrTooCostly or ErrCrashes.
func (g Gobwas) Match(text string) (matches bool, err error) {
	defer recovered(&err)
	if g.meter.spent <= Limit {
		g.meter.spent = max(g.meter.spent-ordinaryMatch, 0)
	}
	return g.matcher.Match(text), nil
}

func recovered(err *error) {
	switch value := recover(); value {
	case nil:
	case ErrTooCostly:
		*err = ErrTooCostly
	default:
		*err = ErrCrashes
	}
}

// metered makes each part of a compiled pattern pay for every text that it is tried on.
func metered(m match.Matcher, meter *Meter) match.Matcher {
	each := func(all match.Matchers) {
		for i := range all {
			all[i] = metered(all[i], meter)
		}
	}
	switch inner := m.(type) {
	case nil:
		return nil
	case match.BTree:
		inner.Value = metered(inner.Value, meter)
		inner.Left = metered(inner.Left, meter)
		inner.Right = metered(inner.Right, meter)
		m = inner
	case match.AnyOf:
		each(inner.Matchers)
	case match.EveryOf:
		each(inner.Matchers)
	case match.Row:
		each(inner.Matchers)
	}
	return meteredMatcher{m, meter}
}

type meteredMatcher struct {
	match.Matcher
	meter *Meter
}

func (m meteredMatcher) Match(text string) bool {
	m.pay(text)
	return m.Matcher.Match(text)
}

func (m meteredMatcher) Index(text string) (int, []int) {
	m.pay(text)
	return m.Matcher.Index(text)
}

func (m meteredMatcher) pay(text string) {
	if err := m.meter.Spend(Steps(30 + 2*len(text))); err != nil {
		panic(err)
	}
}
