package build

import (
	"slices"
	"testing"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/testing/peer"
)

// What a survey misses is not vendored, so it is held to builds of real trees.
func TestSurveyReadsWhatABuildReads(t *testing.T) {
	dirs, err := discover.Kustomizations(peer.RequireCorpus(t))
	if err != nil {
		t.Fatal(err)
	}
	builder, compared := New(Options{}), 0
	for _, dir := range dirs {
		built, err := builder.Build(t.Context(), dir)
		if err != nil {
			continue
		}
		compared++
		surveyed, err := builder.Survey(t.Context(), dir)
		if err != nil {
			t.Errorf("%s builds, but its survey fails: %v", dir, err)
		} else if got, want := surveyed.AllFiles(), built.Reads.AllFiles(); !slices.Equal(got, want) {
			t.Errorf("%s: the survey read %q, and the build %q", dir, got, want)
		}
	}
	if compared == 0 {
		t.Error("no tree of the corpus builds")
	}
	t.Logf("compared %d trees", compared)
}
