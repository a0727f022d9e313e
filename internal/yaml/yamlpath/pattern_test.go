package yamlpath

import "testing"

func TestPatternCovers(t *testing.T) {
	path := Of("spec", "ports").Item(1, Field{"port", "53"}, Field{"protocol", "UDP"}).Key("a.b/c")
	for pattern, want := range map[string]bool{
		"spec":                         true,
		"ports":                        false,
		"**.ports":                     true,
		"**.[a.b/c]":                   true,
		"**.[a.b/*]":                   true,
		"**.[a.b]":                     false,
		"spec.ports.*.[a.b/c]":         true,
		"spec.ports.1":                 true,
		"spec.ports.[port=53]":         true,
		"spec.ports.[port=54]":         false,
		"spec.ports.*.[a.b/c].further": false,
	} {
		parsed, err := ParsePattern(pattern)
		if err != nil || parsed.Covers(path) != want {
			t.Errorf("%s: covers %t, with the error %v", pattern, !want, err)
		}
	}
	for _, pattern := range []string{"", "**", "a.**.b", "a*b", "a.["} {
		if _, err := ParsePattern(pattern); err == nil {
			t.Errorf("%q is taken", pattern)
		}
	}
}
