// Package matchcost bounds what a pattern from the repository may cost.
//
// The libraries that match globs and regular expressions cannot be interrupted,
// and a short pattern keeps some of them busy for years. So the cost of a call is
// worked out first, or counted as it runs, and the call is refused above Limit.
package matchcost

import "errors"

// Steps measure work, the same on every machine. One takes about a nanosecond at most.
// They are floats, since they come from products that would overflow an integer.
type Steps = float64

// Limit is what it may cost to compile one pattern, to search with it, or to try it on the texts of one unit.
const Limit Steps = 1e9

// ErrTooCostly is the error for a pattern that passes Limit.
var ErrTooCostly = errors.New("the pattern would take too long to match")

// Meter counts steps against Limit. The zero Meter has spent none. It is not safe for concurrent use.
type Meter struct{ spent Steps }

// Spent returns the steps so far.
func (m *Meter) Spent() Steps { return m.spent }

// Spend fails with ErrTooCostly from the call on that passes Limit.
func (m *Meter) Spend(steps Steps) error {
	m.spent += steps
	if m.spent > Limit {
		return ErrTooCostly
	}
	return nil
}
