package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
)

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func initializeIn(dir string) string {
	return framed(fmt.Sprintf(`{"id":1,"method":"initialize","params":{"rootUri":%q}}`, uriOf(dir)))
}

func TestEveryMessageGetsItsReply(t *testing.T) {
	s := newServer(Options{})
	s.handlers["panic"] = request(func(struct{}) (answer, error) { panic("at once") })
	s.handlers["panic later"] = request(func(struct{}) (answer, error) {
		return func(context.Context) (any, error) { panic("later") }, nil
	})
	s.handlers["wait"] = request(func(struct{}) (answer, error) {
		return func(ctx context.Context) (any, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}, nil
	})
	in, out := connect(t, s)
	replies := &stream{in: bufio.NewReader(in)}

	for _, c := range []struct {
		sent, id string
		code     int64
	}{
		{framed(`{"id":1,"method":"shutdown"}`), "1", codeNotInitialized},
		{initializeIn("/no/such/folder"), "1", codeFailed},
		{initializeIn(t.TempDir()), "1", 0},
		{initializeIn(t.TempDir()), "1", jsonrpc2.CodeInvalidRequest},
		{framed(`{"id":2,`), "null", jsonrpc2.CodeParseError},
		{"Content-Length: many\r\n\r\n", "null", jsonrpc2.CodeParseError},
		{"Content-Length: 99999999999\r\n\r\n", "null", jsonrpc2.CodeParseError},
		{framed(`{"id":"three"}`), `"three"`, jsonrpc2.CodeInvalidRequest},
		{framed(`{"id":3,"method":7}`), "3", jsonrpc2.CodeInvalidRequest},
		{framed(`[]`), "null", jsonrpc2.CodeInvalidRequest},
		{framed(`null`), "null", jsonrpc2.CodeInvalidRequest},
		{"left over}" + framed(`{"id":4,"method":"guess"}`), "4", jsonrpc2.CodeMethodNotFound},
		{
			framed(`{"method":"$/guess"}`) + framed(`{"id":5,"method":"textDocument/hover","params":{"position":"here"}}`),
			"5",
			jsonrpc2.CodeInvalidParams,
		},
		{framed(`{"id":6,"method":"textDocument/hover"}`), "6", 0},
		{
			framed(`{"id":6,"method":"textDocument/completion","params":{"textDocument":{"uri":"file:///a"},"position":{"line":-5,"character":900}}}`),
			"6",
			0,
		},
		{framed(`{"id":6,"method":"workspace/executeCommand","params":{"command":"kply.diff"}}`), "6", jsonrpc2.CodeInvalidParams},
		{framed(`{"id":7,"method":"panic"}`), "7", codeFailed},
		{framed(`{"id":8,"method":"panic later"}`), "8", codeFailed},
		{framed(`{"id":9,"method":"wait"}`) + framed(`{"method":"$/cancelRequest","params":{"id":9}}`), "9", codeCancelled},
		{framed(`{"id":10,"method":"shutdown"}`), "10", 0},
		{framed(`{"id":11,"method":"shutdown"}`), "11", jsonrpc2.CodeInvalidRequest},
	} {
		go func() { _, _ = io.WriteString(out, c.sent) }() // A failure shows as a missing reply.
		var reply struct {
			ID    json.RawMessage
			Error jsonrpc2.Error
		}
		must(t, replies.ReadObject(&reply))
		if string(reply.ID) != c.id || reply.Error.Code != c.code {
			t.Errorf("%s gets the id %s and the error %d: %s", c.sent, reply.ID, reply.Error.Code, reply.Error.Message)
		}
	}
}

func TestExitNeedsAShutdown(t *testing.T) {
	start, exit := initializeIn(t.TempDir()), framed(`{"method":"exit"}`)
	for sent, want := range map[string]error{
		start + framed(`{"id":2,"method":"shutdown"}`) + exit: nil,
		start + exit: ErrNoShutdown,
		start:        ErrNoShutdown,
	} {
		if err := Serve(t.Context(), strings.NewReader(sent), io.Discard, Options{}); !errors.Is(err, want) {
			t.Errorf("%s ends with %v", sent, err)
		}
	}
}

func TestNewerEditCancelsOlderWork(t *testing.T) {
	f := &folder{documents: map[string]string{}, wake: make(chan struct{}, 1)}
	work, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.cancelUpdate = cancel
	f.edit("file:///a", new("text"))
	if work.Err() == nil {
		t.Error("the work goes on")
	}
}
