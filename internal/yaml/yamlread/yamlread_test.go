package yamlread_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

var update = flag.Bool("update", false, "rewrite the wanted results in testdata")

// An outcome is all that comes of reading one file.
type outcome struct {
	files       *source.Set
	roots       []*yaml.Node
	diagnostics []diag.Diagnostic
	failed      bool
}

type reader func(*source.File, *diag.Reporter) ([]*yaml.Node, error)

func readSettings(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	root, err := yamlread.Settings(f, rep)
	if root == nil {
		return nil, err
	}
	return []*yaml.Node{root}, err
}

// readInline reads the documents in the string under the key "inline".
func readInline(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	root, err := yamlread.Settings(f, rep)
	if err != nil {
		return nil, err
	}
	return yamlread.InlineDocuments(node.Get(root, "inline"), f, rep)
}

func read(with reader, text string) outcome {
	o := outcome{files: new(source.Set)}
	o.files.Add("another", "so that line numbers\nare not those of the file\n")
	rep := new(diag.Reporter).Spending(budget.New(128 << 20))
	f, err := yamlread.Decode(o.files, "f", []byte(text))
	if err == nil {
		o.roots, err = with(f, rep)
	}
	o.diagnostics, err = rep.Conclude(o.files, diag.Policy{}, err)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		o.diagnostics, o.failed = failure.Diagnostics, true
	}
	return o
}

func (o outcome) String() string {
	var b strings.Builder
	for _, root := range o.roots {
		fmt.Fprintf(&b, "%s: %s\n", o.files.Locate(source.Of(root)), outline(root))
	}
	for _, d := range o.diagnostics {
		fmt.Fprintln(&b, d)
		if d.Hint != "" {
			fmt.Fprintf(&b, "  %s\n", d.Hint)
		}
		for _, related := range d.Related {
			fmt.Fprintf(&b, "  %s: %s\n", related.Location, related.Message)
		}
	}
	return b.String()
}

// outline writes a tree on one line, with repeated keys and in order.
func outline(n *yaml.Node) string {
	var parts []string
	for key, value := range node.Entries(n) {
		parts = append(parts, outline(key)+": "+outline(value))
	}
	for _, item := range node.Items(n) {
		parts = append(parts, outline(item))
	}
	switch {
	case node.IsMap(n):
		return "{" + strings.Join(parts, ", ") + "}"
	case node.IsList(n):
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Style == 0:
		return n.Value
	}
	return strconv.Quote(n.Value)
}

// TestCases reads each file of the archives in testdata. The file after it,
// named "want", holds the outcome.
func TestCases(t *testing.T) {
	for name, with := range map[string]reader{
		"documents": yamlread.Documents, "syntax": yamlread.Documents, "settings": readSettings, "inline": readInline,
	} {
		path := filepath.Join("testdata", name+".txtar")
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			input, want := archive.Files[i], &archive.Files[i+1]
			got := read(with, string(input.Data)).String()
			if *update {
				want.Data = []byte(got)
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("%s: %s (-want +got):\n%s", name, input.Name, diff)
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		clean = "# ü\n---\na: |\n  é\n  😀\n---\nb: c\n"
		want  = "f:3:1: {a: \"é\\n😀\\n\"}\nf:7:1: {b: c}\n"
		lost  = "f:7:1: warning: kustomize does not build this the same way: it would stop reading before this document [not-portable]\n" +
			"  save the file as UTF-8, with LF or CRLF line ends\n"
	)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, c := range map[string]struct{ text, want string }{
		"clean":             {clean, want},
		"BOM":               {"\uFEFF" + clean, want},
		"CRLF":              {crlf, want},
		"no final newline":  {strings.TrimSuffix(clean, "\n"), want},
		"CR":                {strings.ReplaceAll(clean, "\n", "\r"), want + lost},
		"UTF-16LE":          {utf16(unicode.LittleEndian, crlf), want + lost},
		"UTF-16BE":          {utf16(unicode.BigEndian, clean), want + lost},
		"UTF-16, one":       {utf16(unicode.LittleEndian, "a: b\r\n"), "f:1:1: {a: b}\n"},
		"UTF-16, only mark": {"\xff\xfe", ""},
		"UTF-16, cut short": {"\xff\xfea\x00b", "f:1:2: error: text is not valid UTF-16\n  save the file as UTF-8\n"},
		"UTF-16, U+FFFD":    {utf16(unicode.BigEndian, "a: \uFFFD"), "f:1:1: {a: \uFFFD}\n"},
		"empty":             {"", ""},
		"open block":        {"a: |\n  b", "f:1:1: {a: \"b\"}\n"},
		"Latin-1":           {"a: b\nü: \xe9t\xe9\n", "f:2:4: error: text is not valid UTF-8\n  save the file as UTF-8\n"},
		"Latin-1 after BOM": {"\uFEFFa: \xe9\n", "f:1:4: error: text is not valid UTF-8\n  save the file as UTF-8\n"},
		"UTF-16, no mark": {"a\x00:\x00", "f:1:2: error: control characters are not allowed in YAML\n" +
			"  save the file as UTF-8, and write such a character as an escape in double quotes, like \"\\e\"\n"},
	} {
		if diff := cmp.Diff(c.want, read(yamlread.Documents, c.text).String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestUndivided(t *testing.T) {
	for text, want := range map[string]bool{
		"a: b\n": true, "---\na: b\n": true, "a: b\n---": true, "a: b\n---\n": false, "# c\n---\na: b\n": false,
	} {
		if got := yamlread.Undivided(new(source.Set).Add("f", text)); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestInlinePositions(t *testing.T) {
	var files source.Set
	f := files.Add("f", "a: b\npatch: |\n\n    c:\n      patch: |-\n        d: [é, e]\n")
	settings := func(host *yaml.Node, hostFile *source.File) *yaml.Node {
		root, err := yamlread.InlineSettings(host, hostFile, new(diag.Reporter))
		if err != nil {
			t.Fatal(err)
		}
		return root
	}
	root, err := yamlread.Settings(f, new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	host := node.Get(root, "patch")
	patched := *host
	patched.Value = "c: other\n"
	for name, c := range map[string]struct {
		n    *yaml.Node
		want string
	}{
		"literal":        {node.Get(settings(host, f), "c"), "f:5:7"},
		"nested":         {node.Get(settings(node.Get(settings(host, f), "c", "patch"), f), "d").Content[1], "f:6:16"},
		"without a file": {node.Get(settings(host, nil), "c"), "f:2:8"},
		"changed since":  {node.Get(settings(&patched, f), "c"), "f:2:8"},
	} {
		if got := files.Locate(source.Of(c.n)).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestInlineFarDownAFile(t *testing.T) {
	o := read(readInline, lines(3000, "key%d: %d")+"inline: |\n  a: b\n")
	if got, want := o.String(), "f:3002:3: {a: b}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// manyObjects is large enough, at 10,000, to be parsed in parallel.
func manyObjects(count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%d\ndata:\n  key: value\n---\n", i)
	}
	return b.String()
}

func TestParallelReadingKeepsTheOrder(t *testing.T) {
	text := manyObjects(10_000)
	o := read(yamlread.Documents, text)
	if len(o.roots) != 10_000 {
		t.Fatalf("got %d documents", len(o.roots))
	}
	for i, root := range o.roots {
		name, line := node.Text(root, "metadata", "name"), o.files.Locate(source.Of(root)).Line
		if name != fmt.Sprint("c", i) || line != 7*i+1 {
			t.Fatalf("document %d is %s, on line %d", i, name, line)
		}
	}
	o = read(yamlread.Documents, strings.NewReplacer("c1\n", "c: 1\n", "c9999\n", "c: 9999\n").Replace(text))
	if len(o.diagnostics) != 2 || o.diagnostics[0].Line != 11 || o.diagnostics[1].Line != 69_997 {
		t.Errorf("got %s", o)
	}
}
