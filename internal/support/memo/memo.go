// Package memo computes each value once, however many goroutines ask for it.
package memo

import "sync"

// Map remembers a value for each key. The zero Map is ready for use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	mu    sync.Mutex
	value V
	done  bool
}

// Get returns the value for key, calling compute if there is none yet. Others
// who ask meanwhile wait, so compute must not come back for the same key. If
// compute panics or says not to keep its value, as after a cancellation, the
// next caller tries afresh.
func (m *Map[K, V]) Get(key K, compute func() (value V, keep bool)) V {
	m.mu.Lock()
	e := m.entries[key]
	if e == nil {
		if m.entries == nil {
			m.entries = map[K]*entry[V]{}
		}
		e = new(entry[V])
		m.entries[key] = e
	}
	m.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.done {
		e.value, e.done = compute()
	}
	return e.value
}
