package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplacingKeepsModeAndLink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("file", link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	before, _ := os.Stat(file)
	check := func(want string) {
		t.Helper()
		got, _ := os.ReadFile(file)
		entries, _ := os.ReadDir(dir)
		if info, _ := os.Stat(file); string(got) != want || len(entries) != 2 || info.Mode() != before.Mode() {
			t.Errorf("got %q with mode %v, among %v", got, info.Mode(), entries)
		}
	}

	staged, err := Stage(link, []byte("discarded"))
	if err != nil {
		t.Fatal(err)
	}
	staged.Discard()
	check("old")

	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	check("new")
}

func TestFolderIsNotReplaced(t *testing.T) {
	if err := Write(t.TempDir(), nil); err == nil {
		t.Error("no error")
	}
}
