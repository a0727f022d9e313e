package yamlread_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func TestAsKubernetesAgreesWithTheLibrary(t *testing.T) {
	for _, text := range []string{
		"a: yes\nb: 'yes'\nc: off\nd: 2020-01-01\ne: 0755\nf: 1e3\ng: 1_000\nh: ~\ni: 1:30\nj: 0o17\nk: !!binary aGk=\nl:\n",
		"on: 1\n80: x\n1.50: y\n'<<': z\n2020-01-01: d\n",
		"a: 1\nb: 2\na: 3\n",
		"a: {b: , c: 2020-01-01, d: [n, 'n']}\n",
		"a: >\n  one\n   two\n  three\nb: |\n  \n  \tx\nc: |+\n  x\n\n",
		"base: &b {x: 1, z: 2}\nm:\n  x: 0\n  <<: *b\n  z: 3\n",
		"---\n# nothing\n---\na: 1\n---\nnull\n--- # last\nb: 2\n",
		"a: 1\n...\nb: 2\n",
		"{\n\t\"a\": \"x\\/y\"\n}\n{\"b\": 1.0}",
		`{"a": "\ud83d\ude00 \u00e9 \\/ \" \n"}`,
		"{a: yes}\n---\n{b: 2}\n",
		"a: 1\n---\nb: [\n---\nc: 3\n",
		"~: 1\n",
	} {
		var want, got []any
		var wantErr error
		for decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); wantErr == nil; {
			var document any
			if wantErr = decoder.Decode(&document); document != nil {
				want = append(want, document)
			}
		}
		roots, err := yamlread.AsKubernetes(new(source.Set).Add("f", text), new(diag.Reporter))
		if (err == nil) != errors.Is(wantErr, io.EOF) {
			t.Errorf("%q: got the error %v, and the library %v", text, err, wantErr)
		}
		for _, root := range roots {
			var document any
			data, err := emit.JSON(nil, root)
			if err := errors.Join(err, json.Unmarshal(data, &document)); err != nil {
				t.Errorf("%q: %v", text, err)
			}
			got = append(got, document)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-library +got):\n%s", text, diff)
		}
	}
}
