//go:build unix

package atomicfile

import (
	"context"
	"errors"
	"os"
	"testing"
	"testing/synctest"
)

func openFolder(ctx context.Context, t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := OpenFolder(ctx, dir)
	must(t, err)
	t.Cleanup(f.Close)
	return f
}

func commit(t *testing.T, f *Folder) {
	t.Helper()
	if failed, err := f.Commit(); err != nil || len(failed) > 0 {
		t.Fatal(err, failed)
	}
}

func TestNoLinkLeadsOutOfAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("mine/file", "mine"), put("out/real", "old"), os.Symlink("out", "chosen"), os.Link("mine/file", "out/hard"))
	want := map[string]string{"mine/file": "mine", "chosen": "-> out", "out/real": "new", "out/hard": "new"}
	for link, target := range map[string]string{"out/file": "../mine/file", "out/dir": "../mine", "out/dangling": "../mine/new", "out/near": "real"} {
		must(t, os.Symlink(target, link))
		want[link] = "-> " + target
	}
	f := openFolder(t.Context(), t, "chosen")
	for _, name := range []string{"file", "dir/file", "dir/deep/file", "dangling"} {
		expectError(t, f.Stage(name, nil), "leads out of the output folder")
	}
	for _, name := range []string{"../mine/file", "/file", "a/../../file", ""} {
		expectError(t, f.Stage(name, nil), "not a name inside")
	}
	must(t, f.Stage("near", []byte("new")), f.Stage("hard", []byte("new")))
	expectError(t, f.Stage("real", nil), "the same file, as chosen/near")
	commit(t, f)
	expect(t, want)
}

func TestNoLinkLeadsIntoARepositorysData(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put(".git/config", "mine"), os.Symlink(".git/config", "file"), os.Symlink(".git", "dir"))
	f := openFolder(t.Context(), t, ".")
	for _, name := range []string{"file", "dir/config"} {
		expectError(t, f.Stage(name, nil), "leads into git's own data")
	}
	commit(t, f)
	expect(t, map[string]string{".git/config": "mine", "file": "-> .git/config", "dir": "-> .git"})
}

func TestInputsAreSpared(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("input", "old"), put("output", "old"))
	f := openFolder(t.Context(), t, ".")
	must(t, f.Stage("input", []byte("new")), f.Stage("output", []byte("new")))
	expectError(t, f.Spare(NewInputs(func() []string { return []string{"input"} }))["input"], "it is an input")
	commit(t, f)
	expect(t, map[string]string{"input": "old", "output": "new"})
}

func TestCancellingDropsWhatIsStaged(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("out/file", "old"))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		f := openFolder(ctx, t, "out")
		must(t, f.Stage("file", []byte("new")), f.Stage("a/b/file", []byte("new")))
		cancel()
		synctest.Wait()
		expect(t, map[string]string{"out/file": "old"})
		if _, err := f.Commit(); !errors.Is(err, context.Canceled) || !errors.Is(f.Stage("more", nil), context.Canceled) {
			t.Errorf("work went on: %v", err)
		}
	})
}
