package resource_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kply/kply/resource"
)

func document(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var n yaml.Node
	if err := yaml.Unmarshal([]byte(text), &n); err != nil {
		t.Fatal(err)
	}
	return &n
}

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	want := map[string]any{
		"kind": "A", "metadata": map[string]any{"name": "007"},
		"texts":  []any{"yes", "1e3", "null", "", "2001-01-01", "\ta\n\n b\n", "<&>", "😀"},
		"others": []any{int64(math.MaxInt64), 1.5, true, nil, map[string]any{}, []any{}},
		"keys":   map[string]any{"<<": map[string]any{"a": "b"}, "80": "x", "true": "y"},
	}
	r, err := resource.FromMap(want)
	if err != nil {
		t.Fatal(err)
	}
	got, err := r.Map()
	if err != nil {
		t.Fatal(err)
	}
	// The copy panics on a type that unstructured does not take.
	if diff := cmp.Diff(want, runtime.DeepCopyJSON(got)); diff != "" {
		t.Error(diff)
	}
}

func TestGetAgreesWithMap(t *testing.T) {
	r, err := resource.New(document(t, "kind: A\nmetadata: {name: a, annotations: {count: 1}}\nspec: {inner: {empty: , octal: 010}}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]any{"metadata.annotations.count": "1", "/spec/inner/empty": "", "spec.inner.octal": int64(8)} {
		if got, err := r.Get(path); got != want || err != nil {
			t.Errorf("%s is %#v, %v; want %#v", path, got, err, want)
		}
	}
}

func TestWithRefuses(t *testing.T) {
	r, err := resource.New(document(t, "kind: A\nmetadata: {name: a}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path  string
		value any
		want  string
	}{
		{"kind.x", 1, `A "a": cannot set kind.x: kind is a string`},
		{"metadata.name", nil, `A "a": A has no metadata.name`},
		{"spec", math.NaN(), `A "a": json: unsupported value: NaN`},
	} {
		if _, err := r.With(c.path, c.value); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", c.path, err, c.want)
		}
	}
}

func TestNewResolvesAliases(t *testing.T) {
	tree := document(t, "kind: A\nmetadata: &m {name: &n a}\nspec: {<<: *m, copy: *n}\n")
	before, _ := yaml.Marshal(tree)
	r, err := resource.New(tree)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := r.Get("spec"); !cmp.Equal(got, map[string]any{"name": "a", "copy": "a"}) {
		t.Errorf("spec is %v", got)
	}
	if after, _ := yaml.Marshal(tree); string(after) != string(before) {
		t.Errorf("the tree was written:\n%s", after)
	}
}

func TestNewRefusesWhatIsNoTree(t *testing.T) {
	loop := &yaml.Node{Kind: yaml.SequenceNode}
	loop.Content = []*yaml.Node{loop}
	for want, tree := range map[string]*yaml.Node{
		"found null":      nil,
		"alias to itself": document(t, "kind: A\nmetadata: {name: a}\nx: &x [*x]\n"),
		"nest more than":  loop,
		"without a value": {Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode}}},
	} {
		if _, err := resource.New(tree); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
