// Package child runs another program: git, helm or a plugin.
//
// A child stays in kply's process group, so that it can ask for a passphrase on
// the terminal and gets the terminal's Ctrl-C.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/kply/kply/internal/support/redact"
)

// Command is one run of a program. No shell takes part.
type Command struct {
	// Label is what messages call it. They never show its arguments.
	Label string
	// Path is looked up on PATH if it has no separator, and is otherwise relative to Dir.
	Path string
	Args []string
	Dir  string
	// Env is the whole environment. Of two values for a name, the last counts.
	Env   []string
	Stdin []byte
	// Log, if not nil, gets what a run that succeeds wrote to standard error.
	Log io.Writer
}

// grace is how long a child has to end once it is told to, and how long its own
// children may keep its output open.
const grace = 2 * time.Second

// Output runs c and returns its standard output. The error of a failed run ends
// with its standard error. Cancelling ctx stops the program.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.Stdin), &stdout, &stderr
	cmd.WaitDelay = grace
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) == nil {
			return nil
		}
		return cmd.Process.Kill() // Windows has no other way.
	}
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was stopped: %w", c.Label, ctx.Err())
	case exited:
		return nil, fmt.Errorf("%s failed (%s)%s", c.Label, exit.ProcessState, tail(stderr.String()))
	case errors.Is(err, exec.ErrWaitDelay):
		// A daemon that it started, such as an ssh master, still holds the pipes.
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("cannot run %s: %q is not on PATH", c.Label, c.Path)
	case err != nil:
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot run %s: %w", c.Label, err)
	}
	if c.Log != nil && stderr.Len() > 0 {
		_, _ = c.Log.Write(stderr.Bytes()) // A lost log line fails no build.
	}
	return stdout.Bytes(), nil
}

// tail returns the end of a program's complaint, ready to follow a message.
func tail(stderr string) string {
	const limit = 8 << 10
	stderr = redact.Text(strings.TrimSpace(strings.ReplaceAll(stderr, "\r\n", "\n")))
	switch {
	case stderr == "":
		return ""
	case len(stderr) > limit:
		stderr = "..." + strings.ToValidUTF8(stderr[len(stderr)-limit:], "")
	}
	return ":\n" + stderr
}
