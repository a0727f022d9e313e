// Package lsp speaks the Language Server Protocol. It turns messages into questions
// for package inspect, and places between the editor's terms and kply's.
//
// Notifications are handled in order, as they are read. Each request runs on its own, and
// waits until its folder has been checked with the text that the request was made for.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kply/kply/internal/support/parallel"
)

// Options holds what only a flag may allow.
type Options struct {
	// AllowPaths holds the files and folders outside a repository that it may name.
	AllowPaths []string
}

// ErrNoShutdown is the error for a client that leaves without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor has left without a shutdown")

// server is the state of one connection. Only the goroutine that reads messages writes to it, apart from running.
type server struct {
	options  Options
	handlers map[string]handler
	// end makes Serve return.
	end context.CancelFunc
	// work counts the goroutines that Serve waits for.
	work sync.WaitGroup

	// client and folders are set by initialize.
	client      *client
	folders     []*folder
	isFollowing bool
	isShutDown  bool
	shown       shownFiles

	mu sync.Mutex
	// running holds what cancels each request.
	running map[jsonrpc2.ID]context.CancelFunc
}

// A handler reads the parameters of a message, and does at once what depends on the order of messages.
// For a request it returns the rest of the work.
type handler func(ctx context.Context, conn *jsonrpc2.Conn, params json.RawMessage) (answer, error)

// answer makes the result of a request, which is free-form JSON.
type answer func(context.Context) (any, error)

// Serve answers one client until that leaves, or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	return newServer(options).serve(ctx, in, out)
}

func newServer(options Options) *server {
	s := &server{options: options, running: map[jsonrpc2.ID]context.CancelFunc{}}
	s.handlers = map[string]handler{
		"initialize":                      s.initialize,
		"shutdown":                        s.shutdown,
		"$/cancelRequest":                 notification(s.cancel),
		"textDocument/didOpen":            notification(s.didOpen),
		"textDocument/didChange":          notification(s.didChange),
		"textDocument/didClose":           notification(s.didClose),
		"textDocument/didSave":            notification(s.diskChanged),
		"workspace/didChangeWatchedFiles": notification(s.diskChanged),
		"textDocument/hover":              request(atPosition(s, hoverAt)),
		"textDocument/definition":         request(atPosition(s, definitionsAt)),
		"textDocument/references":         request(atPosition(s, referencesAt)),
		"textDocument/completion":         request(atPosition(s, completionsAt)),
		"textDocument/codeAction":         request(s.codeActions),
		"workspace/executeCommand":        request(s.executeCommand),
	}
	return s
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, s.end = context.WithCancel(ctx)
	// handling keeps a message that is being handled from starting work after the wait below.
	var handling sync.Mutex
	handler := handlerFunc(func(conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
		handling.Lock()
		defer handling.Unlock()
		if ctx.Err() == nil {
			s.handle(ctx, conn, message)
		}
	})
	conn := jsonrpc2.NewConn(ctx, &stream{in: bufio.NewReader(in), out: out}, handler)
	<-conn.DisconnectNotify()
	s.end()

	handling.Lock()
	defer handling.Unlock()
	s.work.Wait()
	for _, f := range s.folders {
		f.session.Close()
	}
	s.shown.removeAll()
	if !s.isShutDown {
		return ErrNoShutdown
	}
	return nil
}

type handlerFunc func(*jsonrpc2.Conn, *jsonrpc2.Request)

func (f handlerFunc) Handle(_ context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	f(conn, message)
}

// handle fails a message whose handler panics, and nothing more.
func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	if message.Method == "exit" {
		s.end()
		return
	}
	if s.client != nil && !s.isFollowing {
		s.followFolders(ctx)
	}
	var rest answer
	err := parallel.Guard("handling "+message.Method, func() (err error) {
		rest, err = s.start(ctx, conn, message)
		return err
	})
	switch {
	case message.Notif:
		if err != nil && s.client != nil && s.handlers[message.Method] != nil {
			s.client.log(ctx, message.Method+": "+err.Error())
		}
	case err != nil || rest == nil:
		reply(ctx, conn, message.ID, nil, err)
	default:
		s.finish(ctx, conn, message, rest)
	}
}

func (s *server) start(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) (answer, error) {
	handle := s.handlers[message.Method]
	switch {
	case s.client == nil && message.Method != "initialize":
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "expected initialize first"}
	case s.isShutDown:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has been shut down"}
	case handle == nil:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "there is no method " + message.Method}
	case message.Params == nil:
		return handle(ctx, conn, json.RawMessage("null"))
	}
	return handle(ctx, conn, *message.Params)
}

// finish does the rest of a request on its own, where it can be cancelled.
func (s *server) finish(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request, rest answer) {
	own, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	s.running[message.ID] = cancel
	s.mu.Unlock()

	s.work.Go(func() {
		defer cancel()
		var result any
		err := parallel.Guard("answering "+message.Method, func() (err error) {
			result, err = rest(own)
			return err
		})
		s.mu.Lock()
		delete(s.running, message.ID)
		s.mu.Unlock()
		reply(ctx, conn, message.ID, result, err)
	})
}

// reply does not mind a client that has gone.
func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, result any, err error) {
	if err == nil {
		_ = conn.Reply(ctx, id, result)
		return
	}
	failure, isOwn := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case isOwn:
	case errors.Is(err, context.Canceled):
		failure = &jsonrpc2.Error{Code: codeCancelled, Message: "cancelled"}
	default:
		failure = &jsonrpc2.Error{Code: codeFailed, Message: err.Error()}
	}
	_ = conn.ReplyWithError(ctx, id, failure)
}

func decode[P any](params json.RawMessage) (decoded P, _ error) {
	if err := json.Unmarshal(params, &decoded); err != nil {
		return decoded, invalidParams(err.Error())
	}
	return decoded, nil
}

func invalidParams(why string) error {
	return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: why}
}

func request[P any](start func(P) (answer, error)) handler {
	return func(_ context.Context, _ *jsonrpc2.Conn, params json.RawMessage) (answer, error) {
		decoded, err := decode[P](params)
		if err != nil {
			return nil, err
		}
		return start(decoded)
	}
}

func notification[P any](handle func(P) error) handler {
	return request(func(params P) (answer, error) { return nil, handle(params) })
}

func (s *server) cancel(params cancelParams) error {
	id, err := decode[jsonrpc2.ID](params.ID)
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.running[id]; err == nil && cancel != nil {
		cancel()
	}
	return err
}
