package suite

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
)

// An editorRequest is about a place in a file.
type editorRequest struct {
	method string
	file   string
	// line and character count from zero.
	line, character int
}

func editorShapes() []shape {
	asking := func(name string, q editorRequest, f files) shape {
		return shape{name: "lsp/" + name, size: 50, command: "lsp", request: &q, files: f}
	}
	gatewayName := editorRequest{method: "textDocument/references", file: "gateway/gateway.yaml", line: 2, character: 18}
	baseImage := editorRequest{method: "textDocument/hover", file: "base/a.yaml", line: 8, character: 45}
	separate := overlays("namespace: t#\nimages: [{name: example.com/i, newTag: v#}]\n")
	delete(separate, kustomization)
	return []shape{
		asking("references to a gateway", gatewayName, storefronts()),
		asking("hover in a shared base", baseImage, separate),
	}
}

// pipes is the editor's end of the connection.
type pipes struct {
	io.Reader
	io.WriteCloser
}

// ask starts a language server, sends it the request, and waits for it to end.
func (q *editorRequest) ask(b *testing.B, cmd *exec.Cmd) error {
	b.Helper()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	in, err := cmd.StdinPipe()
	must(err)
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())

	ctx := b.Context()
	stream := jsonrpc2.NewBufferedStream(pipes{out, in}, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(ctx, stream, deafEditor{})
	must(conn.Call(ctx, "initialize", map[string]string{"rootUri": "file://" + filepath.ToSlash(cmd.Dir)}, nil))
	must(conn.Notify(ctx, "initialized", struct{}{}))

	var answer json.RawMessage
	must(conn.Call(ctx, q.method, map[string]any{
		"textDocument": map[string]string{"uri": "file://" + filepath.ToSlash(filepath.Join(cmd.Dir, q.file))},
		"position":     map[string]int{"line": q.line, "character": q.character},
	}, &answer))
	if !strings.Contains(string(answer), "file://") {
		b.Fatalf("the answer names no place: %s", answer)
	}

	must(conn.Call(ctx, "shutdown", nil, nil))
	must(conn.Notify(ctx, "exit", nil))
	<-conn.DisconnectNotify()
	return cmd.Wait()
}

// deafEditor passes over what the server says unasked.
type deafEditor struct{}

func (deafEditor) Handle(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) {}
