// Package child runs another program: git, helm or a plugin.
//
// A child stays in kply's process group, so that it can ask for a passphrase on
// the terminal and gets the terminal's Ctrl-C.
package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/worklog"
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
	// Budget pays for what it prints. If it is nil, the run has one of its own.
	Budget *budget.Budget
}

const (
	// grace is how long a child has to end once it is told to. It is also the wait
	// for its standard error, which a daemon such as an ssh master may hold for good.
	grace = time.Second
	// lateOutput is how long a child's own children may go on printing after it has ended.
	lateOutput = 10 * time.Second
)

// Output runs c and returns all of its standard output, or else an error. The
// error of a failed run ends with its standard error. Cancelling ctx stops the program.
func (c Command) Output(ctx context.Context) ([]byte, error) { return c.output(ctx, lateOutput) }

func (c Command) output(ctx context.Context, patience time.Duration) ([]byte, error) {
	payer := cmp.Or(c.Budget, budget.New(budget.Limit))
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.WaitDelay = grace
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) == nil {
			return nil
		}
		return cmd.Process.Kill() // Windows has no other way.
	}
	pipes, err := connect(cmd, c.Stdin, func(pipe io.Reader) ([]byte, error) {
		text, err := payer.ReadAll(pipe)
		if errors.Is(err, budget.ErrExceeded) {
			stop()
		}
		return text, err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", c.Label, err)
	}
	defer closeAll(pipes.ours)
	err = cmd.Start()
	closeAll(pipes.theirs)
	if err == nil {
		worklog.Process(ctx, cmd.Process.Pid)
		err = cmd.Wait()
	}
	var stdout []byte
	var whole bool
	if err == nil {
		stdout, whole = pipes.stdout.finish(ctx, patience)
	}
	stderr, _ := pipes.stderr.finish(ctx, grace)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was stopped: %w", c.Label, ctx.Err())
	case running.Err() != nil:
		return nil, fmt.Errorf("%s prints too much: %w", c.Label, payer.Err())
	case err != nil:
		return nil, c.failure(err, stderr)
	case !whole:
		return nil, fmt.Errorf("%s has ended, but %s later a process that it started still holds its standard output: "+
			"wait for that process, or redirect its output", c.Label, patience)
	}
	if c.Log != nil && len(stderr) > 0 {
		_, _ = c.Log.Write(stderr) // A lost log line fails no build.
	}
	return stdout, nil
}

// failure explains why a program did not start, or did not succeed.
func (c Command) failure(err error, stderr []byte) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("%s failed (%s)%s", c.Label, exit.ProcessState, tail(string(stderr)))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("cannot run %s: %q is not on PATH", c.Label, c.Path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot run %s: %w", c.Label, err)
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
