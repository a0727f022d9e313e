package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/redact"
)

// ErrNoObject is the error for a name that stands for no object, or for several.
var ErrNoObject = errors.New("git does not have it")

// Object is a commit, a tree or a blob.
type Object struct {
	ID      string
	Content []byte
}

// Objects is a git that goes on running, and answers one request for an object after another.
// It is not safe for concurrent use.
type Objects struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	log      bytes.Buffer
}

// Objects starts git. The caller must Close it.
func (c Command) Objects() (*Objects, error) {
	o := &Objects{process: exec.Command("git", c.arguments("cat-file", "--batch")...)}
	o.process.Dir = c.Dir
	o.process.Env = c.environment()
	o.process.Stderr = &o.log

	requests, requestsErr := o.process.StdinPipe()
	answers, answersErr := o.process.StdoutPipe()
	if err := errors.Join(requestsErr, answersErr, o.process.Start()); err != nil {
		return nil, fmt.Errorf("cannot run git: %w", err)
	}
	o.requests = requests
	o.answers = bufio.NewReader(answers)
	return o, nil
}

// Read returns the object that a name such as v1^{commit} stands for. The name goes to git's
// standard input, where it cannot be taken for a flag. After any error but ErrNoObject, o is of no more use.
func (o *Objects) Read(ctx context.Context, name string) (Object, error) {
	if strings.ContainsAny(name, "\n\x00") {
		return Object{}, ErrNoObject
	}
	stop := context.AfterFunc(ctx, o.kill)
	defer stop()

	_, _ = io.WriteString(o.requests, name+"\n") // If git has ended, the answer tells.
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return Object{}, o.failure(ctx)
	}
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return Object{}, ErrNoObject
	}

	var found Object
	var kind string
	var size int64
	if _, err := fmt.Sscanf(header, "%s %s %d", &found.ID, &kind, &size); err != nil {
		return Object{}, fmt.Errorf("cannot read the answer of git cat-file: %w", err)
	}
	if size > budget.Aside {
		return Object{}, fmt.Errorf("%w of %d MiB", budget.ErrExceeded, budget.Aside>>20)
	}
	content := make([]byte, size+int64(len("\n")))
	if _, err := io.ReadFull(o.answers, content); err != nil {
		return Object{}, o.failure(ctx)
	}
	found.Content = content[:size]
	return found, nil
}

// failure says why git has stopped answering.
func (o *Objects) failure(ctx context.Context) error {
	o.Close()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("git cat-file failed: %s", redact.Text(strings.TrimSpace(o.log.String())))
}

// Close ends git.
func (o *Objects) Close() {
	o.kill()
	_ = o.process.Wait() // It has been killed.
}

func (o *Objects) kill() {
	_ = o.process.Process.Kill() // It may have ended already.
}
