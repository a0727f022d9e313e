//go:build !linux

package watchdog

import (
	"context"
	"os"
)

// Watchdog does nothing on this system.
type Watchdog struct {
	Stderr  *os.File
	Verdict error
}

// Start returns ctx as it is.
func Start(ctx context.Context, _ Options) (context.Context, *Watchdog) {
	return ctx, &Watchdog{Stderr: os.Stderr}
}

// Flush has nothing to do.
func (*Watchdog) Flush() {}
