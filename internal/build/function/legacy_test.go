package function

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var argumentLines = map[string][]string{
	"":                      nil,
	" a \t b ":              {"a", "b"},
	`a" b"'c d' e\ f`:       {"a bc d", "e f"},
	`"a\"b" 'c\' "" "it's"`: {`a"b`, `c\`, "it's"},
	`a "#b" c#d e`:          {"a", "#b", "c"},
	`a\`:                    {"a"},
}

func TestSplitWords(t *testing.T) {
	for line, want := range argumentLines {
		if got, ok := splitWords(line); !ok || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v", line, got, ok)
		}
	}
	for _, line := range []string{`"a`, `'a`, `"a\"`, `"a\`} {
		if got, ok := splitWords(line); ok {
			t.Errorf("%s: got %q, want a refusal", line, got)
		}
	}
}

func FuzzSplitWords(f *testing.F) {
	for line := range argumentLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, _ := splitWords(line)
		var quoted strings.Builder
		for _, word := range words {
			quoted.WriteString(` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`)
		}
		if again, _ := splitWords(quoted.String()); utf8.ValidString(line) && !slices.Equal(again, words) {
			t.Errorf("%q became %q once quoted", words, again)
		}
	})
}
