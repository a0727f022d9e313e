package cli

import (
	"testing"

	"github.com/kply/kply/internal/input/remote/fetch"
)

func TestLineOfFetchesIsInertAndFits(t *testing.T) {
	busy := fetch.Progress{Begun: 3, Ended: 1, Oldest: "a\n\x1bb"}
	for width, want := range map[int]string{0: "fetched 1 of 3, waiting for a\\n\ufffdb ", 15: "fetched 1 of 3"} {
		if got := fetchLine(busy, width); got != want {
			t.Errorf("in %d columns: got %q, want %q", width, got, want)
		}
	}
	if got := fetchLine(fetch.Progress{Begun: 3, Ended: 3}, 80); got != "" {
		t.Errorf("after the last: got %q", got)
	}
}
