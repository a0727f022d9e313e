package apischema

import (
	"slices"
	"testing"
)

func TestLifetimesHoldTheEmbeddedKinds(t *testing.T) {
	eachGroup(t, func(c *Catalog, group builtInGroup) {
		for _, kind := range group.Kinds {
			isServed := func(l Lifetime) bool { return l.APIVersion == kind.APIVersion && l.ServedBy(c.Release) }
			if !slices.ContainsFunc(Lifetimes(kind.Kind), isServed) {
				t.Errorf("%s %s is not listed as served by %s", kind.APIVersion, kind.Kind, c.Release)
			}
		}
	})
}

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{"": Assumed, "1.31": 31, "v1.29.4-gke.1": 29, "1.15": 0, "31": 0, "2.0": 0, "1.x": 0} {
		if got, err := ParseRelease(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}
