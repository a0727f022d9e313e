// Package yamledit changes a kustomization file by changing its text.
//
// A caller derives the tree that it wants from Document.Root, and Rewrite finds
// a text for it that differs from the old one as little as it can. Positions say
// what is old: a key or list item that has the position of a written one takes
// over its text and comments, wherever it now is. Everything else is written in
// the style of the file.
//
// No text is returned before it has been parsed and found to mean the wanted tree.
package yamledit

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Document is the first document of a file, with the way it is written.
type Document struct {
	// Root is the content as yamlread.Settings reads it, and an empty map if there is none.
	Root *yaml.Node

	file     *source.File
	encoding encoding.Encoding
	text     lines
	// written is the tree with its aliases and merge keys.
	written *yaml.Node
	// old holds the nodes of Root.
	old map[*yaml.Node]bool
}

// Parse reads a file, and registers it in files.
func Parse(files *source.Set, name string, data []byte) (*Document, error) {
	file, root, err := read(files, name, data)
	if err != nil {
		return nil, err
	}
	d := &Document{Root: root, file: file, encoding: encodingOf(data), old: map[*yaml.Node]bool{}}
	text, err := d.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, diag.At(file.Pos(0, 0), err)
	}
	d.text = lines(text)
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(file.Text), &document); err != nil {
		return nil, diag.At(file.Pos(0, 0), err)
	}
	d.written = node.Scalar(source.Pos{}, node.TagNull, "")
	if len(document.Content) > 0 {
		d.written = document.Content[0]
	}
	d.remember(root)
	return d, nil
}

func read(files *source.Set, name string, data []byte) (*source.File, *yaml.Node, error) {
	file, err := yamlread.Decode(files, name, data)
	if err != nil {
		return nil, nil, err
	}
	// The library reads it too.
	rep := new(diag.Reporter).Spending(budget.New(budget.Aside))
	if err := rep.Spend(file.Pos(1, 1), yamlread.LibraryCost(file.Text)); err != nil {
		return nil, nil, err
	}
	root, err := yamlread.Settings(file, rep)
	if root == nil {
		root = node.Map(file.Pos(0, 0))
	}
	return file, root, err
}

// encodingOf returns the encoding that writes the byte order mark of data again.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

func (d *Document) remember(n *yaml.Node) {
	if !d.old[n] {
		d.old[n] = true
		for _, child := range n.Content {
			d.remember(child)
		}
	}
}

// Rewrite returns the bytes of a file that holds the map want.
func (d *Document) Rewrite(want *yaml.Node) ([]byte, error) {
	for _, cautious := range [...]bool{false, true} {
		data, err := d.encoding.NewEncoder().Bytes([]byte(d.write(want, cautious)))
		if err != nil {
			return nil, diag.At(d.file.Pos(0, 0), err)
		}
		if _, got, err := read(new(source.Set), d.file.Name, data); err == nil && d.means(got, want) {
			return data, nil
		}
	}
	return nil, diag.Errorf(d.file.Pos(0, 0), "cannot make this edit without disturbing the rest of the file").
		Hint("make it by hand")
}

// write returns the text for want.
//
// Where a block scalar ends depends on the lines below it. If they spoil the
// first attempt, a cautious one gives up some looks to be safe from them.
func (d *Document) write(want *yaml.Node, cautious bool) string {
	text := d.text
	newline := "\n"
	if end := text.end(0); end < len(text) && text[end] == '\r' {
		newline = text.slice(end, text.next(end))
	}
	unfinished := text.column(len(text)) > 0
	if unfinished {
		text += lines(newline)
	}
	if unfinished && cautious {
		text = stripLastBlockScalar(text, d.written)
	}
	result := newWriter(d, text, newline, cautious).document(want)
	if unfinished && !cautious {
		return strings.TrimSuffix(result, newline)
	}
	return result
}

// stripLastBlockScalar keeps the line break that was added to text out of the
// value of a block scalar that ran to its end.
func stripLastBlockScalar(text lines, written *yaml.Node) lines {
	var last *span
	scan(text, written).walk(func(s *span) { last = s })
	if !last.isBlockScalar() || last.end < len(text) || strings.HasSuffix(last.node.Value, "\n") {
		return text
	}
	end := text.skip(last.body, blockHeader)
	header := strings.NewReplacer("+", "", "-", "").Replace(text.slice(last.body, end))
	return text[:last.body] + lines(header) + "-" + text[end:]
}

// means reports whether got, which was parsed, has the value of want.
func (d *Document) means(got, want *yaml.Node) bool {
	switch {
	case got.Kind != want.Kind:
		return false
	case node.IsNull(got) || node.IsNull(want):
		return node.IsNull(got) && node.IsNull(want)
	case node.IsScalar(got):
		return got.Value == want.Value && isString(got, true) == isString(want, d.old[want])
	case node.IsList(got):
		return slices.EqualFunc(got.Content, want.Content, d.means)
	}
	return maps.EqualFunc(lastValues(got), lastValues(want), d.means)
}

func lastValues(m *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for key, value := range node.Entries(m) {
		values[key.Value] = value
	}
	return values
}

// isString reports whether the scalar n is a string to a reader of YAML 1.1,
// such as kustomize. A node that was not parsed is what its tag says.
func isString(n *yaml.Node, parsed bool) bool {
	return n.Tag == node.TagString && (!parsed || n.Style != 0 || !scalar.NeedsQuotesIn11(n.Value))
}
