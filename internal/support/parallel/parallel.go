// Package parallel spreads independent work over the processors.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// soloTime is how long the caller works alone. Waking another thread costs more
// than a small build does.
const soloTime = 2 * time.Millisecond

// Panic is a panic on its way from a worker to the caller of Each.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprint(p.Value) }

// Caught wraps what recover returned, keeping the stack where the panic began.
func Caught(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{value, debug.Stack()}
}

// Guard returns a panic of work as an error. doing says what work is, as in "building web".
func Guard(doing string, work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("kply has a bug, met while %s: %w", doing, Caught(value))
		}
	}()
	return work()
}

// Each calls work with every number from 0 to n-1, and returns when all calls
// have. A call must write only to what its number owns. A panic in any of them
// is raised again in the caller.
func Each(n int, work func(i int)) { each(n, work, soloTime, 0) }

// Waiters is how many calls EachWaiting makes at a time, unless there are more processors.
const Waiters = 8

// EachWaiting is Each for work that may spend most of its time waiting for a server.
func EachWaiting(n int, work func(i int)) { each(n, work, 0, Waiters) }

func each(n int, work func(i int), solo time.Duration, leastWorkers int) {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
		failure atomic.Pointer[Panic]
	)
	step := func() bool {
		i := int(next.Add(1)) - 1
		if i < n {
			work(i)
		}
		return i+1 < n
	}
	drain := func() {
		defer func() {
			if value := recover(); value != nil {
				failure.CompareAndSwap(nil, Caught(value))
			}
		}()
		for more := true; more; {
			more = step()
		}
	}
	for began := time.Now(); time.Since(began) < solo; {
		if !step() {
			return
		}
	}
	workers := max(runtime.GOMAXPROCS(0), leastWorkers)
	for range min(workers, n-int(next.Load())) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	if p := failure.Load(); p != nil {
		panic(p)
	}
}
