// Package watchdog is the command's last defence against work that takes all
// memory or never ends, in whatever library. Like the collector's settings it is
// a choice for a process to make, and so not the library's. It needs Linux.
//
// Go can neither stop a goroutine nor recover from a failed allocation. So the
// watchdog replaces the process with a new start of the same command, which
// stops every goroutine and frees all memory at once. That successor does none
// of the work. It reads the worklog of its predecessor, removes what was left
// behind, and fails with an error at the unit or kustomization that was under way.
//
// Two things bring that about:
//   - A monitor looks at the memory and the processor time of the process: monitor_linux.go.
//   - A thread waits for the Go runtime to crash, as it does if one allocation is refused: crash_linux.go.
//
// A supervising process could do the same, at the price of a second start for every run.
package watchdog

// Options configures a Watchdog.
type Options struct {
	// ShowCrashes lets the Go runtime print its own report of a crash.
	ShowCrashes bool
	// OwnCodeOnly means that all work pays a budget before it allocates, so that it cannot crash at once
	// unless the process has a resource limit. A short run is then spared the thread that waits for a crash.
	OwnCodeOnly bool
}
