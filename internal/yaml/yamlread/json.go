package yamlread

// YAML's parser will not do for JSON. It refuses an escaped slash, surrogate
// pairs, some tabs and line breaks between tokens, and a stream of values.

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// JSON returns the one value of a file that begins with a bracket, as the tree
// that it would have in YAML, except that maps and lists have no style.
func JSON(f *source.File, rep *diag.Reporter) (*yaml.Node, error) { return oneJSON(wholeFile(f), rep) }

// InlineJSON is JSON for the text of a string scalar, with positions as for InlineDocuments.
func InlineJSON(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) (*yaml.Node, error) {
	return oneJSON(inline(host, hostFile), rep)
}

// JSONStream returns the values of a file, if it is a stream of JSON maps and lists.
func JSONStream(f *source.File, rep *diag.Reporter) (roots []*yaml.Node, ok bool) {
	r := jsonReader{span: wholeFile(f), rep: rep, line: 1, column: 1}
	for decoder := json.NewDecoder(strings.NewReader(f.Text)); ; {
		if err := decoder.Decode(new(unread)); err != nil {
			return roots, errors.Is(err, io.EOF)
		}
		if first := r.next(); first != '{' && first != '[' {
			return nil, false
		}
		root, err := r.value(0)
		if err != nil {
			return nil, false
		}
		roots = append(roots, root)
	}
}

// MendedJSON returns data with U+FFFD for each byte that is not UTF-8, as Go
// reads JSON. It leaves alone what is not JSON.
func MendedJSON(data []byte) []byte {
	if utf8.Valid(data) || !json.Valid(data) {
		return data
	}
	return []byte(string([]rune(string(data))))
}

// unread takes any value from a decoder, which then only checks the syntax.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

func (*unread) UnmarshalYAML(func(any) error) error { return nil }

func oneJSON(s span, rep *diag.Reporter) (*yaml.Node, error) {
	// The library's message is left out, since it quotes the text.
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(s.text), new(unread))); ok {
		return nil, diag.Errorf(s.pos(lineAndColumn(s.text, max(0, int(bad.Offset)-1))),
			"a text that begins with %.1s must be strict JSON", s.text).
			Hint("put keys and strings in double quotes, and leave out comments and trailing commas")
	}
	r := jsonReader{span: s, rep: rep, line: 1, column: 1}
	return r.value(0)
}

// A jsonReader makes nodes of text that is known to be valid JSON.
type jsonReader struct {
	span
	rep *diag.Reporter
	// line and column are those of offset.
	offset, line, column int
}

// next moves to the coming value or closing bracket, and returns its first byte.
func (r *jsonReader) next() byte {
	for ; strings.IndexByte(" \t\r\n,:", r.text[r.offset]) >= 0; r.offset++ {
		r.column++
		if r.text[r.offset] == '\n' {
			r.line++
			r.column = 1
		}
	}
	return r.text[r.offset]
}

func (r *jsonReader) take(size int) string {
	token := r.text[r.offset:][:size]
	r.offset += size
	r.column += utf8.RuneCountInString(token)
	return token
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	first := r.next()
	at := r.pos(r.line, r.column)
	if err := r.rep.Spend(at, budget.PerNode); err != nil {
		return nil, err
	}
	switch first {
	case '{':
		return r.collection(node.Map(at), depth)
	case '[':
		return r.collection(node.List(at), depth)
	case '"':
		return r.quoted(at)
	}
	// A number or a word is inside a bracket, so something ends it.
	text := r.take(strings.IndexAny(r.text[r.offset:], " \t\r\n,]}"))
	return node.Scalar(at, scalar.PlainTag(text), text), nil
}

func (r *jsonReader) collection(n *yaml.Node, depth int) (*yaml.Node, error) {
	if depth == MaxDepth {
		return nil, diag.Errorf(source.Of(n), "%w", tooDeep())
	}
	for r.take(1); r.next() != '}' && r.next() != ']'; {
		child, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	r.take(1)
	return n, nil
}

func (r *jsonReader) quoted(at source.Pos) (n *yaml.Node, err error) {
	rest := r.text[r.offset:]
	end := 1
	for ; rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	token := r.take(end + 1)
	n = node.String(at, token[1:end])
	n.Style = yaml.DoubleQuotedStyle
	if strings.Contains(token, `\`) {
		err = json.Unmarshal([]byte(token), &n.Value)
	}
	return n, err
}
