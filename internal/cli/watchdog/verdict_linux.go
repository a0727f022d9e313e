package watchdog

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/worklog"
)

// A cause is why a process gives way to its successor.
type cause int

const (
	none cause = iota
	outOfMemory
	outOfTime
	crashed
)

const (
	// maxOthers bounds the other work that a verdict names.
	maxOthers = 8
	// childGrace is how long the children have to end, before their folders are removed.
	childGrace = time.Second
)

// verdict returns the error for a process that has ended in a state. dump is what it wrote to file descriptor 2.
func verdict(why cause, dump string, state worklog.State, timeLimit time.Duration) error {
	d := diag.Diagnostic{Severity: diag.SeverityError}
	var when string
	if suspects := suspectsIn(state, dump); len(suspects) > 0 {
		d.Location = suspects[0].At
		when = " while " + suspects[0].Activity
		for _, other := range suspects[1:min(len(suspects), 1+maxOthers)] {
			d.Related = append(d.Related, diag.Related{Location: other.At, Message: "it was also " + other.Activity})
		}
	} else if state.LastFinished.Id != 0 {
		d.Location = state.LastFinished.At
		when = " after " + state.LastFinished.Activity
	}
	switch {
	case why == outOfTime:
		d.Message = fmt.Sprintf("kply passed its limit of %g seconds of computing%s", timeLimit.Seconds(), when)
		d.Hint = "look for a template, a pattern or a rule that multiplies work; if the work is sound, raise " + timeLimitVariable
	case why == outOfMemory || isOutOfMemory(dump):
		d.Message = "kply ran out of memory" + when
		d.Hint = "look for what multiplies; if the input is sound, give the process more memory"
	default:
		d.Message = fmt.Sprintf("kply crashed%s: %s", when, redact.Text(headline(dump)))
		d.Hint = "--stack-trace shows where"
	}
	return &diag.Error{Diagnostics: []diag.Diagnostic{d}}
}

// suspectsIn returns the unfinished work, the likeliest cause first: that of the goroutine which crashed, or else the oldest.
func suspectsIn(state worklog.State, dump string) []worklog.Work {
	// The first goroutine of a report is the one at fault.
	header := regexp.MustCompile(`(?m)^goroutine \d+ .*`).FindString(dump)
	i := slices.IndexFunc(state.Unfinished, func(work worklog.Work) bool {
		return regexp.MustCompile(worklog.Label + `"?: "?` + strconv.Itoa(work.Id) + `\b`).MatchString(header)
	})
	if i < 0 {
		return state.Unfinished
	}
	return slices.Concat(state.Unfinished[i:i+1], state.Unfinished[:i], state.Unfinished[i+1:])
}

// isOutOfMemory reports whether a crash report is about refused memory: for the heap, a stack, the runtime or a thread.
func isOutOfMemory(dump string) bool {
	// The collector does not check that it got the memory for its queue.
	if strings.HasPrefix(headline(dump), "SIGSEGV") && strings.Contains(dump, "runtime.(*spanQueue)") {
		return true
	}
	start, _, _ := strings.Cut(dump, "\ngoroutine ")
	const words = `out of memory|cannot allocate memory|stack overflow|failed to reserve|` +
		`pthread_create failed|failed to create new OS thread`
	return regexp.MustCompile(`(?m)^(fatal error|runtime(/cgo)?): .*(` + words + `)`).MatchString(start)
}

func headline(dump string) string {
	line := regexp.MustCompile(`(?m)^(fatal error|panic|SIG[A-Z]+): .*`).FindString(dump)
	return strings.TrimPrefix(strings.TrimPrefix(line, "fatal error: "), "panic: ")
}

// cleanUp does what the deferred calls of the predecessor would have. What it cannot remove stays.
func cleanUp(state worklog.State) {
	stopChildren(state.Processes)
	for _, path := range state.Temporaries {
		_ = os.RemoveAll(path)
	}
	for _, path := range slices.Backward(slices.Sorted(slices.Values(state.NewFolders))) {
		_ = unix.Rmdir(path)
	}
}

// stopChildren signals only those processes that are still children of this one: the id of any other may have been used again.
func stopChildren(pids []int) {
	hasEnded := func(pid int) bool {
		ended, err := unix.Wait4(pid, nil, unix.WNOHANG, nil)
		return err != nil || ended != 0
	}
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGKILL} {
		pids = slices.DeleteFunc(pids, hasEnded)
		for _, pid := range pids {
			_ = unix.Kill(pid, signal)
		}
		for began := time.Now(); len(pids) > 0 && time.Since(began) < childGrace; pids = slices.DeleteFunc(pids, hasEnded) {
			time.Sleep(busyInterval)
		}
	}
}
