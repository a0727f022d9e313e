package pattern

import (
	"regexp"
	"testing"
	"unicode/utf8"
)

// FuzzAgainstRegexp holds the direct matching to the regular expression that it stands for.
func FuzzAgainstRegexp(f *testing.F) {
	for _, seed := range [][2]string{
		{"web", "web"}, {"web", "web2"}, {"web", "a-web"}, {"a.c", "abc"}, {"a.c", "aéc"},
		{"a.c", "a\nc"}, {"a.c", "ac"}, {"é", "è"}, {"w.*", "web"}, {"(", ""},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, expression, text string) {
		if expression == "" || !utf8.ValidString(expression) || !utf8.ValidString(text) {
			return
		}
		want, wantErr := regexp.MatchString("^(?:"+expression+")$", text)
		if whole, err := NewWhole(expression); (err != nil) != (wantErr != nil) || err == nil && whole.Match(text) != want {
			t.Errorf("whole %q on %q: want %t, %v; got error %v", expression, text, want, wantErr, err)
		}
		want, wantErr = regexp.MatchString(expression, text)
		if part, err := Part(expression); (err != nil) != (wantErr != nil) || err == nil && part(text) != want {
			t.Errorf("part %q on %q: want %t, %v; got error %v", expression, text, want, wantErr, err)
		}
	})
}
