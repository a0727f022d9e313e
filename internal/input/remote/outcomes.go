package remote

import (
	"context"

	"github.com/kply/kply/internal/support/memo"
)

// outcomes remembers how the work for each key ended. The zero value is ready for use.
type outcomes[K comparable, V any] struct{ memo memo.Map[K, outcome[V]] }

type outcome[V any] struct {
	value V
	err   error
}

// do returns what work returned for key. If work ends because its caller gave
// up, the next caller starts it again.
func (o *outcomes[K, V]) do(ctx context.Context, key K, work func() (V, error)) (V, error) {
	result := o.memo.Get(key, func() (outcome[V], bool) {
		value, err := work()
		return outcome[V]{value, err}, ctx.Err() == nil
	})
	return result.value, result.err
}
