package budget_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

func spend(ctx context.Context, bytes int64) bool { return budget.From(ctx).Spend(source.Pos{}, bytes) }

func TestEachFailsAtTheFirstThatDoesNotFit(t *testing.T) {
	for each, fitting := range map[int64]int{1: 100, 5: 100, 30: 33} {
		b, fits := budget.New(1000), make([]bool, 100)
		budget.Each(budget.NewContext(t.Context(), b), len(fits), func(ctx context.Context, i int) { fits[i] = spend(ctx, each) })
		if slices.Contains(fits[:fitting], false) || slices.Contains(fits[fitting:], true) || b.Left() != max(1000-100*each, 0) {
			t.Errorf("%d each: %d are left after %v", each, b.Left(), fits)
		}
	}
}

func TestCachedWorkCostsTheSame(t *testing.T) {
	var inner, outer budget.Cache[string, bool]
	runs := 0
	use := func(limit int64) (fits bool, left int64) {
		b := budget.New(limit)
		fits = outer.Get(budget.NewContext(t.Context(), b), "", func(ctx context.Context) bool {
			runs++
			leaf := func(ctx context.Context) bool { return spend(ctx, 10) }
			first := inner.Get(ctx, "", leaf)
			return first && inner.Get(ctx, "", leaf)
		})
		return fits, b.Left()
	}
	// A failure is not kept, and a success does not serve one who cannot afford it.
	for i, c := range []struct{ limit, left, runs int64 }{{15, 0, 1}, {100, 80, 2}, {100, 80, 2}, {15, 0, 3}} {
		if fits, left := use(c.limit); fits != (c.left > 0) || left != c.left || int64(runs) != c.runs {
			t.Errorf("use %d: fits: %t, with %d left after %d runs", i, fits, left, runs)
		}
	}
}

func TestBriefWorkMustFitEvenFromTheCache(t *testing.T) {
	var cache budget.Cache[string, bool]
	work := func(ctx context.Context) (fits bool) {
		_ = budget.From(ctx).Briefly(func(b *budget.Budget) error { fits = b.Spend(source.Pos{}, 80); return nil })
		return fits
	}
	b := budget.New(100)
	for i, want := range []bool{true, true, true, false} {
		if fits := cache.Get(budget.NewContext(t.Context(), b), "", work); fits != want {
			t.Errorf("use %d: fits: %t, with %d left", i, fits, b.Left())
		}
	}
}

func TestBriefWorkThatFitsInOrderFitsOnAnyMachine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
		b := budget.New(1000)
		budget.Each(budget.NewContext(t.Context(), b), 8, func(ctx context.Context, _ int) {
			_ = budget.From(ctx).Briefly(func(brief *budget.Budget) error {
				brief.Spend(source.Pos{}, 200)
				time.Sleep(time.Second)
				return nil
			})
		})
		if _, exceeded := b.Exceeded(); exceeded || b.Spent() != 8*200/8 {
			t.Errorf("exceeded: %t, with %d spent", exceeded, b.Spent())
		}
	})
}

func TestLargeBuildsTakeTurnsWithoutDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, limited := budget.NewQueue(), budget.WithLimit(t.Context(), 100)
		var cache budget.Cache[string, bool]
		base := func(ctx context.Context) bool {
			return cache.Get(ctx, "", func(ctx context.Context) bool { return spend(ctx, 30) })
		}
		first, endFirst := queue.Begin(limited)
		spend(first, 30)
		var second sync.WaitGroup
		done := false
		second.Go(func() {
			ctx, end := queue.Begin(limited)
			defer end()
			done = base(ctx)
		})
		if synctest.Wait(); done {
			t.Error("two large builds ran at once")
		}
		// The second is at work on the base, and waits for the first.
		if !base(first) {
			t.Error("the first build failed")
		}
		endFirst()
		if second.Wait(); !done {
			t.Error("the second build failed")
		}
	})
}

func TestReading(t *testing.T) {
	text := strings.Repeat("0123456789", 10_000)
	if got, err := budget.New(1 << 20).ReadAll(strings.NewReader(text)); string(got) != text || err != nil {
		t.Errorf("got %d bytes, and %v", len(got), err)
	}
	if _, err := budget.New(1 << 16).ReadAll(strings.NewReader(text)); !errors.Is(err, budget.ErrExceeded) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := budget.New(1 << 20).ReadFile(os.DevNull); err == nil {
		t.Error("a device was read")
	}
}
