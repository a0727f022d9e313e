package project

import (
	"strings"
	"testing"
)

func TestFaultsOfWhatIsOutside(t *testing.T) {
	for text, want := range map[string]string{
		"external: [{name: a}]":                                     ":2:12: error: expected a kind such as Secret for kind",
		"external: [{kind: secret}]":                                ":2:19: error: expected a kind",
		"external: [{kind: Secret, name: '[a'}]":                    "expected a name or a pattern",
		"providers: [{kind: A}]":                                    "for provides",
		"providers: [{kind: A, provides: B, name: '{a}-{b}'}]":      "at most one field",
		"providers: [{kind: A, provides: B, name: '{spec.name-b'}]": "at most one field",
	} {
		t.Run(text, func(t *testing.T) {
			enter(t, "version: 1\n"+text)
			if _, err := Find(disk(t)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}
