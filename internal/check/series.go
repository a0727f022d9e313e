package check

import (
	"context"

	"github.com/kply/kply/internal/workspace"
)

// Series checks the Evaluations of one Workspace in turn, as an editor makes them. What it has found
// in a Target holds for as long as that is taken over. It forgets nothing, so replace it now and then.
type Series struct{ common *shared }

// NewSeries returns one that has checked nothing.
func NewSeries() *Series { return &Series{common: newShared()} }

// Check is the function of that name, and also returns a View of each cluster and folder that it has checked.
func (s *Series) Check(ctx context.Context, e *workspace.Evaluation) (*Result, []*View, error) {
	now, err := newRun(e, Options{})
	if err != nil {
		return nil, nil, err
	}
	now.keepsViews = true
	result, err := now.checkAll(ctx, func() *shared { return s.common })
	return result, now.views, err
}
