package apiobject

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// JSON returns a value as kubectl encodes it: compact, with sorted keys, and
// with <, > and & escaped.
func JSON(value any) []byte {
	data, _ := json.Marshal(value) // Values hold only what JSON can.
	return data
}

// ParseJSON returns the value of a JSON text.
func ParseJSON(data []byte) (value any, err error) {
	err = kjson.Unmarshal(data, &value)
	return value, err
}

// jsonDocuments returns the values of a stream of JSON, if f is one. YAML's
// parser will not do for it: it knows neither such streams nor surrogate pairs.
func jsonDocuments(f *source.File) ([]*yaml.Node, bool) {
	if text := strings.TrimSpace(f.Text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	r := jsonReader{decoder: json.NewDecoder(strings.NewReader(f.Text)), file: f, line: 1, column: 1}
	r.decoder.UseNumber()
	var roots []*yaml.Node
	for r.decoder.More() {
		root, err := r.value(0)
		if err != nil {
			return nil, false
		}
		roots = append(roots, root)
	}
	_, err := r.decoder.Token()
	return roots, errors.Is(err, io.EOF)
}

type jsonReader struct {
	decoder *json.Decoder
	file    *source.File
	// line and column are those of offset.
	offset, line, column int
}

// next returns the position of the coming token.
func (r *jsonReader) next() source.Pos {
	text := r.file.Text
	start := len(text) - len(strings.TrimLeft(text[r.decoder.InputOffset():], " \t\n,:"))
	passed := text[r.offset:start]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.line, r.column, passed = r.line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	r.offset, r.column = start, r.column+utf8.RuneCountInString(passed)
	return r.file.Pos(r.line, r.column)
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	at := r.next()
	token, err := r.decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		if depth == yamlread.MaxDepth {
			return nil, errors.ErrUnsupported
		}
		n := node.List(at)
		if token == '{' {
			n = node.Map(at)
		}
		for r.decoder.More() {
			child, err := r.value(depth + 1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = r.decoder.Token()
		return n, err
	case string:
		n := node.String(at, token)
		n.Style = yaml.DoubleQuotedStyle
		return n, nil
	case json.Number:
		return node.Scalar(at, "", token.String()), nil
	case bool:
		return node.Scalar(at, node.TagBool, strconv.FormatBool(token)), nil
	}
	return node.Scalar(at, node.TagNull, "null"), err
}
