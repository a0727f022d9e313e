package memo

import "context"

// Results is a Map for work that may fail. A failure is remembered like a value. The zero Results is ready for use.
type Results[K comparable, V any] struct{ results Map[K, result[V]] }

type result[V any] struct {
	value V
	err   error
}

// Get returns what work returned for key. If work ends because its caller gave
// up, the next caller starts it again.
func (r *Results[K, V]) Get(ctx context.Context, key K, work func() (V, error)) (V, error) {
	got := r.results.Get(key, func() (result[V], bool) {
		value, err := work()
		return result[V]{value, err}, ctx.Err() == nil
	})
	return got.value, got.err
}

// Peek returns the value for key, if work has made one without failing.
func (r *Results[K, V]) Peek(key K) (value V, known bool) {
	got, known := r.results.Peek(key)
	return got.value, known && got.err == nil
}
