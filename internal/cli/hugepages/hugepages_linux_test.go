package hugepages

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// The compiler or the runtime could undo mapAhead without breaking anything else.
func TestLaterObjectsLieInAdvisedMemory(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil || isMemoryTight() {
		t.Skip("no huge pages here")
	}
	object := make([]byte, heapSize/2)
	last := uintptr(unsafe.Pointer(&object[len(object)-1]))
	if flags := flagsAt(t, last); !slices.Contains(flags, "hg") {
		t.Errorf("the memory at %x has the flags %v", last, flags)
	}
	runtime.KeepAlive(object)
}

func flagsAt(t *testing.T, address uintptr) []string {
	t.Helper()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	holds := false
	for line := range strings.Lines(string(mappings)) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			holds = start <= address && address < end
		} else if flags, ok := strings.CutPrefix(line, "VmFlags:"); ok && holds {
			return strings.Fields(flags)
		}
	}
	return nil
}
