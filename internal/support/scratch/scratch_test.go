package scratch

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
)

func TestFolderGoesWithItsWorkOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parent := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		fill := func() (remove func()) {
			dir, remove, err := Dir(ctx, parent, "")
			if err == nil {
				err = os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
			return remove
		}
		expect := func(want int) {
			t.Helper()
			synctest.Wait()
			if left, _ := os.ReadDir(parent); len(left) != want {
				t.Errorf("got %v, want %d folders", left, want)
			}
		}
		fill()
		fill()()
		expect(1)
		cancel()
		expect(0)
	})
}
