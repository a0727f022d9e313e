package apischema

import (
	"slices"
	"strings"
	"testing"
)

func TestLifetimesHoldTheEmbeddedKinds(t *testing.T) {
	files, err := builtin.ReadDir("builtin")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		for _, kind := range new(Catalog).group(strings.TrimSuffix(file.Name(), ".json")).Kinds {
			if !slices.ContainsFunc(Lifetimes(kind.Kind), func(l Lifetime) bool { return l.APIVersion == kind.APIVersion && l.ServedBy(Embedded) }) {
				t.Errorf("%s %s is not listed as served", kind.APIVersion, kind.Kind)
			}
		}
	}
}

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{"": Embedded, "1.31": 31, "v1.29.4-gke.1": 29, "1.15": 0, "31": 0, "2.0": 0, "1.x": 0} {
		if got, err := ParseRelease(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}
