package budget

import (
	"context"

	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
)

// Cache is a memo.Map whose values cost each user what they cost to compute.
type Cache[K comparable, V any] struct{ values memo.Map[K, priced[V]] }

type priced[V any] struct {
	value           V
	spent, returned int64
}

// Get returns the value for key. compute spends from the Budget of the context
// that it is given. What it returns after that is exceeded, or cancelled, is not kept.
func (c *Cache[K, V]) Get(ctx context.Context, key K, compute func(context.Context) V) V {
	b := From(ctx)
	computed := false
	get := c.values.Get
	if b.pool.large.Load() {
		// Whoever is at work on the key may be waiting for this build to end.
		get = c.values.GetWithoutWaiting
	}
	entry := get(key, func() (priced[V], bool) {
		own := &Budget{pool: b.pool}
		value := compute(NewContext(ctx, own))
		_, exceeded := own.Exceeded()
		computed = true
		return priced[V]{value, own.spent.Load(), own.returned.Load()}, !exceeded && ctx.Err() == nil
	})
	switch peak := entry.spent + entry.returned; {
	case computed:
		b.spent.Add(entry.spent)
	case b.pool.trial:
		b.pool.spent.Add(entry.returned)
		b.Spend(source.Pos{}, entry.spent)
	case peak > b.Left():
		// If the work fails, it must be just where it would have, had no one done it before.
		return compute(ctx)
	default:
		b.Spend(source.Pos{}, entry.spent)
	}
	b.returned.Add(entry.returned)
	return entry.value
}
