package blockyaml_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/yaml/blockyaml"
)

// compare reports whether the Reader accepts text, and fails the test if the
// library then reads anything else.
func compare(t testing.TB, name, text string) bool {
	t.Helper()
	got, needsExpanding, ok := new(blockyaml.Reader).ReadAnchored(text, 0)
	if _, isPlain := new(blockyaml.Reader).Read(text, 0); isPlain != (ok && !needsExpanding) {
		t.Fatalf("%s: Read accepts %.300q: %t, but ReadAnchored: %t, with anchors: %t", name, text, isPlain, ok, needsExpanding)
	}
	if !ok {
		return false
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc yaml.Node
	var want *yaml.Node
	if err := decoder.Decode(&doc); err == nil {
		if want = doc.Content[0]; want.Tag == "!!null" && want.Value == "" {
			want = nil
		}
		if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
			t.Fatalf("%s: accepted %.300q, but the library finds more after the document: %v", name, text, err)
		}
	} else if !errors.Is(err, io.EOF) {
		t.Fatalf("%s: accepted %.300q, but the library says: %v", name, text, err)
	}
	if difference := differ(got, want); difference != "" {
		t.Fatalf("%s: in %.300q: %s", name, text, difference)
	}
	return true
}

func differ(got, want *yaml.Node) string {
	if summary(got) != summary(want) {
		return fmt.Sprintf("got %+v, want %+v", summary(got), summary(want))
	}
	if got == nil {
		return ""
	}
	if summary(got.Alias) != summary(want.Alias) {
		return fmt.Sprintf("got an alias of %+v, want one of %+v", summary(got.Alias), summary(want.Alias))
	}
	if got.LineComment != "" && got.LineComment != want.LineComment || !strings.HasSuffix(want.HeadComment, got.HeadComment) {
		return fmt.Sprintf("at %d:%d, got the comments %q and %q, want %q and %q",
			got.Line, got.Column, got.HeadComment, got.LineComment, want.HeadComment, want.LineComment)
	}
	if cap(got.Content) != len(got.Content) {
		return "appending to Content would overwrite a neighbour's"
	}
	for i := range got.Content {
		if difference := differ(got.Content[i], want.Content[i]); difference != "" {
			return difference
		}
	}
	return ""
}

type nodeSummary struct {
	kind                   yaml.Kind
	style                  yaml.Style
	tag, value, anchor     string
	line, column, children int
}

func summary(n *yaml.Node) nodeSummary {
	if n == nil {
		return nodeSummary{}
	}
	return nodeSummary{n.Kind, n.Style, n.Tag, n.Value, n.Anchor, n.Line, n.Column, len(n.Content)}
}

func cases(t testing.TB, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestAccepts(t *testing.T) {
	for _, c := range cases(t, "accepted") {
		text := string(c.Data)
		if !compare(t, c.Name, text) {
			t.Errorf("%s: declined", c.Name)
		}
		for end := range len(text) {
			compare(t, c.Name, text[:end])
		}
	}
}

func TestDeclines(t *testing.T) {
	texts := map[string]string{
		"deep lists":    strings.Repeat("- ", blockyaml.MaxDepth+1) + "a",
		"deep brackets": strings.Repeat("[", blockyaml.MaxDepth+1) + strings.Repeat("]", blockyaml.MaxDepth+1),
		"long key":      strings.Repeat("k", 1025) + ": v",
	}
	for _, c := range cases(t, "declined") {
		texts[c.Name] = string(c.Data)
	}
	for _, odd := range []string{"\x00", "\x1b", "\r", "\x7f", "\xff", "\xc3", "\u0085", "\u2028", "\uFEFF", "\uFFFF"} {
		for _, place := range []string{"a: b%sc", "a: 'b%s'", "a: [b%s]", "a: |\n b%s", "a: b # %s", "%sa: b"} {
			text := fmt.Sprintf(place, odd)
			texts[fmt.Sprintf("%q", text)] = text
			texts[fmt.Sprintf("%q and more", text)] = text + "\nanother: line\n"
		}
	}
	// One Reader for all: declining must leave nothing behind.
	var r blockyaml.Reader
	for name, text := range texts {
		if _, _, ok := r.ReadAnchored(text, 0); ok {
			t.Errorf("%s: accepted", name)
		}
		if root, ok := r.Read("a: [b]", 10); !ok || len(root.Content) != 2 || root.Line != 11 {
			t.Fatalf("after %s: got %+v", name, root)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range append(cases(f, "accepted"), cases(f, "declined")...) {
		f.Add(string(c.Data))
	}
	f.Fuzz(func(t *testing.T, text string) { compare(t, "text", text) })
}

// spell makes a text from the pieces that YAML is made of, which reaches valid
// but odd layouts far sooner than mutating bytes does.
func spell(choices []byte) string {
	tokens := [...]string{
		"\n", "\n ", "\n  ", "\n   ", "\n    ", " ", "\t", "a", "b: ", "c:", ":", "- ", "-", "? ", "#", " #c",
		"|", ">", "+", "1", "'", `"`, `\`, "'q'", "[", "]", "{", "}", ", ", "é", "---", "...",
		"&x", "&x ", "&y ", "*x", "*y", "<<: ",
	}
	var text strings.Builder
	for _, choice := range choices {
		text.WriteString(tokens[int(choice)%len(tokens)])
	}
	return text.String()
}

func FuzzTokens(f *testing.F) {
	f.Add([]byte{8, 16, 2, 7, 0, 9, 2, 11, 24, 23, 28, 29, 25})
	f.Add([]byte{11, 8, 17, 18, 4, 7, 0, 4, 7, 2, 8, 21, 22, 1, 21})
	f.Fuzz(func(t *testing.T, choices []byte) { compare(t, "text", spell(choices)) })
}

var steps = flag.Int("steps", 20_000, "how many edits TestRandomEdits tries")

// TestRandomEdits wanders from each accepted case, keeping every edit that is
// accepted too. So it stays near the border, where mistakes would be.
func TestRandomEdits(t *testing.T) {
	const stepsPerWalk = 200
	random := rand.New(rand.NewPCG(1, 2))
	starts := cases(t, "accepted")
	kept := 0
	for walk := range *steps / stepsPerWalk {
		text := string(starts[walk%len(starts)].Data)
		for range stepsPerWalk {
			from := random.IntN(len(text) + 1)
			to := min(from+random.IntN(6), len(text))
			choices := []byte{byte(random.Int()), byte(random.Int()), byte(random.Int())}
			if edited := text[:from] + spell(choices[:random.IntN(4)]) + text[to:]; compare(t, "text", edited) {
				text = edited
				kept++
			}
		}
	}
	t.Logf("%d of %d edits were accepted", kept, *steps)
	if kept < *steps/10 {
		t.Error("too few to tell much")
	}
}

// eachDocument visits the documents of every file in the corpus.
func eachDocument(t testing.TB, visit func(path, text string)) {
	t.Helper()
	err := filepath.WalkDir(peer.RequireCorpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		for text := range strings.SplitSeq(strings.ReplaceAll(string(data), "\n---\n", "\n\x00"), "\x00") {
			visit(path, text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCorpus(t *testing.T) {
	var accepted, total int
	eachDocument(t, func(path, text string) {
		ok := compare(t, path, text)
		if ext := filepath.Ext(path); ext != ".yaml" && ext != ".yml" {
			return
		}
		total += len(text)
		if ok {
			accepted += len(text)
		} else if len(text) > 10<<10 {
			t.Logf("declined %d bytes of %s", len(text), path)
		}
	})
	t.Logf("accepted %d of %d bytes", accepted, total)
	if accepted <= total*99/100 {
		t.Error("want over 99% of the bytes accepted")
	}
}

func BenchmarkRead(b *testing.B) {
	var sample []string
	for _, c := range cases(b, "accepted") {
		sample = append(sample, string(c.Data))
	}
	b.Run("sample", func(b *testing.B) { benchmark(b, sample) })
	b.Run("corpus", func(b *testing.B) {
		var texts []string
		eachDocument(b, func(_, text string) {
			if _, ok := new(blockyaml.Reader).Read(text, 0); ok {
				texts = append(texts, text)
			}
		})
		benchmark(b, texts)
	})
}

func benchmark(b *testing.B, texts []string) {
	run := func(name string, read func(text string) bool) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			for b.Loop() {
				for _, text := range texts {
					if !read(text) {
						b.Fatalf("cannot read %q", text)
					}
				}
			}
		})
	}
	run("blockyaml", func(text string) bool {
		_, _, ok := new(blockyaml.Reader).ReadAnchored(text, 0)
		return ok
	})
	run("library", func(text string) bool { return yaml.Unmarshal([]byte(text), new(yaml.Node)) == nil })
}
