package lsp

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/version"
)

// client is the editor.
type client struct {
	conn           *jsonrpc2.Conn
	encoding       encoding
	showsDocuments bool
}

// notify does not mind a client that has gone.
func (c *client) notify(ctx context.Context, method string, params any) {
	_ = c.conn.Notify(ctx, method, params)
}

func (c *client) log(ctx context.Context, message string) {
	c.notify(ctx, "window/logMessage", messageParams{Type: severityError, Message: message})
}

func (s *server) initialize(_ context.Context, conn *jsonrpc2.Conn, raw json.RawMessage) (answer, error) {
	if s.client != nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has been initialized"}
	}
	params, err := decode[initializeParams](raw)
	if err != nil {
		return nil, err
	}
	editor := &client{
		conn:           conn,
		encoding:       chooseEncoding(params.Capabilities.General.PositionEncodings),
		showsDocuments: params.Capabilities.Window.ShowDocument.Support,
	}
	var folders []*folder
	for _, dir := range params.dirs() {
		f, err := newFolder(editor, snapshot.Options{Home: dir, AllowPaths: s.options.AllowPaths})
		if err != nil {
			return nil, err
		}
		folders = append(folders, f)
	}
	s.client = editor
	s.folders = folders

	result := initializeResult{ServerInfo: serverInfo{Name: "kply", Version: version.Get().Kply}, Capabilities: serverCapabilities{
		PositionEncoding: editor.encoding, TextDocumentSync: syncOptions{OpenClose: true, Change: syncFull, Save: true},
		HoverProvider: true, DefinitionProvider: true, ReferencesProvider: true, CodeActionProvider: true,
		ExecuteCommandProvider: commandsOptions{Commands: []string{commandRender, commandDiff}},
	}}
	return func(context.Context) (any, error) { return result, nil }, nil
}

// followFolders is for the first message after initialize, since nothing may be published until the client has the reply to that.
func (s *server) followFolders(ctx context.Context) {
	s.isFollowing = true
	for _, f := range s.folders {
		s.work.Go(func() { f.follow(ctx) })
	}
}

// dirs returns the folders that the editor has opened, but none that lies in another. With none, it is the working folder.
func (p initializeParams) dirs() []string {
	var all []string
	for _, each := range append(p.WorkspaceFolders, named{p.RootURI}) {
		if dir := pathOf(each.URI); dir != "" && !slices.Contains(all, dir) {
			all = append(all, dir)
		}
	}
	if all == nil {
		return []string{"."}
	}
	return slices.DeleteFunc(slices.Clone(all), func(dir string) bool {
		return slices.ContainsFunc(all, func(other string) bool { return other != dir && snapshot.Holds(other, dir) })
	})
}

func (s *server) shutdown(context.Context, *jsonrpc2.Conn, json.RawMessage) (answer, error) {
	s.isShutDown = true
	return nil, nil
}

func (s *server) didOpen(params didOpenParams) error {
	s.edit(params.TextDocument.URI, &params.TextDocument.Text)
	return nil
}

func (s *server) didChange(params didChangeParams) error {
	if len(params.ContentChanges) == 0 {
		return nil
	}
	last := params.ContentChanges[len(params.ContentChanges)-1]
	if last.Range != nil {
		return invalidParams("expected the whole text")
	}
	s.edit(params.TextDocument.URI, &last.Text)
	return nil
}

func (s *server) didClose(params documentParams) error {
	s.edit(params.TextDocument.URI, nil)
	return nil
}

// edit tells every folder, since a build may read from beside its own.
func (s *server) edit(uri string, text *string) {
	if pathOf(uri) == "" {
		return
	}
	for _, f := range s.folders {
		f.edit(uri, text)
	}
}

func (s *server) diskChanged(struct{}) error {
	for _, f := range s.folders {
		f.pollSoon()
	}
	return nil
}

// folderOf returns the folder that has a document, or else the first.
func (s *server) folderOf(uri string) *folder {
	i := slices.IndexFunc(s.folders, func(f *folder) bool { return snapshot.Holds(f.opened, pathOf(uri)) })
	return s.folders[max(i, 0)]
}
