package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

func direct(dst []byte, root *yaml.Node) ([]byte, error) {
	return emit.Append(dst, root, new(diag.Reporter))
}

func libraries(dst []byte, root *yaml.Node) ([]byte, error) {
	out, err := printWithLibraries(root)
	return append(dst, out...), err
}

func benchmark(b *testing.B, printer func([]byte, *yaml.Node) ([]byte, error), documents ...*yaml.Node) {
	var out []byte
	b.ReportAllocs()
	for b.Loop() {
		size := 0
		for _, root := range documents {
			out, _ = printer(out[:0], root)
			size += len(out)
		}
		b.SetBytes(int64(size))
	}
}

func BenchmarkSchema(b *testing.B) {
	var text strings.Builder
	text.WriteString("properties:\n")
	for i := range 500 {
		fmt.Fprintf(&text, `  field%d:
    description: %s
    properties:
      name: {description: "Name of the referent.\nMore info: see the manual.", type: string}
      optional: {default: false, type: boolean}
    required: [name]
    type: object
`, i, strings.Repeat("Selects a key of a ConfigMap in the same namespace. ", 5))
	}
	root := parse(b, text.String())
	b.Run("direct", func(b *testing.B) { benchmark(b, direct, root) })
	b.Run("libraries", func(b *testing.B) { benchmark(b, libraries, root) })
}

func BenchmarkCorpus(b *testing.B) {
	documents := yamltest.Corpus(b)
	b.Run("direct", func(b *testing.B) { benchmark(b, direct, documents...) })
	b.Run("libraries", func(b *testing.B) { benchmark(b, libraries, documents...) })
}

func BenchmarkManyKeys(b *testing.B) {
	const keys = 40_000
	root := node.Map(source.Pos{})
	for i := range keys {
		key := node.String(source.Pos{}, fmt.Sprint("key", i*7919%keys))
		root.Content = append(root.Content, key, key)
	}
	benchmark(b, direct, root)
}
