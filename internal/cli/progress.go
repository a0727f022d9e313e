package cli

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/report"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond

	eraseLine = "\r\x1b[K"
)

// progress counts finished builds on one line of a terminal, once they have taken a while.
type progress struct {
	done    atomic.Int64
	stopped chan struct{}
	drawing sync.WaitGroup
}

func (a *app) startProgress(total int) *progress {
	p := &progress{stopped: make(chan struct{})}
	if !isTerminal(a.stderr) {
		return p
	}
	p.drawing.Go(func() {
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-time.After(wait):
				fmt.Fprintf(a.stderr, eraseLine+"building: %d of %d", p.done.Load(), total)
			case <-p.stopped:
				if wait != progressDelay {
					fmt.Fprint(a.stderr, eraseLine)
				}
				return
			}
		}
	})
	return p
}

func (p *progress) advance() { p.done.Add(1) }

// stop erases the line.
func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
}

// showFetches counts fetches on one line of a terminal, while any is under way.
// It draws only when the count changes, so that git can ask for a password in between.
func (a *app) showFetches(p fetch.Progress) {
	terminal, isFile := a.stderr.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return
	}
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil {
		fmt.Fprint(terminal, eraseLine+fetchLine(p, width))
	}
}

// fetchLine fits a width, since a line that wraps cannot be erased. A width of 0 is unknown.
func fetchLine(p fetch.Progress, width int) string {
	if p.Oldest == "" {
		return ""
	}
	line := []rune(report.OneLine(fmt.Sprintf("fetched %d of %d, waiting for %s ", p.Ended, p.Begun, p.Oldest)))
	return string(line[:min(len(line), cmp.Or(width, 80)-1)])
}
