package parallel

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// outlastSolo makes the first call long enough for helpers to start.
func outlastSolo(i int) {
	if i == 0 {
		time.Sleep(2 * soloTime)
	}
}

func TestEachCallsEveryNumberOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 1000} {
		calls := make([]int, n)
		Each(n, func(i int) {
			outlastSolo(i)
			calls[i]++
		})
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d: %v", n, calls)
		}
	}
}

func TestPanicReachesTheCallerWithItsStack(t *testing.T) {
	defer func() {
		if p := Caught(recover()); p.Error() != "broken" || !strings.Contains(string(p.Stack), "each.func") {
			t.Errorf("got %v at:\n%s", p, p.Stack)
		}
	}()
	Each(100, func(i int) {
		if outlastSolo(i); i > 50 {
			panic("broken")
		}
	})
}

func TestEachWaitingStartsCallsWhileTheFirstWaits(t *testing.T) {
	var started atomic.Int32
	deadline := time.Now().Add(time.Minute)
	EachWaiting(Waiters, func(i int) {
		started.Add(1)
		for started.Load() < Waiters {
			if time.Now().After(deadline) {
				t.Errorf("call %d has waited in vain", i)
				return
			}
			time.Sleep(time.Millisecond)
		}
	})
}
