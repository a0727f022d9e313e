package hugepages

import (
	"sync"
	"syscall"
	"unsafe"
)

const (
	// heapSize is how much of the heap gets huge pages. More would not pay on a virtual
	// machine that hands free memory back to its host, where most of them come cold.
	heapSize = 16 << 20
	pageSize = 2 << 20
	// madvCollapse joins small pages that are already in use. Linux has had it since 6.1.
	madvCollapse = 25
)

//nolint:gochecknoinits // main would run after the start-up of the libraries.
func init() {
	if isMemoryTight() {
		return
	}
	start := mapAhead() &^ (pageSize - 1)
	advise(start, heapSize, syscall.MADV_HUGEPAGE)
	advise(start, pageSize, madvCollapse)
}

// isMemoryTight reports whether the user has tuned the collector, or has set a low limit.
func isMemoryTight() bool {
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < 2<<30 {
			return true
		}
	}
	percent, _ := syscall.Getenv("GOGC")
	limit, _ := syscall.Getenv("GOMEMLIMIT")
	return percent != "" || limit != ""
}

// mapAhead makes the runtime map heapSize bytes of heap, and returns an address at their start.
//
// Advice holds only for memory that is mapped, and the runtime maps 4 MiB at a
// time. A goroutine's stack comes from the same pages as objects, and goes back
// without a collection. Should the runtime change in this, only the gain is lost.
func mapAhead() uintptr {
	var grown sync.WaitGroup
	grown.Go(func() { growStack(nil) })
	grown.Wait()
	return uintptr(unsafe.Pointer(&grown))
}

// frameFiller is in a frame twice, as a copy and as an argument. A stack is rounded up to a power of two.
type frameFiller [heapSize / 3]byte

// growStack owes its large frame to a call that it never makes, so it touches none of it.
//
//go:noinline
func growStack(never *frameFiller) {
	if never != nil {
		takeByValue(*never)
	}
}

//go:noinline
func takeByValue(frameFiller) {}

func advise(start, size, advice uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, size, advice) // A kernel may decline.
}
