package yamlread

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// AsKubernetes returns the documents of a file that are not empty or null, as
// the Kubernetes libraries read them where no kustomize stands between: see
// AsYAML11. With an error come the documents before the one at fault.
func AsKubernetes(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	pieces, isJSON := splitJSON(wholeFile(f))
	if !isJSON {
		var err error
		pieces, err = split(wholeFile(f), rep)
		if err != nil {
			return nil, err
		}
	}
	var roots []*yaml.Node
	parser := newParser(rep.Budget(), f.Pos(1, 1))
	aliases := newExpander(settingsMerge, rep)
	for _, p := range pieces {
		if p.unseen {
			rep.Warn(diag.ExtraDocument, p.pos(1, 1), "this document is ignored").Hint("put a line of only --- before it")
			continue
		}
		doc := parser.parse(p.span)
		if err := rep.Overspent(); err != nil {
			return roots, err
		}
		root, err := aliases.document(doc)
		if err == nil {
			root, err = AsYAML11(root, rep)
		}
		if err != nil {
			return roots, err
		}
		if doc.hasRest {
			rep.Warn(diag.ExtraDocument, doc.rest, "the text from here on is ignored")
		}
		if !node.IsNull(root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// splitJSON cuts a stream of JSON objects, which needs no separators.
func splitJSON(s span) (pieces []piece, ok bool) {
	if !strings.HasPrefix(strings.TrimSpace(s.text), "{") {
		return nil, false
	}
	for decoder, start := json.NewDecoder(strings.NewReader(s.text)), 0; ; {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return pieces, errors.Is(err, io.EOF)
		}
		p := piece{span: s}
		end := int(decoder.InputOffset())
		p.text = jsonOnly().ReplaceAllStringFunc(s.text[start:end], spellInYAML)
		pieces = append(pieces, p)
		start = end
		s.above += strings.Count(p.text, "\n")
	}
}

// jsonOnly finds tabs, which JSON has only between tokens, and escapes, a surrogate pair being one.
var jsonOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\t|\\u[dD][89abAB]..\\u....|\\.`) })

func spellInYAML(match string) string {
	var text string
	if json.Unmarshal([]byte(`"`+match+`"`), &text) != nil {
		return strings.Replace(match, "\t", " ", 1)
	}
	quoted := strconv.QuoteToASCII(text)
	return quoted[1 : len(quoted)-1]
}

// AsYAML11 returns a tree that prints the values which sigs.k8s.io/yaml reads
// from the text of n: yes is true, a date is a string, every key is a string,
// and the last of a repeated key wins.
func AsYAML11(n *yaml.Node, rep *diag.Reporter) (*yaml.Node, error) {
	switch {
	case n == nil:
		return nil, nil
	case node.IsScalar(n):
		return scalarAs11(n)
	}
	read, err := node.Rewrite(n, func(_, value *yaml.Node) (*yaml.Node, error) { return AsYAML11(value, rep) })
	if err == nil && node.IsMap(n) {
		read, err = keysAs11(read, rep)
	}
	if err == nil && read.Style&yaml.FlowStyle != 0 {
		// Some scalars are printed otherwise in that style.
		read = node.WithContent(read, read.Content)
		read.Style = 0
	}
	return read, err
}

func scalarAs11(n *yaml.Node) (*yaml.Node, error) {
	value, err := scalar.YAML11(n)
	if err != nil {
		return nil, diag.At(source.Of(n), err)
	}
	if value.Kind != scalar.String {
		return node.Scalar(source.Of(n), scalar.PlainTag(value.Text), value.Text), nil
	}
	printed, err := scalar.Resolve(n, false)
	if err == nil && n.Tag == node.TagString && printed == (scalar.Value{Kind: scalar.String, Text: value.Text}) {
		return n, nil
	}
	quoted := node.String(source.Of(n), value.Text)
	quoted.Style = yaml.DoubleQuotedStyle
	return quoted, nil
}

func keysAs11(m *yaml.Node, rep *diag.Reporter) (*yaml.Node, error) {
	content := make([]*yaml.Node, 0, len(m.Content))
	places := make(map[string]int, len(m.Content)/2)
	for key, value := range node.Entries(m) {
		name, err := scalar.Key11(key)
		if err != nil {
			return nil, diag.At(source.Of(key), err)
		}
		if key.Tag != node.TagString || key.Value != name {
			key = node.String(source.Of(key), name)
		}
		if i, repeated := places[name]; repeated {
			rep.Warn(diag.DuplicateKey, source.Of(key), "%s", name).Also(source.Of(content[i]), "this one is ignored")
			content[i], content[i+1] = key, value
			continue
		}
		places[name] = len(content)
		content = append(content, key, value)
	}
	if slices.Equal(content, m.Content) {
		return m, nil
	}
	return node.WithContent(m, content), nil
}
