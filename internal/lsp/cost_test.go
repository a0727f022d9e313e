package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kply/kply"
)

// typeInto makes a number of edits of a file, each with a value that it has not had, and waits for the findings of each.
func typeInto(e *editor, name string, from, count int) {
	saved, err := os.ReadFile(filepath.Join(e.dir, name))
	must(e, err)
	for n := from; n < from+count; n++ {
		e.write(name, strings.Replace(string(saved), "\n  values:\n", fmt.Sprintf("\n  values:\n    nameOverride: edit%d\n", n), 1))
		e.settled()
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// peakHeaps returns the most that was live during the first, and during the last fifth of 1,000 edits.
func peakHeaps(e *editor, name string) (early, late float64) {
	const edits, stride = 1000, 25
	for n := 0; n < edits; n += stride {
		typeInto(e, name, n, stride)
		switch {
		case n < edits/5:
			early = max(early, liveHeap())
		case n >= edits-edits/5:
			late = max(late, liveHeap())
		}
	}
	return early, late
}

func TestMemoryIsFlatOverAThousandEdits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	early, late := peakHeaps(openEditor(t, writeFleet(t)), release)
	if late > 1.2*early {
		t.Errorf("%.0f bytes were live at first, and %.0f in the end", early, late)
	}
}

// BenchmarkEdit sets the time from an edit to its findings beside that of a whole check.
// KPLY_EDITED names the file of a HelmRelease, and KPLY_REPOSITORY the checkout that it is in.
func BenchmarkEdit(b *testing.B) {
	dir, name := os.Getenv("KPLY_REPOSITORY"), os.Getenv("KPLY_EDITED")
	if dir == "" {
		dir, name = writeFleet(b), release
	}
	b.Chdir(dir)
	e := openEditor(b, dir)
	e.settled()

	// A round is long enough to have its share of the server's fresh starts.
	const editsPerRound = 100
	var checking, editing time.Duration
	for round := 0; b.Loop(); round++ {
		for part := range 10 {
			start := time.Now()
			_, err := kply.Check(b.Context(), kply.CheckOptions{})
			must(b, err)
			checking += time.Since(start) * editsPerRound / 10

			start = time.Now()
			typeInto(e, name, round*editsPerRound+part*editsPerRound/10, editsPerRound/10)
			editing += time.Since(start)
		}
	}
	edits := float64(b.N * editsPerRound)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(checking.Seconds()*1000/edits, "ms/check")
	b.ReportMetric(editing.Seconds()*1000/edits, "ms/edit")
	b.ReportMetric(editing.Seconds()/checking.Seconds(), "edit/check")
}

// BenchmarkMemory takes the same variables.
func BenchmarkMemory(b *testing.B) {
	dir, name := os.Getenv("KPLY_REPOSITORY"), os.Getenv("KPLY_EDITED")
	if dir == "" {
		b.Skip("KPLY_REPOSITORY is not set")
	}
	for b.Loop() {
		early, late := peakHeaps(openEditor(b, dir), name)
		b.ReportMetric(early/(1<<20), "MB-early")
		b.ReportMetric(late/(1<<20), "MB-late")
	}
}
