package yamlread

import (
	"errors"
	"fmt"
	"io"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/blockyaml"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
)

// A document is the outcome of parsing a span.
type document struct {
	// root is nil if the span is empty.
	root *yaml.Node
	err  error
	// expanded means that root has no anchors or merge keys, and is within MaxDepth.
	expanded bool
	// hasRest means that text, which starts at rest, follows the document.
	hasRest bool
	rest    source.Pos
}

// What the fast reader accepts is checked against MaxDepth only if it has anchors or merge keys.
const _ = uint(MaxDepth - blockyaml.MaxDepth)

// A parser reads documents, and pays for their nodes.
type parser struct {
	fast   blockyaml.Reader
	budget *budget.Budget
	// outlines, if set, reads the CRDs.
	outlines *outline.Reader
	// at takes the blame for all of a text, whose documents are read in any order.
	at source.Pos
}

func newParser(b *budget.Budget, at source.Pos) *parser {
	p := &parser{budget: b, at: at}
	p.fast.Pay = func(nodes int) bool { return b.Spend(at, int64(nodes)*budget.PerNode) }
	return p
}

// parse reads the first document of s, with the fast reader if that will have it.
func (p *parser) parse(s span) document {
	// Only for a large document do the buffers of printing matter.
	if len(s.text) > largeDocument && !p.budget.Spend(p.at, int64(len(s.text))*(budget.PerByte-budget.PerByteRead)) {
		return document{err: p.budget.Err()}
	}
	above := 0
	inFile := s.file != nil && s.indent == 0
	if inFile {
		above = s.file.LineBase() + s.above
	}
	if p.outlines != nil && inFile {
		if root, ok := p.outlines.Read(&p.fast, s.text, above); ok {
			return document{root: root, expanded: true}
		}
	}
	root, needsExpanding, ok := p.fast.ReadAnchored(s.text, above)
	if !ok {
		if !p.budget.Spend(p.at, LibraryCost(s.text)) {
			return document{err: p.budget.Err()}
		}
		return parseWithLibrary(s)
	}
	if root != nil && !inFile {
		s.place(root)
	}
	return document{root: root, expanded: !needsExpanding}
}

func parseWithLibrary(s span) document {
	decoder := yaml.NewDecoder(strings.NewReader(s.text))
	var first yaml.Node
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF):
		return document{}
	case err != nil:
		return document{err: faultOf(decoder, err).explain(s)}
	}
	doc := document{root: first.Content[0]}
	s.place(doc.root)
	doc.rest, doc.hasRest = findRest(decoder, s)
	return doc
}

// checkWithOlderParser refuses what yaml v2 does, with which kustomize reads
// settings. Unlike v3, it takes no tab before a comment that has a line to itself.
func checkWithOlderParser(s span) error {
	if !strings.Contains(s.text, "\t") {
		return nil
	}
	err := yaml2.Unmarshal([]byte(s.text), new(unread))
	if err == nil {
		return nil
	}
	var line int
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // It names no first line.
	line = max(line, 1)
	return diag.Errorf(s.pos(line, strings.IndexByte(lineOf(s.text, line), '\t')+1), "tabs cannot be used for indentation").
		Hint("indent with spaces, comments too")
}

// findRest looks for anything but empty documents in what decoder has not read.
func findRest(decoder *yaml.Decoder, s span) (source.Pos, bool) {
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return source.Pos{}, false
		case err != nil:
			at := faultOf(decoder, err).at
			return s.pos(at.line, at.column), true
		case !node.IsNull(next.Content[0]):
			return s.pos(next.Content[0].Line, next.Content[0].Column), true
		}
	}
}
