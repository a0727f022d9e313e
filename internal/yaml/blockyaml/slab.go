package blockyaml

import "slices"

// A slab hands out zero values from blocks that it allocates whole.
//
// Each block is a fraction of all that came before it. So a small file wastes
// little, and a large one makes few allocations.
type slab[T any] struct {
	block       []T
	used, total int
	// recycled is what taken returned after the last call of recycle.
	recycled int
}

// The sizes of blocks, in values. Ten nodes, and 1024, fill a size of the
// allocator's exactly.
const (
	minForOne  = 10
	minForTake = 32
	maxBlock   = 1024
)

func (s *slab[T]) one() *T {
	if s.used == len(s.block) {
		s.grow(minForOne)
	}
	s.used++
	return &s.block[s.used-1]
}

// take returns n values. Appending to them does not touch their neighbours.
func (s *slab[T]) take(n int) []T {
	if n > len(s.block)-s.used {
		s.grow(max(n, minForTake))
	}
	s.used += n
	return s.block[s.used-n : s.used : s.used]
}

func (s *slab[T]) grow(n int) {
	// Grow rounds up to what the allocator would reserve anyway.
	block := slices.Grow([]T(nil), max(n, min(s.total/8, maxBlock)))
	s.block = block[:cap(block)]
	s.used = 0
	s.total += len(s.block)
}

// reserve makes a slab that is all taken back have a block of at least n values.
func (s *slab[T]) reserve(n int) {
	if len(s.block) < n {
		s.grow(n)
	}
}

// taken returns a number that grows with each value that is handed out.
func (s *slab[T]) taken() int { return s.total - len(s.block) + s.used }

// takeBack frees what has been handed out since taken returned n, as far as it is in the last block.
func (s *slab[T]) takeBack(n int) {
	keep := max(s.used-(s.taken()-n), 0)
	clear(s.block[keep:s.used])
	s.used = keep
}

// recycle frees all that has been handed out, and makes the block large enough for as much again.
func (s *slab[T]) recycle() {
	if needed := s.taken() - s.recycled; needed > len(s.block) {
		s.grow(2 * needed)
	}
	s.takeBack(0)
	s.recycled = s.taken()
}
