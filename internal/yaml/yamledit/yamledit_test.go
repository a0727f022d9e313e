package yamledit

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/yaml/node"
)

// awkwardTexts returns strings that YAML would rather read as something else.
func awkwardTexts() []string {
	return []string{
		"plain", "", "1.10", "yes", "N", "0o17", "1e3", "12:30", "2001-01-01", "null", "~", "<<", "=", "a: b", "a:", "- a", "a #b", "#a",
		"*a", "&a", "!a", "[a]", "a, b", "{a}", "? a", "|", "%a", "@a", "'a'", `"a\"`,
		" a", "a ", "a\tb", "---", "é😀", "a\u00a0", "\u2028", "\x00\x1b\x7f",
		"a\nb", "a\n", "a\n\n", "\na", " a\nb", "a \nb", "a\n\n  # b\n", "a\r\nb", "a\n---\nb",
	}
}

func layouts(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/layouts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	all := archive.Files
	for _, f := range archive.Files {
		all = append(all,
			txtar.File{Name: f.Name + "-crlf", Data: []byte(strings.ReplaceAll(string(f.Data), "\n", "\r\n"))},
			txtar.File{Name: f.Name + "-unfinished", Data: []byte(strings.TrimRight(string(f.Data), "\n"))})
	}
	return all
}

// A mutation is one random change, and the old nodes whose lines it may alter.
type mutation struct {
	*rand.Rand
	touched []*yaml.Node
}

func (m *mutation) newValue(depth int) *yaml.Node {
	texts := awkwardTexts()
	switch m.IntN(3 + depth*3) {
	case 0:
		return node.Map(source.Pos{}, node.String(source.Pos{}, texts[m.IntN(len(texts))]), m.newValue(depth+1))
	case 1:
		return node.List(source.Pos{}, m.newValue(depth+1), m.newValue(depth+1))
	}
	return node.String(source.Pos{}, texts[m.IntN(len(texts))])
}

// apply returns the collection n with one change, here or further down.
func (m *mutation) apply(n *yaml.Node) *yaml.Node {
	width, entry := 1, []*yaml.Node{m.newValue(0)}
	if node.IsMap(n) {
		width, entry = 2, append([]*yaml.Node{node.String(source.Pos{}, "new")}, entry...)
	}
	if n.Style&yaml.FlowStyle != 0 {
		m.touched = append(m.touched, n)
	}
	if len(n.Content) == 0 || m.IntN(6) == 0 {
		return node.WithContent(n, slices.Concat(n.Content, entry))
	}
	at := m.IntN(len(n.Content)/width) * width
	old, value := n.Content[at:at+width], n.Content[at+width-1]
	if !node.IsScalar(value) && m.IntN(4) > 0 {
		return node.WithChild(n, at+width-1, m.apply(value))
	}
	m.touched = append(m.touched, old...)
	rest := slices.Concat(n.Content[:at], n.Content[at+width:])
	switch action := m.IntN(4); {
	case action == 0 && width == 2:
		return node.WithChild(n, at+1, entry[1])
	case len(rest) == 0:
		return node.WithContent(n, entry)
	case action == 1:
		m.touched = append(m.touched, rest[0]) // It may take over the line of a dash.
		return node.WithContent(n, slices.Concat(rest, old))
	case action == 2 && at == 0:
		return node.WithContent(n, slices.Concat(entry, n.Content))
	}
	m.touched = append(m.touched, rest[0])
	return node.WithContent(n, rest)
}

// mayChange tells for each line whether a touched node reaches it. It goes by
// the parser's positions alone: a node ends before the next one starts.
func (m *mutation) mayChange(d *Document, lineCount int) []bool {
	var all []*yaml.Node
	ends := map[*yaml.Node]int{}
	var list func(n *yaml.Node)
	list = func(n *yaml.Node) {
		all = append(all, n)
		for _, child := range n.Content {
			list(child)
		}
		ends[n] = len(all)
	}
	list(d.written)
	may := make([]bool, lineCount+1)
	for _, n := range all {
		isTouched := slices.ContainsFunc(m.touched, func(t *yaml.Node) bool {
			return source.Of(t) == d.file.Pos(n.Line, n.Column) && t.Kind == n.Kind
		})
		// A key that a << below it overrides goes when the one that counts does.
		if i := node.Index(n, "<<"); i > 1 {
			may[n.Line] = true
		}
		if !isTouched && n.Kind != yaml.AliasNode {
			continue
		}
		last := math.MaxInt
		if ends[n] < len(all) {
			last = max(all[ends[n]].Line-1, all[ends[n]-1].Line)
		}
		for line := n.Line; line <= min(last, lineCount); line++ {
			may[line] = true
		}
	}
	return may
}

// holds reports whether text is part of a value in n.
func holds(n *yaml.Node, text string) bool {
	return strings.Contains(n.Value, text) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return holds(child, text) })
}

// checkEdit makes one random edit, and checks that the lines it has no business with survive in order.
func checkEdit(t *testing.T, data []byte, seed uint64) {
	t.Helper()
	d, err := Parse(new(source.Set), "kustomization.yaml", data)
	if err != nil {
		t.Fatal(err)
	}
	m := &mutation{Rand: rand.New(rand.NewPCG(seed, 0))}
	want := m.apply(d.Root)
	got, err := d.Rewrite(want)
	if err != nil {
		t.Fatalf("seed %d: %v\nfrom:\n%s\ntried:\n%s", seed, err, data, d.write(want, true))
	}
	before, after := strings.Split(string(data), "\n"), strings.Split(string(got), "\n")
	may, rest := m.mayChange(d, len(before)), after
	// A cautious edit may move comments left, and chomp the last block scalar.
	same := func(a, b string) bool {
		a, b = strings.TrimSuffix(a, "\r"), strings.TrimSuffix(b, "\r")
		return a == b || isComment(a) && strings.TrimSpace(a) == strings.TrimSpace(b) || strings.TrimRight(a, "+")+"-" == b
	}
	for i, line := range before {
		survives := func(other string) bool { return same(line, other) }
		switch next := slices.IndexFunc(rest, survives); {
		case isComment(line) && !holds(d.written, strings.Trim(line, blanks+`"`)):
			if !slices.ContainsFunc(after, func(other string) bool { return strings.Contains(other, strings.TrimSpace(line)) }) {
				t.Fatalf("seed %d: comment %d is lost\nfrom:\n%s\nto:\n%s", seed, i+1, data, got)
			}
		case may[i+1] || isComment(line) || strings.Trim(line, " \r-~") == "":
		case next < 0:
			t.Fatalf("seed %d: line %d is lost\nfrom:\n%s\nto:\n%s", seed, i+1, data, got)
		default:
			rest = rest[next+1:]
		}
	}
}

func TestUntouchedLinesSurvive(t *testing.T) {
	for _, f := range layouts(t) {
		t.Run(f.Name, func(t *testing.T) {
			for seed := range uint64(150) {
				checkEdit(t, f.Data, seed)
			}
		})
	}
}

func TestCorpus(t *testing.T) {
	count := uint64(0)
	err := filepath.WalkDir(peer.RequireCorpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "kustomization.yaml" || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if d, bad := Parse(new(source.Set), path, data); bad == nil && node.IsMap(d.Root) {
			count++
			checkUnchanged(t, d, data)
			for i := range uint64(4) {
				checkEdit(t, data, 4*count+i)
			}
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("edited %d files: %v", count, err)
	}
	t.Logf("edited %d files", count)
}

// checkUnchanged checks that an edit that changes nothing gives the same bytes.
func checkUnchanged(t *testing.T, d *Document, data []byte) {
	t.Helper()
	if got, err := d.Rewrite(d.Root); err != nil || string(got) != string(data) {
		t.Fatalf("got %q, %v; want %q", got, err, data)
	}
}

// TestTextStaysText reads each result as kustomize does.
func TestTextStaysText(t *testing.T) {
	for _, layout := range []string{"k: old # c\n", "k: 'old'\n", `k: "old"`, "k: |\n  old\n", "k:\n", "{k: old}", `{"k": "old"}`, ""} {
		for _, text := range awkwardTexts() {
			d, err := Parse(new(source.Set), "kustomization.yaml", []byte(layout))
			if err != nil {
				t.Fatal(err)
			}
			value := node.String(source.Pos{}, text)
			data, err := d.Rewrite(node.With(node.With(d.Root, "k", value), text, value))
			if err != nil {
				t.Fatalf("%q into %q: %v", text, layout, err)
			}
			var got map[string]any
			if err := sigsyaml.Unmarshal(data, &got); err != nil || got["k"] != text || got[text] != text {
				t.Errorf("%q into %q gives %q, which reads as %q, %v", text, layout, data, got, err)
			}
		}
	}
}

func TestEncodingsAndLineEndings(t *testing.T) {
	wide := func(mark, text string, high int) string {
		for _, c := range []byte(text) {
			unit := []byte{c, c}
			unit[high] = 0
			mark += string(unit)
		}
		return mark
	}
	for _, c := range []struct{ name, in, want string }{
		{"byte order mark", "\ufeffa: b\n", "\ufeffa: b\nnew: |\n  x\n"},
		{"CRLF", "a: b\r\n", "a: b\r\nnew: |\r\n  x\r\n"},
		{"CR", "a: b\r", "a: b\rnew: |\r  x\r"},
		{"mixed", "a: b\r\nc: d\n", "a: b\r\nc: d\nnew: |\r\n  x\r\n"},
		{"UTF-16LE", wide("\xff\xfe", "a: b\n", 1), wide("\xff\xfe", "a: b\nnew: |\n  x\n", 1)},
		{"UTF-16BE", wide("\xfe\xff", "a: b\n", 0), wide("\xfe\xff", "a: b\nnew: |\n  x\n", 0)},
		{"ends inside a block scalar", "a: |\n  b", "a: |-\n  b\nnew: \"x\\n\"\n"},
	} {
		d, err := Parse(new(source.Set), "kustomization.yaml", []byte(c.in))
		if err != nil {
			t.Fatal(err)
		}
		got, err := d.Rewrite(node.With(d.Root, "new", node.String(source.Pos{}, "x\n")))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

// FuzzRewrite checks that no text crashes an edit, and that adding a key
// either leaves all other values as they were or is refused.
func FuzzRewrite(f *testing.F) {
	for i, layout := range layouts(f) {
		f.Add(layout.Data, uint64(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		d, err := Parse(new(source.Set), "kustomization.yaml", data)
		if err != nil || !node.IsMap(d.Root) {
			return
		}
		_, _ = d.Rewrite((&mutation{Rand: rand.New(rand.NewPCG(seed, 0))}).apply(d.Root))

		var before, after map[string]any
		got, err := d.Rewrite(node.With(d.Root, "added", node.String(source.Pos{}, "1.10")))
		if err != nil || sigsyaml.Unmarshal(data, &before) != nil || before == nil {
			return
		}
		before["added"] = "1.10"
		if err := sigsyaml.Unmarshal(got, &after); err != nil || !reflect.DeepEqual(before, after) {
			t.Fatalf("%q became %q: %v", data, got, err)
		}
	})
}
