package gotemplate

import "github.com/kply/kply/internal/support/matchcost"

// Steps measure work. A thousand million take about a second at most.
type Steps = matchcost.Steps

// Limits bounds one Execution, or one call of Parse.
type Limits struct {
	Work Steps
	// Memory is in bytes. It bounds all the values that are made together, since none is known to be garbage.
	Memory float64
}

// Estimate is the most that one call takes. Of Memory, only what the result holds stays counted.
type Estimate Limits

func (e Estimate) plus(other Estimate) Estimate {
	return Estimate{Work: e.Work + other.Work, Memory: e.Memory + other.Memory}
}

// maxDepth bounds the nesting of templates, actions and parentheses together, and so the stack.
const maxDepth = 10_000

// meter counts what has been spent of some Limits.
type meter struct {
	limits, spent Limits
}

// admit pays for the work of a call, and checks that its memory fits.
func (m *meter) admit(call Estimate) error {
	m.spent.Work += call.Work
	switch {
	case m.spent.Memory+call.Memory > m.limits.Memory:
		return limitf("the template needs more than %.0f MiB of memory", m.limits.Memory/(1<<20))
	case m.spent.Work > m.limits.Work:
		return LimitError("the template takes too many steps")
	}
	return nil
}

// keep counts memory that has been taken, and the work of filling it. The next admit fails if that was too much.
func (m *meter) keep(bytes float64) {
	m.spent.Memory += bytes
	m.spent.Work += bytes
}

func (m *meter) left() Limits {
	return Limits{Work: m.limits.Work - m.spent.Work, Memory: m.limits.Memory - m.spent.Memory}
}
