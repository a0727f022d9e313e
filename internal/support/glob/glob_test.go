package glob

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSetCoversWhatLiesBelowAMatch(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	dir := filepath.Join(top, "odd [name]")
	if err != nil || os.Mkdir(dir, 0o700) != nil {
		t.Fatal("cannot make", dir)
	}
	set := NewSet(dir, "legacy", "clusters/*/old", "**/*.{tmp,bak}", "../beside")
	for path, want := range map[string]bool{
		"legacy": true, "legacy/a/b.yaml": true, "legacy2": false, "apps/legacy": false,
		"clusters/a/old/x": true, "clusters/a/b/old": false, "a.tmp": true, "a/b/c.bak": true,
		"../beside/x": true, "beside": false, filepath.Join(dir, "legacy"): true, ".": false,
	} {
		if got := set.Covers(filepath.FromSlash(path)); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}
