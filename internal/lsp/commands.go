package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/report"
)

// Each command takes the URI of a document, shows a text, and returns that too.
const (
	commandRender = "kply.render"
	commandDiff   = "kply.diff"
)

const (
	kindQuickFix = "quickfix"
	// kindShow has no kind above it, since editors hide those under source from their usual menu.
	kindShow = "kply"
)

func (s *server) codeActions(params codeActionParams) (answer, error) {
	uri := params.TextDocument.URI
	return s.folderOf(uri).ask(uri, func(_ context.Context, q question) (any, error) {
		actions := append([]codeAction{}, q.quickFixes(params.Range)...)
		show := func(title, name string) codeAction {
			return codeAction{Title: title, Kind: kindShow, Command: &command{Title: title, Command: name, Arguments: []string{uri}}}
		}
		if q.IsUsed(q.file) {
			actions = append(actions, show("kply: show what this file renders", commandRender),
				show("kply: show what has changed in that", commandDiff))
		}
		only := params.Context.Only
		return slices.DeleteFunc(actions, func(a codeAction) bool { return len(only) > 0 && !slices.Contains(only, a.Kind) }), nil
	})
}

func (s *server) executeCommand(params command) (answer, error) {
	write, suffix := rendered, ".rendered.yaml"
	switch params.Command {
	case commandRender:
	case commandDiff:
		write, suffix = compared, ".diff"
	default:
		return nil, invalidParams("there is no command " + params.Command)
	}
	if len(params.Arguments) != 1 || pathOf(params.Arguments[0]) == "" {
		return nil, invalidParams(params.Command + " takes the URI of a file")
	}
	uri := params.Arguments[0]
	editor := s.client
	return s.folderOf(uri).ask(uri, func(ctx context.Context, q question) (any, error) {
		if !q.IsUsed(q.file) {
			return nil, fmt.Errorf("no folder and no unit is made from %s", q.file)
		}
		text, err := write(ctx, q)
		if err != nil {
			return nil, err
		}
		path, err := s.shown.write(strings.TrimSuffix(filepath.Base(q.file), filepath.Ext(q.file))+suffix, text)
		if err != nil {
			return nil, err
		}
		return text, editor.show(ctx, path)
	})
}

func rendered(_ context.Context, q question) (string, error) {
	outputs, err := q.Outputs(q.file)
	return report.Outputs(outputs), err
}

func compared(ctx context.Context, q question) (string, error) {
	result, against, err := q.Diff(ctx, q.file)
	if err != nil {
		return "", err
	}
	if len(result.Builds)+len(result.NotCompared) == 0 {
		return "What this file renders is as it was at " + report.OneLine(against) + ".\n", nil
	}
	var text strings.Builder
	err = report.Diff{Result: *result, DefaultRevision: against}.Write(&text, report.Text)
	return text.String(), err
}

// show does not wait for the editor, whose next step is to tell of the file that it has opened.
func (c *client) show(ctx context.Context, path string) error {
	if !c.showsDocuments {
		c.notify(ctx, "window/showMessage", messageParams{Type: severityInformation, Message: "kply has written " + path})
		return nil
	}
	_, err := c.conn.DispatchCall(ctx, "window/showDocument", showDocumentParams{URI: uriOf(path), TakeFocus: true})
	return err
}

// shownFiles is a temporary folder, which is made when it is first needed.
type shownFiles struct {
	mu    sync.Mutex
	dir   string
	count int
}

// write gives each file a name of its own, since an editor may keep showing the last.
func (s *shownFiles) write(name, text string) (path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" {
		s.dir, err = os.MkdirTemp("", "kply-lsp-")
		if err != nil {
			return "", err
		}
	}
	s.count++
	path = filepath.Join(s.dir, fmt.Sprintf("%d-%s", s.count, name))
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func (s *shownFiles) removeAll() {
	if s.dir != "" {
		_ = os.RemoveAll(s.dir) // There is nobody left to tell.
	}
}
