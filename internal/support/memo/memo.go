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
	e := m.entry(key)
	e.mu.Lock()
	return e.fillAndUnlock(compute)
}

// GetWithoutWaiting is Get, except that it computes a value of its own rather than wait.
func (m *Map[K, V]) GetWithoutWaiting(key K, compute func() (value V, keep bool)) V {
	if e := m.entry(key); e.mu.TryLock() {
		return e.fillAndUnlock(compute)
	}
	value, _ := compute()
	return value
}

// Peek returns the value for key, if there is one. It waits for one that is being computed.
func (m *Map[K, V]) Peek(key K) (value V, known bool) {
	m.mu.Lock()
	e := m.entries[key]
	m.mu.Unlock()
	if e == nil {
		return value, false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.value, e.done
}

// Delete forgets the value for key.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}

func (m *Map[K, V]) entry(key K) *entry[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[key]
	if e == nil {
		if m.entries == nil {
			m.entries = map[K]*entry[V]{}
		}
		e = new(entry[V])
		m.entries[key] = e
	}
	return e
}

func (e *entry[V]) fillAndUnlock(compute func() (V, bool)) V {
	defer e.mu.Unlock()
	if e.done {
		return e.value
	}
	value, keep := compute()
	if keep {
		e.value = value
		e.done = true
	}
	return value
}
