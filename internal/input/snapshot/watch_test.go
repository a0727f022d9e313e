package snapshot_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kply/kply/internal/input/snapshot"
)

func TestWatchTellsWhatHasChangedOfAllThatWasSeen(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"read", "kept", "unread", "listed/a", "passed/a"} {
		write(name, "old")
	}
	files, watch, err := snapshot.Watched(snapshot.Options{Home: dir})
	if err != nil {
		t.Fatal(err)
	}
	// What a later Snapshot sees counts too.
	edited := files.Edited(nil)
	for _, name := range []string{"read", "kept", "missing", "passed/a"} {
		edited.Resolve(name)
	}
	if _, err := files.ReadDir(files.Resolve("listed")); err != nil {
		t.Fatal(err)
	}

	for _, name := range []string{"read", "missing", "unread", "listed/b", "passed/b"} {
		write(name, "longer")
	}
	if edited.Edited(nil).Resolve("missing").IsFile() {
		t.Error("an answer is not kept")
	}
	want := []string{files.Abs("listed"), files.Abs("missing"), files.Abs("read")}
	if got := watch.Stale(); !slices.Equal(got, want) {
		t.Errorf("stale are %q", got)
	}
	if got := watch.Stale(); len(got) > 0 || !edited.Edited(nil).Resolve("missing").IsFile() {
		t.Errorf("stale answers are not forgotten: %q", got)
	}
}
