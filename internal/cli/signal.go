package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// signalGrace is long enough to end children, which get a second, and to remove temporary files.
const signalGrace = 1500 * time.Millisecond

// untilSignal returns the context of a run, which Ctrl-C or SIGTERM cancels. A
// command that does not return then is ended after signalGrace. A second signal
// does not cut that short, since timeout and others send each one twice.
func untilSignal(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	if !signal.Ignored(os.Interrupt) { // A shell's background jobs do not take Ctrl-C.
		signal.Notify(signals, os.Interrupt)
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		cancel()
		time.Sleep(signalGrace)
		os.Exit(128 + int(number))
	}()
	return ctx
}
