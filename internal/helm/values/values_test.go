package values_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func TestPlacesAndMarksSurviveEveryWayIn(t *testing.T) {
	files, rep := new(source.Set), new(diag.Reporter)
	file := files.Add("in.yaml", "text: |\n  db:\n    password: abc\n    port: 1\nown:\n  db: {port: 2, tls: yes}\npath: list[1]\n")
	root, err := yamlread.Settings(file, rep)
	if err != nil {
		t.Fatal(err)
	}
	inline, inlineErr := values.ReadInline(secret.Mark(node.Get(root, "text")), file, rep)
	own, ownErr := values.Of(node.Get(root, "own"))
	merged := inline.Overlaid(own)
	setErr := merged.Set(values.Setting{Path: "list[1]", Text: "3", At: source.Of(node.Get(root, "path"))})
	if inlineErr != nil || ownErr != nil || setErr != nil {
		t.Fatal(inlineErr, ownErr, setErr)
	}
	type found struct {
		Data     any
		Line     int
		IsSecret bool
	}
	var got []found
	merged.Walk(func(_ []string, v *values.Value) bool {
		if v.IsLeaf() {
			got = append(got, found{v.Data, files.Locate(v.At).Line, v.At.IsSecret()})
		}
		return true
	})
	want := []found{{"abc", 3, true}, {2.0, 6, false}, {true, 6, false}, {nil, 7, false}, {int64(3), 7, false}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
