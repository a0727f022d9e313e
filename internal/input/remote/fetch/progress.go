package fetch

import (
	"context"
	"slices"
	"sync"
)

// Progress says how far the fetches of one Fetcher have come. More may begin at any time.
type Progress struct {
	Begun, Ended int
	// Oldest names the fetch that has been under way for longest. It is empty if none is.
	Oldest string
}

type progressKey struct{}

// WithProgress returns a context whose fetches call show as each begins and ends. A Fetcher makes one call at a time.
func WithProgress(ctx context.Context, show func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, show)
}

type progressCounter struct {
	mu       sync.Mutex
	begun    int
	underWay []string
}

func (c *progressCounter) begin(ctx context.Context, name string) (end func()) {
	show, isShown := ctx.Value(progressKey{}).(func(Progress))
	if !isShown {
		return func() {}
	}
	c.change(show, func() {
		c.begun++
		c.underWay = append(c.underWay, name)
	})
	return func() {
		c.change(show, func() {
			i := slices.Index(c.underWay, name)
			c.underWay = slices.Delete(c.underWay, i, i+1)
		})
	}
}

func (c *progressCounter) change(show func(Progress), edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	now := Progress{Begun: c.begun, Ended: c.begun - len(c.underWay)}
	if len(c.underWay) > 0 {
		now.Oldest = c.underWay[0]
	}
	show(now)
}
