package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

// streams are the pipes to a program. They are not left to exec.Cmd, which gives
// up on all three at once: the program's own children may use them after it has
// ended, and only some of that is worth waiting for.
type streams struct {
	stdout, stderr *capture
	// ours and theirs are the two ends of each pipe.
	ours, theirs []*os.File
}

// readFunc is like io.ReadAll.
type readFunc func(io.Reader) ([]byte, error)

// connect gives cmd its input, and starts collecting what it prints.
func connect(cmd *exec.Cmd, input []byte, read readFunc) (*streams, error) {
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	logRead, logWrite, logErr := os.Pipe()
	s := &streams{ours: []*os.File{inWrite, outRead, logRead}, theirs: []*os.File{inRead, outWrite, logWrite}}
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		closeAll(s.ours)
		closeAll(s.theirs)
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, logWrite
	go func() {
		_, _ = inWrite.Write(input) // A program need not read its input.
		_ = inWrite.Close()
	}()
	s.stdout, s.stderr = startCapture(outRead, read), startCapture(logRead, read)
	return s, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // Closing a pipe loses nothing, and some are closed already.
	}
}

// capture collects what comes through a pipe.
type capture struct {
	pipe *os.File
	// text and err may be read once done is closed.
	text []byte
	err  error
	done chan struct{}
}

func startCapture(pipe *os.File, read readFunc) *capture {
	c := &capture{pipe: pipe, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.text, c.err = read(pipe)
	}()
	return c
}

// finish waits at most limit for every writer to close the pipe. It returns what
// came, and whether that is all.
func (c *capture) finish(ctx context.Context, limit time.Duration) (text []byte, whole bool) {
	select {
	case <-c.done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	_ = c.pipe.Close() // This ends a read that still waits.
	<-c.done
	return c.text, c.err == nil
}
