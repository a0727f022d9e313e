package jsonpatch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	evanphx "github.com/evanphx/json-patch"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kustomize/jsonpatch"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
)

func decodeWithLibraries(text string) (evanphx.Patch, error) {
	encoded := []byte(text)
	if !strings.HasPrefix(text, "[") {
		var err error
		if encoded, err = k8syaml.YAMLToJSON(encoded); err != nil {
			return nil, err
		}
	}
	return evanphx.DecodePatch(encoded)
}

// applyWithLibraries patches root the way that kustomize does.
func applyWithLibraries(patch evanphx.Patch, root *yaml.Node) (_ *yaml.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	object := kyaml.NewRNode(root)
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if encoded, err = patch.Apply(encoded); err != nil {
		return nil, err
	}
	err = object.UnmarshalJSON(encoded)
	return object.YNode(), err
}

type failer interface {
	Fatalf(format string, args ...any)
}

// compare holds Parse and Apply to the libraries, and reports whether the patch applied.
func compare(t failer, root *yaml.Node, text string) bool {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	patch, err := jsonpatch.Parse(document.Content[0], text[0] == '[')
	wantPatch, wantErr := decodeWithLibraries(text)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("Parse gives %v, the libraries %v, for %s", err, wantErr, text)
	}
	if err != nil {
		return false
	}
	before := yamltest.Describe(root) + yamltest.Describe(&document)
	var rep diag.Reporter
	got, err := patch.Apply(root, &rep)
	again, _ := patch.Apply(root, &rep)
	if before != yamltest.Describe(root)+yamltest.Describe(&document) || err == nil && yamltest.Describe(got) != yamltest.Describe(again) {
		t.Fatalf("Apply wrote to the object or to the patch %s", text)
	}
	want, wantErr := applyWithLibraries(wantPatch, root)
	switch accepted := err == nil && !slices.Contains(rep.Codes(), diag.NotPortable); {
	case accepted != (wantErr == nil):
		t.Fatalf("Apply gives %v, the libraries %v, for %s on %s", err, wantErr, text, yamltest.Describe(root))
	case accepted && yamltest.Describe(got) != yamltest.Describe(want):
		t.Fatalf("Apply gives %s\nthe libraries %s\nfor %s on %s", yamltest.Describe(got), yamltest.Describe(want), text, yamltest.Describe(root))
	}
	return wantErr == nil
}

func anyRoundTrip(t *rapid.T) { compare(t, yamltest.Object(t, 3), "[]") }

func TestRoundTripMatchesKyaml(t *testing.T) { yamltest.Check(t, 1000, anyRoundTrip) }

func TestCorpusRoundTripMatchesKyaml(t *testing.T) {
	for _, root := range yamltest.Corpus(t) {
		compare(t, root, "[]")
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(bytes.Repeat([]byte("seed of some length"), 200))
	f.Fuzz(rapid.MakeFuzz(anyRoundTrip))
}

const object = `
a: {b: 1, c: null, d: [1, {b: x}, []], a/b: "yes", "~": {}}
b: [null, 1.0, {c: }]
c:
d: 9007199254740993
"": {"": 1000000}
`

// anyPatch grows a patch by operations that apply, and compares at every try.
func anyPatch(t *rapid.T) {
	root := parse(t, object)
	// A space before the bracket makes the patch YAML.
	opening := rapid.SampledFrom([]string{"[", " ["}).Draw(t, "opening")
	var operations []string
	current := root
	for range rapid.IntRange(1, 12).Draw(t, "tries") {
		longer := append(slices.Clone(operations), anyOperation(t, current))
		text := opening + strings.Join(longer, ",") + "]"
		if compare(t, root, text) {
			patch, _ := decodeWithLibraries(text)
			current, _ = applyWithLibraries(patch, root)
			operations = longer
		}
	}
}

func anyOperation(t *rapid.T, root *yaml.Node) string {
	path, found := anyPath(t, root)
	from, _ := anyPath(t, root)
	value := rapid.SampledFrom([]string{
		"null", "{}", "null", "[]", "1", "1.0", "1e3", "-0", "1e400", "9007199254740992", `"x"`, `"1"`, `"a\nb"`, "true", "yes", "0x10", "'q'",
		"2001-01-01", ".inf", "[null]", `{"b":null}`, `{"b":1,"b":[2]}`, "{1: a, on: b}", `[{"a":{}}]`,
	}).Draw(t, "value")
	op := rapid.SampledFrom([]string{"add", "copy", "test", "move", "replace", "remove", "Add"}).Draw(t, "op")
	var present any
	if op == "test" && found != nil && found.Decode(&present) == nil && rapid.Bool().Draw(t, "equal") {
		encoded, _ := json.Marshal(present)
		value = string(encoded)
	}
	fields := []string{`"op": "` + op + `"`, `"path": "` + path + `"`, `"from": "` + from + `"`, `"value": ` + value}
	if i := rapid.IntRange(-24, 3).Draw(t, "left out"); i > 0 {
		fields = slices.Delete(fields, i, i+1)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// anyPath mostly follows what is there, and returns the node at its end if it did.
func anyPath(t *rapid.T, n *yaml.Node) (string, *yaml.Node) {
	path := rapid.SampledFrom([]string{"", "", "", "", "", "ignored"}).Draw(t, "start")
	for range rapid.SampledFrom([]int{1, 2, 1, 2, 3, 4, 0}).Draw(t, "segments") {
		if n == nil || len(n.Content) == 0 || rapid.IntRange(0, 4).Draw(t, "stray") == 4 {
			path += "/" + rapid.SampledFrom([]string{"new", "-", "b", "0", "-1", "3", "-4", "+1", "01", "", "~01", "~2"}).Draw(t, "segment")
			n = nil
			continue
		}
		i := rapid.IntRange(0, len(n.Content)-1).Draw(t, "child")
		segment := strconv.Itoa(i)
		if node.IsMap(n) {
			i |= 1
			segment = strings.NewReplacer("~", "~0", "/", "~1").Replace(n.Content[i-1].Value)
		}
		path, n = path+"/"+segment, n.Content[i]
	}
	return path, n
}

func TestPatchesMatchLibraries(t *testing.T) { yamltest.Check(t, 300, anyPatch) }

func FuzzPatch(f *testing.F) {
	f.Add(bytes.Repeat([]byte("seed of some length"), 200))
	f.Fuzz(rapid.MakeFuzz(anyPatch))
}

func parse(t failer, text string) *yaml.Node {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document.Content[0]
}
