package lsp

import "encoding/json"

// These are the messages of the protocol, as far as the server uses them.

// The error codes that it adds to those of JSON-RPC.
const (
	codeNotInitialized  = -32002
	codeCancelled       = -32800
	codeContentModified = -32801
	codeFailed          = -32803
)

// The values of its enumerations.
const (
	syncFull = 1

	severityError       = 1
	severityWarning     = 2
	severityInformation = 3

	completionProperty = 10
	completionValue    = 12
)

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

// named is a document or a folder.
type named struct {
	URI string `json:"uri"`
}

type initializeParams struct {
	RootURI          string  `json:"rootUri"`
	WorkspaceFolders []named `json:"workspaceFolders"`
	Capabilities     struct {
		General struct {
			PositionEncodings []encoding `json:"positionEncodings"`
		} `json:"general"`
		Window struct {
			ShowDocument struct {
				Support bool `json:"support"`
			} `json:"showDocument"`
		} `json:"window"`
	} `json:"capabilities"`
}

type initializeResult struct {
	Capabilities serverCapabilities `json:"capabilities"`
	ServerInfo   serverInfo         `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type serverCapabilities struct {
	PositionEncoding       encoding        `json:"positionEncoding"`
	TextDocumentSync       syncOptions     `json:"textDocumentSync"`
	HoverProvider          bool            `json:"hoverProvider"`
	DefinitionProvider     bool            `json:"definitionProvider"`
	ReferencesProvider     bool            `json:"referencesProvider"`
	CodeActionProvider     bool            `json:"codeActionProvider"`
	CompletionProvider     struct{}        `json:"completionProvider"`
	ExecuteCommandProvider commandsOptions `json:"executeCommandProvider"`
}

type syncOptions struct {
	OpenClose bool `json:"openClose"`
	Change    int  `json:"change"`
	Save      bool `json:"save"`
}

type commandsOptions struct {
	Commands []string `json:"commands"`
}

type didOpenParams struct {
	TextDocument struct {
		named
		Text string `json:"text"`
	} `json:"textDocument"`
}

type didChangeParams struct {
	TextDocument   named `json:"textDocument"`
	ContentChanges []struct {
		// Range is nil if Text is all of the document.
		Range *textRange `json:"range"`
		Text  string     `json:"text"`
	} `json:"contentChanges"`
}

type documentParams struct {
	TextDocument named `json:"textDocument"`
}

type positionParams struct {
	TextDocument named    `json:"textDocument"`
	Position     position `json:"position"`
}

type publishDiagnosticsParams struct {
	URI         string       `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange     `json:"range"`
	Severity int           `json:"severity"`
	Code     string        `json:"code,omitempty"`
	Source   string        `json:"source"`
	Message  string        `json:"message"`
	Related  []relatedInfo `json:"relatedInformation,omitempty"`
}

type relatedInfo struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup `json:"contents"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"`
	TextEdit      textEdit `json:"textEdit"`
}

type codeActionParams struct {
	TextDocument named     `json:"textDocument"`
	Range        textRange `json:"range"`
	Context      struct {
		// Only is empty if all kinds are wanted.
		Only []string `json:"only"`
	} `json:"context"`
}

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics,omitempty"`
	IsPreferred bool           `json:"isPreferred,omitempty"`
	Edit        *workspaceEdit `json:"edit,omitempty"`
	Command     *command       `json:"command,omitempty"`
}

type workspaceEdit struct {
	Changes map[string][]textEdit `json:"changes"`
}

// command is also what the client sends to have it run.
type command struct {
	Title   string `json:"title,omitempty"`
	Command string `json:"command"`
	// Arguments holds the URI of a document.
	Arguments []string `json:"arguments"`
}

type showDocumentParams struct {
	URI       string `json:"uri"`
	TakeFocus bool   `json:"takeFocus"`
}

type messageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

type cancelParams struct {
	ID json.RawMessage `json:"id"`
}
