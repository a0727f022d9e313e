package pattern_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/testing/yamltest"
)

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 4), func(drawn []string) string { return strings.Join(drawn, "") })
}

func TestIndexAndSetMissNoMatch(t *testing.T) {
	expression := joined("a", "b", "é", "long-name", ".", `\.`, "^", "$", ".*", "a?", "(ab)+", "|", "(?i)A", "[ab]", "(b|a){0,2}", "\uFFFD")
	text := joined("a", "b", "A", "é", ".", "long-name", "\xff")
	yamltest.Check(t, 300, func(t *rapid.T) {
		expressions := rapid.SliceOfN(expression, 20, 20).Draw(t, "expressions")
		expressions = slices.DeleteFunc(expressions, func(e string) bool { return pattern.IsName(e) && strings.Contains(e, "\uFFFD") })
		missesNoMatch(t, expressions, rapid.SliceOfN(text, 1, 8).Draw(t, "texts"))
	})
}

func FuzzIndex(f *testing.F) {
	f.Add(`web\.a ^long-name$ (ab)+c (?i)A`, "web.a long-name ababc a")
	f.Fuzz(func(t *testing.T, expressions, texts string) {
		if !utf8.ValidString(texts) {
			return // No file can have it.
		}
		missesNoMatch(t, slices.DeleteFunc(strings.Fields(expressions), func(e string) bool {
			_, err := regexp.Compile(e)
			return err != nil
		}), strings.Fields(texts))
	})
}

func missesNoMatch(t rapid.TB, expressions, texts []string) {
	set, index := pattern.NewSet(expressions), new(pattern.Index)
	for number, text := range texts {
		if index.Add(number, text); !slices.Contains(index.Equal(text), number) {
			t.Fatalf("%q is not found as a whole", text)
		}
		for i, e := range expressions {
			if !regexp.MustCompile(e).MatchString(text) {
				continue
			}
			if literals := pattern.Literals(e); len(literals) > 0 && !slices.Contains(index.Containing(literals...), number) {
				t.Fatalf("the index misses %q for %q", text, e)
			}
			if !slices.Contains(set.Candidates(text), i) {
				t.Fatalf("the set misses %q for %q", e, text)
			}
		}
	}
}

func TestIndexAndSetLeaveFewToTry(t *testing.T) {
	var index pattern.Index
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprintf("registry.example.com/team-%d/app", i))
		index.Add(i, names[i])
	}
	for _, expression := range []string{names[417], "^" + regexp.QuoteMeta(names[417]) + "$", ".*/team-417/.*"} {
		if got := index.Containing(pattern.Literals(expression)...); !slices.Equal(got, []int{417}) {
			t.Errorf("%s leaves %d texts", expression, len(got))
		}
	}
	if got := pattern.NewSet(names).Candidates(names[417] + ":1"); len(got) > 3 {
		t.Errorf("a text leaves %d patterns", len(got))
	}
}
