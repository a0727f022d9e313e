package apiobject

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func TestPositions(t *testing.T) {
	for text, want := range map[string][3]string{
		"{\"kind\": \"List\", \"items\": [\n\t{\"é\": 1, \"a\": [true,\n {\"b.c\": null}]}]}": {"f:3:10", "f:2:11", "f:3:2"},
		"kind: List\nitems:\n- a:\n  - true\n  - b.c: 1\n":                                    {"f:5:10", "f:3:3", "f:5:5"},
	} {
		files := new(source.Set)
		roots, err := Documents(files.Add("f", text), new(diag.Reporter))
		if err != nil {
			t.Fatal(err)
		}
		objects, err := Unwrap(roots)
		if err != nil {
			t.Fatal(err)
		}
		item := yamlpath.Of("a").Item(1)
		for i, path := range []yamlpath.Path{item.Key("b.c"), yamlpath.Of("a"), item.Key("absent", "deeper")} {
			if got := files.Locate(objects[0].At(path)).String(); got != want[i] {
				t.Errorf("%s in %q: got %s, want %s", path, text, got, want[i])
			}
		}
	}
}

func TestQuantityRefusesEndlessExponents(t *testing.T) {
	for value, want := range map[any]bool{"1e3": true, "2Ei": true, 0.5: true, "1e-999999999": false, "1GB": false, true: false} {
		if _, got := Quantity(value); got != want {
			t.Errorf("%v: got %v", value, got)
		}
	}
}

// FuzzJSON holds the reader of JSON to encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-0,1.0,1e3,2E-2,null,"\ud83d\ude00\/"],"a":{}}`, `[]`, `{"yes":"no","<<":"1"}`, `{"a":`, `[1]]`, `{} {}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\r") {
			t.Skip("decoding has dealt with these")
		}
		roots, ok := yamlread.JSONStream(new(source.Set).Add("f", text), new(diag.Reporter))
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil || !strings.ContainsAny(strings.TrimSpace(text)[:1], "{[") || len(text) > 2*yamlread.MaxDepth {
			return
		}
		if !ok || len(roots) != 1 {
			t.Fatalf("not read as one value")
		}
		value, err := Written(roots[0])
		if err == nil {
			err = json.Unmarshal(JSON(value), &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}
