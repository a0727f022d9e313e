package yamlread_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// lines repeats a format in which %[1]d counts from 1, and %[2]d from 0.
func lines(count int, format string) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format+"\n", i+1, i)
	}
	return b.String()
}

func nested(depth int, open, inner, closing string) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

func bigMap() string { return "a: &a\n" + lines(40_000, "  key%d: value%d") }

func TestLimits(t *testing.T) {
	const tooDeep, tooLarge, circular = "nest more than 256 deep", "more memory than the limit", "alias to itself"
	bomb := func(levels int) string { return "a0: &a0 x\n" + lines(levels, "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]") }
	for name, c := range map[string]struct{ text, want string }{
		"deep lists":             {nested(yamlread.MaxDepth+1, "- ", "a", ""), tooDeep},
		"very deep lists":        {nested(100_000, "- ", "a", ""), tooDeep},
		"very deep brackets":     {nested(100_000, "[", "", "]"), tooDeep},
		"deep through aliases":   {"a: &a " + nested(200, "[", "", "]") + "\nb: " + nested(200, "[", "*a", "]"), tooDeep},
		"deep merges":            {nested(5_000, "{<<: ", "{}", "}"), tooDeep},
		"list that holds itself": {"a: &a [*a]", circular},
		"map that merges itself": {"a: &a {b: {<<: *a}}", circular},
		"doubling lists":         {bomb(60), tooLarge},
		"doubling merges":        {"a0: &a0 {}\n" + lines(60, "a%[1]d: &a%[1]d {b: {<<: *a%[2]d}, c: {<<: *a%[2]d}}"), tooLarge},
		"long string many times": {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]", tooLarge},
		"big map merged often":   {bigMap() + "b: {<<: [" + strings.Repeat("*a, ", 10_000) + "]}", tooLarge},
	} {
		for _, with := range []reader{yamlread.Documents, readSettings} {
			o := read(with, c.text)
			if !o.failed || len(o.diagnostics) != 1 || o.diagnostics[0].Line == 0 || !strings.Contains(o.diagnostics[0].Message, c.want) {
				t.Errorf("%s: got %.200s, want one located error with %q", name, o, c.want)
			}
		}
	}
	if o := read(yamlread.Documents, strings.Repeat(bomb(14)+"---\n", 100)); !o.failed || len(o.diagnostics) != 1 {
		t.Errorf("small bombs in many documents: got %v, want one error", o.diagnostics)
	}
}

func TestBelowTheLimits(t *testing.T) {
	for _, with := range []reader{yamlread.Documents, readSettings} {
		if o := read(with, nested(yamlread.MaxDepth, "- ", "a", "")); o.failed {
			t.Errorf("lists at the limit: %s", o)
		}
		o := read(with, bigMap()+"b:\n  <<: *a\n"+lines(40_000, "  own%d: value%d"))
		if o.failed || len(node.Get(o.roots[0], "b").Content) != 2*80_000 {
			t.Errorf("merge of big maps: %.200s", o)
		}
	}
}
