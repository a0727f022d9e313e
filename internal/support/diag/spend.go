package diag

import (
	"errors"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

// The costs of a warning: with its Diagnostic, and in each Reporter that it passes through.
const (
	warningCost = 1 << 10
	joinCost    = 64
)

const maxAccrued = 1 << 20

// Spending returns an empty Reporter with the same settings, whose work b pays for.
func (r *Reporter) Spending(b *budget.Budget) *Reporter {
	return &Reporter{Corrected: r.Corrected, Kustomize: r.Kustomize, budget: b}
}

// Budget returns what pays for the work that r reports on. Without Spending, it has one of its own.
func (r *Reporter) Budget() *budget.Budget {
	if r.budget == nil {
		r.budget = budget.New(budget.Limit)
	}
	return r.budget
}

// Spend pays for memory that the input at a position is about to take.
func (r *Reporter) Spend(at source.Pos, bytes int64) error {
	if r.Budget().Spend(at, bytes) {
		return nil
	}
	return r.exceededAt(at)
}

// Briefly is Budget.Briefly for work that takes a Reporter.
func (r *Reporter) Briefly(work func(*Reporter) error) error {
	own := r.Fork()
	own.Muted = r.Muted
	defer r.Join(own)
	return r.Budget().Briefly(func(b *budget.Budget) error {
		own.budget = b
		return work(own)
	})
}

// Accrue is Spend for the many small costs of making one object, which is paid
// for as a whole once it is made. They count only if they pile up before that.
func (r *Reporter) Accrue(at source.Pos, bytes int64) error {
	r.accrued += bytes
	if r.accrued < maxAccrued {
		return nil
	}
	err := r.Spend(at, r.accrued)
	if err == nil {
		r.accrued = 0
	}
	return err
}

// Settle forgets what has accrued.
func (r *Reporter) Settle() { r.accrued = 0 }

// Overspent returns the error of a payment that failed where none could be returned.
func (r *Reporter) Overspent() error {
	if at, exceeded := r.Budget().Exceeded(); exceeded {
		return r.exceededAt(at)
	}
	return nil
}

func (r *Reporter) exceededAt(at source.Pos) error {
	return Errorf(at, "%w", r.budget.Err()).Hint("look for what multiplies: a base, file, alias or copy counts each time that it is used")
}

// onlyExcess returns the first error in err that is about the budget, or nil if
// that has held. Past it work is left undone, so other faults may be none.
func (r *Reporter) onlyExcess(err error) error {
	overspent := r.Overspent()
	if overspent == nil {
		return nil
	}
	for _, p := range problemsIn(err) {
		if errors.Is(p, budget.ErrExceeded) && p.at.Known() {
			return p
		}
	}
	return overspent
}
