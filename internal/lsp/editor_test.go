package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/kply/kply/internal/testing/peer"
)

// editor is a client, with a server of its own.
type editor struct {
	testing.TB
	dir  string
	conn *jsonrpc2.Conn
	// texts holds those of the open files, by name.
	texts map[string]string

	mu        sync.Mutex
	published map[string][]diagnostic
	shown     []string
}

// writeFleet returns a new folder with the files of the example.
func writeFleet(t testing.TB) string {
	archive, err := txtar.ParseFile("testdata/fleet.txtar")
	must(t, err)
	dir := t.TempDir()
	must(t, txtar.Write(archive, dir))
	return dir
}

func commitAll(t testing.TB, dir string, setUp ...string) {
	git := peer.Require(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	steps := slices.Concat([]string{"init --quiet --template= --initial-branch=main"}, setUp,
		[]string{"add .", "-c user.name=test -c user.email=test@example.invalid commit --quiet --message=all"})
	for _, args := range steps {
		cmd := exec.Command(git, strings.Fields(args)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", args, out)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect starts a server, and returns the ends of its pipes.
func connect(t testing.TB, s *server) (io.Reader, io.WriteCloser) {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = s.serve(context.Background(), fromClient, toClient) // Most tests leave without a shutdown.
	}()
	t.Cleanup(func() {
		toServer.Close()
		go func() { _, _ = io.Copy(io.Discard, fromServer) }() // It may still have something to say.
		<-done
		toClient.Close()
	})
	return fromServer, toServer
}

func openEditor(t testing.TB, dir string, encodings ...encoding) *editor {
	e := &editor{TB: t, dir: dir, texts: map[string]string{}, published: map[string][]diagnostic{}}
	in, out := connect(t, newServer(Options{}))
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{in, out}
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), e)

	params := initializeParams{RootURI: uriOf(dir)}
	params.Capabilities.General.PositionEncodings = encodings
	params.Capabilities.Window.ShowDocument.Support = true
	e.call("initialize", params, new(initializeResult))
	e.notify("initialized", struct{}{})
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, message *jsonrpc2.Request) {
	var params publishDiagnosticsParams
	if err := json.Unmarshal(*message.Params, &params); err != nil {
		e.Error(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch message.Method {
	case "textDocument/publishDiagnostics":
		e.published[e.nameOf(params.URI)] = params.Diagnostics
	case "window/showDocument":
		e.shown = append(e.shown, pathOf(params.URI))
	default:
		e.Errorf("%s: %s", message.Method, *message.Params)
	}
}

func (e *editor) call(method string, params, result any) {
	e.Helper()
	must(e, e.conn.Call(e.Context(), method, params, result))
}

func (e *editor) notify(method string, params any) {
	must(e, e.conn.Notify(e.Context(), method, params))
}

func (e *editor) document(name string) named { return named{uriOf(filepath.Join(e.dir, name))} }

func (e *editor) nameOf(uri string) string {
	name, err := filepath.Rel(e.dir, pathOf(uri))
	if err != nil {
		return uri
	}
	return filepath.ToSlash(name)
}

func (e *editor) text(name string) string {
	if text, isOpen := e.texts[name]; isOpen {
		return text
	}
	saved, _ := os.ReadFile(filepath.Join(e.dir, name)) // A new file is empty.
	return string(saved)
}

// write opens a file if it is not open, and gives it a text that is not saved.
func (e *editor) write(name, text string) {
	uri := e.document(name).URI
	if _, isOpen := e.texts[name]; isOpen {
		e.notify("textDocument/didChange", map[string]any{"textDocument": named{uri}, "contentChanges": []any{map[string]string{"text": text}}})
	} else {
		e.notify("textDocument/didOpen", map[string]any{"textDocument": map[string]string{"uri": uri, "text": text}})
	}
	e.texts[name] = text
}

func (e *editor) replace(name, old, now string) {
	e.Helper()
	if !strings.Contains(e.text(name), old) {
		e.Fatalf("%s has no %q", name, old)
	}
	e.write(name, strings.Replace(e.text(name), old, now, 1))
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	e.notify("textDocument/didClose", documentParams{e.document(name)})
}

// at returns the place of the ^ in a piece of a file's text, in UTF-16.
func (e *editor) at(name, marked string) positionParams {
	e.Helper()
	lead, rest, _ := strings.Cut(marked, "^")
	before, _, isThere := strings.Cut(e.text(name), lead+rest)
	if !isThere {
		e.Fatalf("%s has no %q", name, marked)
	}
	lines := strings.Split(before+lead, "\n")
	return positionParams{e.document(name), position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}}
}

// covered returns the text of a range in UTF-16 that lies on one line.
func (e *editor) covered(name string, r textRange) string {
	line := utf16.Encode([]rune(strings.Split(e.text(name), "\n")[r.Start.Line]))
	return string(utf16.Decode(line[r.Start.Character:r.End.Character]))
}

// settled returns all that is published, once the server has caught up: a request waits for that.
func (e *editor) settled() map[string][]diagnostic {
	e.call("textDocument/completion", positionParams{TextDocument: e.document("none")}, new([]completionItem))
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.published, func(_ string, all []diagnostic) bool { return len(all) == 0 })
	return maps.Clone(e.published)
}

// findings returns "FILE:LINE CODE: TEXT" for each error and warning.
func (e *editor) findings() (all []string) {
	for name, diagnostics := range e.settled() {
		for _, d := range diagnostics {
			if d.Severity != severityInformation {
				all = append(all, fmt.Sprintf("%s:%d %s: %s", name, d.Range.Start.Line+1, d.Code, e.covered(name, d.Range)))
			}
		}
	}
	slices.Sort(all)
	return all
}

// hover returns the Markdown, with the folder taken out of its links.
func (e *editor) hover(name, marked string) string {
	e.Helper()
	var found hover
	e.call("textDocument/hover", e.at(name, marked), &found)
	return strings.ReplaceAll(found.Contents.Value, uriOf(e.dir)+"/", "")
}

// places returns "FILE:LINE TEXT" for each result of a request.
func (e *editor) places(method, name, marked string) (all []string) {
	e.Helper()
	var found []location
	e.call("textDocument/"+method, e.at(name, marked), &found)
	for _, l := range found {
		file := e.nameOf(l.URI)
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s:%d %s", file, l.Range.Start.Line+1, e.covered(file, l.Range))))
	}
	return all
}

func (e *editor) completions(name, marked string) (all []completionItem) {
	e.Helper()
	e.call("textDocument/completion", e.at(name, marked), &all)
	return all
}
