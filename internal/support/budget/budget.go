// Package budget bounds the memory of a build, whatever its input.
//
// Work pays before it allocates. A file, a base or an alias costs the same each
// time that it is used, whether or not it is shared in memory. So the total
// depends on the input alone, not on what is cached or on who came first, and it
// bounds every later walk of the objects too.
//
// A build is small until it has spent a quarter of its limit. Small builds work
// in parallel, within themselves and beside each other. A large one takes its
// entries in order, or the brief work of several would add up and the verdict
// would depend on the number of processors. It also waits for its turn, so that
// the limits of several builds do not add up.
package budget

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
)

// Limit is what one build may spend, in bytes. With the collector's slack and
// what is too brief to count, that keeps the process under 1.5 GB.
const Limit = 1 << 30

// Aside is the limit for what is read once for many builds, or without any, and
// then let go: a lock, or a kustomization to edit.
const Aside = Limit / 4

// The costs that many share, in bytes.
const (
	// PerNode is a yaml.Node, and the pointer to it.
	PerNode = 160
	// PerByte is one of text: itself, and the buffers that it is printed through.
	PerByte = 6
	// PerByteRead is one of a file, and of its copies with other line ends.
	PerByteRead = 3
)

// ErrExceeded is in every error about passing a limit.
var ErrExceeded = errors.New("this needs more memory than the limit")

// Budget is the account of one piece of work. It is safe for concurrent use.
type Budget struct {
	pool *pool
	// spent is the part of the pool that went to this piece, and returned what it had only Briefly.
	spent, returned atomic.Int64
}

// pool is what all the pieces of one build draw on.
type pool struct {
	limit int64
	spent atomic.Int64
	// passedAt is where the limit was first passed.
	passedAt atomic.Pointer[source.Pos]
	// trial means that the pool serves one attempt at parallel work.
	trial bool

	large atomic.Bool
	// turn is nil if there is no one to wait for.
	turn *turn
}

// New returns a Budget that waits for no other.
func New(limit int64) *Budget { return &Budget{pool: &pool{limit: limit}} }

// Spend pays for some bytes, and reports whether they fit. Once some have not, none do.
func (b *Budget) Spend(at source.Pos, bytes int64) bool {
	p := b.pool
	b.spent.Add(bytes)
	switch total := p.spent.Add(bytes); {
	case total > p.limit:
		p.passedAt.CompareAndSwap(nil, new(at))
		return false
	case total > p.small() && !p.trial:
		p.becomeLarge()
	}
	return true
}

func (p *pool) small() int64 { return p.limit / 4 }

func (p *pool) becomeLarge() {
	p.large.Store(true)
	if p.turn != nil {
		p.turn.await()
	}
}

// Spent returns how many bytes have been paid for.
func (b *Budget) Spent() int64 { return b.pool.spent.Load() }

// Left returns how many bytes still fit.
func (b *Budget) Left() int64 { return max(b.pool.limit-b.pool.spent.Load(), 0) }

// Exceeded reports whether the limit has been passed, and where.
func (b *Budget) Exceeded() (at source.Pos, exceeded bool) {
	if first := b.pool.passedAt.Load(); first != nil {
		at = *first
	}
	return at, b.pool.spent.Load() > b.pool.limit
}

// Err returns the error for passing the limit.
func (b *Budget) Err() error { return fmt.Errorf("%w of %d MiB", ErrExceeded, b.pool.limit>>20) }

// Rest returns a new Budget that has spent what b has, for work on a finished build.
func (b *Budget) Rest() *Budget {
	rest := New(b.pool.limit)
	rest.pool.spent.Store(b.pool.spent.Load())
	return rest
}

// Briefly runs work whose memory is garbage once it ends. What it spends comes
// back, but for an eighth, which bounds the time of doing it over and over.
func (b *Budget) Briefly(work func(*Budget) error) error {
	own := &Budget{pool: b.pool}
	err := work(own)
	var back int64
	if _, exceeded := b.Exceeded(); !exceeded {
		back = own.spent.Load() / 8 * 7
	}
	b.spent.Add(own.spent.Load() - back)
	b.returned.Add(own.returned.Load() + back)
	// A trial must fit in whatever order its parts have run.
	if !b.pool.trial {
		b.pool.spent.Add(-back)
	}
	return err
}

// Each is parallel.Each for work that spends from the Budget of its context. If
// the build turns out to be large, work is called again for every number, in order.
// It turns large only between the two, since a call that still waited for a Cache could be
// waiting for a build that waits for this one's turn to end.
func Each(ctx context.Context, n int, work func(ctx context.Context, i int)) {
	b := From(ctx)
	if b.pool.trial {
		parallel.Each(n, func(i int) { work(ctx, i) })
		return
	}
	if n > 1 && !b.pool.large.Load() {
		trial := &Budget{pool: &pool{limit: b.pool.small() - b.pool.spent.Load(), trial: true}}
		Each(NewContext(ctx, trial), n, work)
		if _, exceeded := trial.Exceeded(); !exceeded {
			b.Spend(source.Pos{}, trial.spent.Load())
			b.returned.Add(trial.returned.Load())
			return
		}
		b.pool.becomeLarge()
	}
	for i := range n {
		work(ctx, i)
	}
}

type (
	budgetKey struct{}
	limitKey  struct{}
)

// NewContext returns a context whose work spends from b.
func NewContext(ctx context.Context, b *Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, b)
}

// From returns the Budget of a context, or else a new one.
func From(ctx context.Context) *Budget {
	if b, ok := ctx.Value(budgetKey{}).(*Budget); ok {
		return b
	}
	return New(limitOf(ctx))
}

// WithLimit returns a context whose builds have another limit than Limit, for tests.
func WithLimit(ctx context.Context, limit int64) context.Context {
	return context.WithValue(ctx, limitKey{}, limit)
}

func limitOf(ctx context.Context) int64 {
	if limit, ok := ctx.Value(limitKey{}).(int64); ok {
		return limit
	}
	return Limit
}

// Queue lets one large build run at a time.
type Queue chan struct{}

// NewQueue returns a Queue that no build has joined.
func NewQueue() Queue { return make(Queue, 1) }

// Begin returns the context for one build, with a Budget of its own, and a
// function to call when the build is over.
func (q Queue) Begin(ctx context.Context) (_ context.Context, end func()) {
	b := New(limitOf(ctx))
	b.pool.turn = &turn{queue: q, cancelled: ctx.Done()}
	return NewContext(ctx, b), b.pool.turn.end
}

// turn is one build's place in a Queue.
type turn struct {
	queue     Queue
	cancelled <-chan struct{}
	asked     sync.Once
	taken     bool
}

func (t *turn) await() {
	t.asked.Do(func() {
		select {
		case t.queue <- struct{}{}:
			t.taken = true
		case <-t.cancelled:
		}
	})
}

func (t *turn) end() {
	t.asked.Do(func() {})
	if t.taken {
		<-t.queue
	}
}
