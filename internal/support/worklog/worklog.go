// Package worklog records what a process is working on, and what it would leave
// behind if it ended now. The command's watchdog reads the record after the
// process has been cut short, so each entry is written at once.
//
// The Log travels in the context. Without one, as in the library, nothing is recorded.
package worklog

import (
	"context"
	"fmt"
	"io"
	"runtime/pprof"
	"strconv"
	"sync"

	"github.com/kply/kply/internal/support/source"
)

// The entries of a Log, one to a line. %#q writes most texts far faster than %q, which reads them.
const (
	beginEntry     = "begin %d %#q %#q %d %d\n"
	endEntry       = "end %d\n"
	temporaryEntry = "temporary %#q\n"
	folderEntry    = "folder %#q\n"
	processEntry   = "process %d\n"
)

// Label is the name of the goroutine label that holds the Id of a goroutine's Work.
const Label = "work"

// Log is safe for concurrent use.
type Log struct {
	mu           sync.Mutex
	out          io.Writer
	begun, ended int
}

// New returns a Log that writes each entry in one call.
func New(out io.Writer) *Log { return &Log{out: out} }

type logKey struct{}

// NewContext returns a context whose work is recorded in l.
func NewContext(ctx context.Context, l *Log) context.Context {
	return context.WithValue(ctx, logKey{}, l)
}

// Begin records the start of a piece of work that the watchdog is to limit. The
// activity, such as "rendering this unit", is for a message at the given place.
// Work that begins under the returned context is part of this piece.
// Call end on the same goroutine.
func Begin(ctx context.Context, activity string, at source.Location) (_ context.Context, end func()) {
	l, isRecorded := ctx.Value(logKey{}).(*Log)
	_, isPart := pprof.Label(ctx, Label)
	if !isRecorded || isPart {
		return ctx, func() {}
	}
	id := l.begin(activity, at)
	labelled := pprof.WithLabels(ctx, pprof.Labels(Label, strconv.Itoa(id)))
	pprof.SetGoroutineLabels(labelled)
	return labelled, func() {
		pprof.SetGoroutineLabels(ctx)
		l.end(id)
	}
}

// Temporary records a file or folder that is to be removed with all that it holds. Its name must never be used again.
func Temporary(ctx context.Context, path string) { record(ctx, temporaryEntry, path) }

// NewFolder records a folder that is to be removed if nothing lasting gets into it.
func NewFolder(ctx context.Context, path string) { record(ctx, folderEntry, path) }

// Process records a child that is to be stopped if it is still running.
func Process(ctx context.Context, pid int) { record(ctx, processEntry, pid) }

// Counts returns how many pieces of work have begun, and how many of them have ended.
func (l *Log) Counts() (begun, ended int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.begun, l.ended
}

func (l *Log) begin(activity string, at source.Location) (id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.begun++
	l.write(beginEntry, l.begun, activity, at.File, at.Line, at.Column)
	return l.begun
}

func (l *Log) end(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended++
	l.write(endEntry, id)
}

func record(ctx context.Context, entry string, value any) {
	if l, ok := ctx.Value(logKey{}).(*Log); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.write(entry, value)
	}
}

func (l *Log) write(entry string, values ...any) {
	_, _ = fmt.Fprintf(l.out, entry, values...) // A lost entry fails no work.
}
