package diag_test

import (
	"testing"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

func TestOnlyTheFirstProblemsGetASuggestion(t *testing.T) {
	var rep diag.Reporter
	searches := 0
	for i := range diag.MaxSuggestions + 1 {
		rep.Warn(diag.UnmatchedImage, source.Pos{}, "%d", i).Hint("general").Suggest(func() string {
			searches++
			return "found"
		})
	}
	for range 2 {
		all, _ := rep.Conclude(new(source.Set), diag.Policy{}, nil)
		if first, last := all[0].Hint, all[diag.MaxSuggestions].Hint; first != "found" || last != "general" || searches != diag.MaxSuggestions {
			t.Errorf("the hints are %q and %q, after %d searches", first, last, searches)
		}
	}
}
