package yamlread_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func TestJSONGivesTheTreeOfYAML(t *testing.T) {
	f := new(source.Set).Add("a.json", "{\"é\": [1, -2.5e3,true , null,{}],\n  \"b\": {\"\\\"\\\\\": \"\\u00e9]\", \"c\": []}}\n")
	want, err := yamlread.Settings(f, new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	got, err := yamlread.JSON(f, new(diag.Reporter))
	if diff := cmp.Diff(node.Unfolded(want), got); err != nil || diff != "" {
		t.Errorf("%v; -YAML +JSON:\n%s", err, diff)
	}
}

func TestJSONStream(t *testing.T) {
	deep := strings.Repeat("[", yamlread.MaxDepth+1) + strings.Repeat("]", yamlread.MaxDepth+1)
	for text, want := range map[string]int{"{}{\"a\":1}\n[]\n": 3, "{} 1": -1, "{a: 1}": -1, "{}\n---\n{}": -1, "[1": -1, "a: 1": -1, deep: -1} {
		roots, ok := yamlread.JSONStream(new(source.Set).Add("a.json", text), new(diag.Reporter))
		if ok != (want >= 0) || ok && len(roots) != want {
			t.Errorf("%.20q: got %d values and %t, want %d", text, len(roots), ok, want)
		}
	}
}

func TestJSONPaysForItsNodes(t *testing.T) {
	f := new(source.Set).Add("a.json", "["+strings.Repeat("0,", 100)+"0]")
	if _, err := yamlread.JSON(f, new(diag.Reporter).Spending(budget.New(50*budget.PerNode))); !errors.Is(err, budget.ErrExceeded) {
		t.Errorf("got %v, want the limit passed", err)
	}
}
