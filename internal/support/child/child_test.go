package child

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kply/kply/internal/testing/peer"
)

func script(t *testing.T, text string) Command {
	t.Helper()
	return Command{Label: "the script", Path: peer.Require(t, "sh"), Args: []string{"-c", text}, Dir: t.TempDir()}
}

func TestOutputAndLog(t *testing.T) {
	var log strings.Builder
	c := script(t, "cat; echo careful >&2")
	c.Stdin, c.Log = []byte("in"), &log
	if out, err := c.Output(t.Context()); string(out) != "in" || err != nil || log.String() != "careful\n" {
		t.Errorf("got %q, log %q, error %v", out, log.String(), err)
	}
}

func TestFailureShowsStandardError(t *testing.T) {
	_, err := script(t, "echo half; echo no way to https://me:pw@git.example/a >&2; exit 3").Output(t.Context())
	const want = "the script failed (exit status 3):\nno way to https://***@git.example/a"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestMissingProgram(t *testing.T) {
	_, err := Command{Label: "it", Path: "kply-has-no-such-program"}.Output(t.Context())
	if err == nil || !strings.Contains(err.Error(), "is not on PATH") {
		t.Errorf("got %v", err)
	}
}

func TestCancelStopsTheProgram(t *testing.T) {
	for name, trap := range map[string]string{"willing": "", "stubborn": "trap '' TERM;"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := script(t, trap+": >started; exec sleep 600")
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				defer cancel()
				for ctx.Err() == nil {
					if _, err := os.Stat(filepath.Join(c.Dir, "started")); err == nil {
						return
					}
					time.Sleep(time.Millisecond)
				}
			}()
			if _, err := c.Output(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestLateOutputIsRead(t *testing.T) {
	t.Parallel()
	c := script(t, "exec 3<&0; echo early; (sleep 2; echo still here >&2; wc -c <&3) &")
	c.Stdin = make([]byte, 1<<20)
	if out, err := c.Output(t.Context()); strings.Join(strings.Fields(string(out)), " ") != "early 1048576" || err != nil {
		t.Errorf("got %q, error %v", out, err)
	}
}

func TestDaemonMayHoldStandardError(t *testing.T) {
	t.Parallel()
	// The loop ends with the first write that nobody reads.
	c := script(t, "echo all; while echo waiting; do sleep 1; done >&2 &")
	if out, err := c.Output(t.Context()); string(out) != "all\n" || err != nil {
		t.Errorf("got %q, error %v", out, err)
	}
}

func TestOutputThatNeverEndsIsAnError(t *testing.T) {
	t.Parallel()
	out, err := script(t, "while echo more; do sleep 1; done &").output(t.Context(), time.Millisecond)
	if out != nil || err == nil || !strings.Contains(err.Error(), "still holds its standard output") {
		t.Errorf("got %q, error %v", out, err)
	}
}
