package yamlread_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/kio"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// kyamlDocuments reads text as kustomize does, short of unwrapping lists.
func kyamlDocuments(text string) ([]*yaml.Node, error) {
	reader := kio.ByteReader{
		Reader: strings.NewReader(text), OmitReaderAnnotations: true, DisableUnwrapping: true, AnchorsAweigh: true,
	}
	docs, err := reader.Read()
	var roots []*yaml.Node
	for _, doc := range docs {
		roots = append(roots, doc.YNode())
	}
	return roots, err
}

// canonical writes all of a tree but positions and comments.
func canonical(b *strings.Builder, n *yaml.Node) {
	fmt.Fprintf(b, "(%d %s %d %q%s", n.Kind, n.Tag, n.Style, n.Value, n.Anchor)
	for _, child := range n.Content {
		canonical(b, child)
	}
	b.WriteString(")")
}

func canonicalText(roots []*yaml.Node) string {
	var b strings.Builder
	for _, root := range roots {
		canonical(&b, root)
	}
	return b.String()
}

func anyNode(roots []*yaml.Node, is func(*yaml.Node) bool) bool {
	return slices.ContainsFunc(roots, func(n *yaml.Node) bool { return is(n) || anyNode(n.Content, is) })
}

// hasOddKey reports whether n has a key with which no object can be printed.
func hasOddKey(n *yaml.Node) bool {
	for key := range node.Entries(n) {
		if !node.IsScalar(key) || node.IsNull(key) {
			return true
		}
	}
	return false
}

// compareDocuments holds Documents against kyaml, and reports whether both read text.
func compareDocuments(t *testing.T, name, text string) bool {
	t.Helper()
	got := read(yamlread.Documents, text)
	for _, d := range got.diagnostics {
		if d.File != "f" || d.Line == 0 {
			t.Fatalf("%s: not located: %s", name, d)
		}
		// kyaml would crash, hang or lose documents.
		if d.Code == diag.NotPortable || strings.Contains(d.Message, "itself") || strings.Contains(d.Message, "more than") {
			return false
		}
	}
	if anyNode(got.roots, hasOddKey) {
		return false
	}
	want, err := kyamlDocuments(text)
	if got.failed != (err != nil) {
		if kyamlMayStopEarly(text) {
			return false
		}
		t.Fatalf("%s: got %s, but kyaml's error is %v", name, got, err)
	}
	if got, want := canonicalText(got.roots), canonicalText(want); got != want {
		t.Fatalf("%s:\n got %.2000s\nwant %.2000s", name, got, want)
	}
	return !got.failed
}

// kyamlMayStopEarly reports whether text could hold an error past the place where
// kyaml stops. It finds one there only if that is within two tokens.
func kyamlMayStopEarly(text string) bool {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.Contains(text, "...") || strings.Contains(text, "---\n---") || strings.HasPrefix(lastLine, "---")
}

// compareSettings holds Settings against sigs.k8s.io/yaml. The tree is written
// out for that, since the meaning of its scalars is the caller's business.
func compareSettings(t *testing.T, name, text string) {
	t.Helper()
	decode := func(text []byte) (value any, err error) {
		if text, err = sigsyaml.YAMLToJSON(text); err == nil {
			err = json.Unmarshal(text, &value)
		}
		return value, err
	}
	want, wantErr := decode([]byte(text))
	o := read(readSettings, text)
	if o.failed != (wantErr != nil) {
		t.Fatalf("%s: got %s, but the library's error is %v", name, o, wantErr)
	}
	var got any
	for _, root := range o.roots {
		if anyNode(o.roots, func(n *yaml.Node) bool { return n.Tag == node.TagMerge || n.Kind == yaml.AliasNode }) {
			t.Fatalf("%s: not expanded: %s", name, o)
		}
		written, err := yaml.Marshal(root)
		if err == nil {
			got, err = decode(written)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", name, got, want)
	}
}

func inputs(t testing.TB, names ...string) []txtar.File {
	t.Helper()
	var files []txtar.File
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })...)
	}
	return files
}

func TestSettingsAgainstTheLibrary(t *testing.T) {
	for _, input := range inputs(t, "settings") {
		compareSettings(t, input.Name, string(input.Data))
	}
}

func eachCorpusFile(t testing.TB, visit func(path, text string)) {
	t.Helper()
	err := filepath.WalkDir(peer.RequireCorpus(t), func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || !entry.Type().IsRegular() || ext != ".yaml" && ext != ".yml" && ext != ".json" {
			return err
		}
		data, err := os.ReadFile(path)
		visit(path, string(data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCorpus(t *testing.T) {
	compared, total := 0, 0
	eachCorpusFile(t, func(path, text string) {
		total++
		if compareDocuments(t, path, text) {
			compared++
		}
		if strings.HasPrefix(filepath.Base(path), "kustomization.") {
			compareSettings(t, path, text)
		}
	})
	t.Logf("compared the trees of %d of %d files", compared, total)
	if compared <= total*99/100 {
		t.Error("want over 99% of the files compared")
	}
}

func FuzzRead(f *testing.F) {
	for _, input := range inputs(f, "documents", "syntax", "settings", "inline") {
		f.Add(string(input.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, with := range []reader{yamlread.Documents, readSettings} {
			o := read(with, text)
			if anyNode(o.roots, func(n *yaml.Node) bool {
				return n.Kind == yaml.AliasNode || n.Anchor != "" || o.files.Locate(source.Of(n)).File != "f"
			}) {
				t.Fatalf("a node is an alias, has an anchor or lacks its place: %s", o)
			}
		}
		// How much kyaml sees of a file with odd bytes depends on its buffering.
		if !strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && (r < ' ' || r > '~') }) {
			compareDocuments(t, fmt.Sprintf("%q", text), text)
		}
	})
}

func BenchmarkDocuments(b *testing.B) {
	run := func(b *testing.B, texts ...string) {
		for name, read := range map[string]func(string){
			"yamlread": func(text string) { read(yamlread.Documents, text) },
			"kyaml":    func(text string) { _, _ = kyamlDocuments(text) },
		} {
			b.Run(name, func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(strings.Join(texts, ""))))
				for b.Loop() {
					for _, text := range texts {
						read(text)
					}
				}
			})
		}
	}
	b.Run("one object", func(b *testing.B) { run(b, manyObjects(1)) })
	b.Run("2000 objects", func(b *testing.B) { run(b, manyObjects(2000)) })
	b.Run("corpus", func(b *testing.B) {
		var texts []string
		eachCorpusFile(b, func(_, text string) { texts = append(texts, text) })
		run(b, texts...)
	})
}
