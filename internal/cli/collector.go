package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// uncollectedHeap is how much a run may allocate before its first collection.
	uncollectedHeap = 256 << 20
	// tightHeap is where garbage stops being allowed to double the heap, so that
	// a build at the limit of its budget stays within 1.5 GB.
	tightHeap = 900 << 20
	// manyBuilds is more than one build can keep. Such a run has no bound to stay within.
	manyBuilds = 1200 << 20
)

// holdCollectorBack lets most runs end before the garbage collector starts.
// Nearly all that a build allocates stays live, so early collections free
// little. It is a choice for a process to make, and so not the library's.
func holdCollectorBack() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(uncollectedHeap)
	afterNextCollection(debug.SetGCPercent(-1))
}

func afterNextCollection(percent int) {
	// Smaller objects may never be cleaned up.
	runtime.AddCleanup(new([32]byte), func(percent int) {
		debug.SetGCPercent(percent)
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		if live := int64(sample[0].Value.Uint64()); live < manyBuilds {
			debug.SetMemoryLimit(max(tightHeap, live+live/5))
			afterNextCollection(percent)
		} else {
			debug.SetMemoryLimit(math.MaxInt64)
		}
	}, percent)
}
