package watchdog

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The monitor looks seldom while the process waits, often while it computes, and more so near the ceiling.
	nearInterval = time.Millisecond
	busyInterval = 10 * time.Millisecond
	idleInterval = 100 * time.Millisecond

	// nearCeiling is more than a process can touch in one busyInterval.
	nearCeiling = 64 << 20

	// maxGrowth is twice what a build at the limit of its budget takes.
	maxGrowth = 3 << 30
)

// A sample is the state of the process at one time.
type sample struct {
	at  time.Time
	cpu time.Duration
	// memory is what it has touched, apart from files.
	memory int64
	// begun and ended count pieces of work.
	begun, ended int
}

// A judge tells from a series of samples whether work has run away.
//
// Go cannot tell what one goroutine takes. So the limits are on what the whole
// process takes while no piece of work begins or ends. Sound work around a
// runaway ends sooner or later, and no amount of sound work adds up to a limit.
type judge struct {
	timeLimit time.Duration
	// ceiling is the memory above which the system is about to kill the process.
	ceiling int64

	previous sample
	// progress is the first sample after work last began or ended, and computed the time of computing since.
	progress sample
	computed time.Duration
}

func (j *judge) see(now sample) cause {
	// To wait for a server or for a processor does not count, and to use several processors counts once.
	j.computed += min(now.cpu-j.previous.cpu, now.at.Sub(j.previous.at))
	j.previous = now
	if now.begun != j.progress.begun || now.ended != j.progress.ended || now.begun == now.ended {
		j.progress = now
		j.computed = 0
	}
	switch {
	case now.memory > j.ceiling:
		return outOfMemory
	case now.memory > 2*j.progress.memory+maxGrowth: // Garbage may double what was there before.
		return outOfMemory
	case j.computed > j.timeLimit:
		return outOfTime
	}
	return none
}

// monitor runs until the process ends. Most small runs end before it starts.
func (w *Watchdog) monitor() {
	statm, err := os.Open("/proc/self/statm")
	if err != nil {
		return
	}
	defer statm.Close()
	ceiling := withMargin(systemLimit(os.DirFS("/")))
	// The collector has to know the limits, or garbage alone would end a sound run.
	heapLimit := min(ceiling, resourceLimit(readUsage(statm))) / 4 * 3

	j := judge{timeLimit: w.timeLimit, ceiling: ceiling, previous: w.sample(statm)}
	for {
		// The command sets the collector's limit anew after each collection.
		if debug.SetMemoryLimit(-1) > heapLimit {
			debug.SetMemoryLimit(heapLimit)
		}
		now := w.sample(statm)
		isIdle := now.cpu-j.previous.cpu < now.at.Sub(j.previous.at)/50
		if why := j.see(now); why != none {
			_ = w.restart(why) // If that fails, work goes on unwatched.
			return
		}
		switch {
		case isIdle:
			time.Sleep(idleInterval)
		case now.memory > ceiling-nearCeiling:
			time.Sleep(nearInterval)
		default:
			time.Sleep(busyInterval)
		}
	}
}

func (w *Watchdog) sample(statm *os.File) sample {
	var times unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &times) // It fails only on bad arguments.
	s := sample{at: time.Now(), cpu: time.Duration(times.Utime.Nano() + times.Stime.Nano()), memory: readUsage(statm).touched}
	s.begun, s.ended = w.log.Counts()
	return s
}
