package snapshot

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	gitcommand "github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/testing/peer"
)

// files maps names to their content, or for a link to "-> " and its target.
type files map[string]string

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// read returns all that a Snapshot has in its working folder.
func read(t *testing.T, from *Snapshot) files {
	t.Helper()
	all := files{}
	err := from.Walk(from.Home(), func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		switch name := filepath.ToSlash(from.Name(path)); {
		case err != nil:
		case entry.IsDir():
			if children, _ := from.ReadDir(from.Resolve(path)); len(children) == 0 {
				all[name] = "an empty folder"
			}
		case entry.Type() == fs.ModeSymlink:
			all[name], err = from.ReadLink(path)
			all[name] = "-> " + all[name]
		default:
			data, err = from.ReadFile(path)
			all[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func open(t *testing.T, home string) *Snapshot {
	t.Helper()
	s, err := Disk(Options{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func atHead(t *testing.T, s *Snapshot) *Revision {
	t.Helper()
	revision, err := s.At(t.Context(), s.Home(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	return revision
}

// everyChange returns two trees, between which a name goes from each shape to each.
func everyChange() (before, after files, unchanged []string) {
	shapes := map[string]files{
		"nothing": {}, "file": {"": "one"}, "edited": {"": "two"}, "link": {"": "-> ../same"}, "relinked": {"": "-> ../same/a"},
		"folder": {"/a": "same", "/deep/b": "one"}, "refilled": {"/a": "two", "/c": "new"},
	}
	before, after = files{"same/a": "same"}, files{"same/a": "same"}
	for was := range shapes {
		for is := range shapes {
			name := "-\"odd\\ \n/" + was + " to " + is
			for rest, content := range shapes[was] {
				before[name+rest] = content
			}
			for rest, content := range shapes[is] {
				after[name+rest] = content
			}
			if was == is {
				unchanged = append(unchanged, name)
			}
		}
	}
	return before, after, unchanged
}

// Whatever one name was and has become, staged or not, the revision, its export and the view of the commit are that commit.
func TestRevisionIsTheCommit(t *testing.T) {
	peer.Require(t, "git")
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and odd file names")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	before, after, unchanged := everyChange()
	top := t.TempDir()
	git := func(args string) {
		words := strings.Fields(args)
		if _, err := (gitcommand.Command{Dir: top}).Output(t.Context(), words[0], words[1:]...); err != nil {
			t.Fatal(err)
		}
	}
	before.write(t, top)
	git("init")
	git("add .")
	git("-c user.name=test -c user.email=test@example.invalid commit -m before")
	for name := range maps.Keys(before) {
		first, _, _ := strings.Cut(name, "/")
		if err := os.RemoveAll(filepath.Join(top, first)); err != nil {
			t.Fatal(err)
		}
	}
	after.write(t, top)

	for _, staging := range []string{"version", "add --all", "rm -r --cached ."} {
		git(staging)
		now := open(t, top)
		tree := atHead(t, now)
		exported, err := tree.Files.OnDisk(t.Context(), now.Home())
		if err != nil {
			t.Fatal(err)
		}
		commit, err := now.Repository(now.Home()).Commit(t.Context(), "HEAD")
		if err != nil {
			t.Fatal(err)
		}
		for what, each := range map[string]*Snapshot{
			"revision": tree.Files, "export": open(t, exported), "view": now.CommitView(t.Context(), now.Home(), commit, ""),
		} {
			if diff := cmp.Diff(before, read(t, each)); diff != "" {
				t.Errorf("after git %s, -commit +%s:\n%s", staging, what, diff)
			}
		}
		for _, changed := range tree.Changed() {
			if name := now.Name(changed); slices.ContainsFunc(unchanged, func(same string) bool { return strings.HasPrefix(name, same) }) {
				t.Errorf("after git %s, %q counts as changed", staging, name)
			}
		}
	}
}

// Each case prepares a repository so that git would miss the change that follows.
func TestChangesThatGitWouldMiss(t *testing.T) {
	peer.Require(t, "git")
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell and file modes")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for name, script := range map[string]string{
		"ignoreStat": "git config core.ignoreStat true; touch a; git add a; echo two >a",
		"deleted":    "git update-index --assume-unchanged a; rm a",
		"mode":       "chmod +x a",
		"monitor": `printf '#!/bin/sh\nprintf "token\\0"\n' >.git/monitor; chmod +x .git/monitor; git config core.fsmonitor .git/monitor
			git update-index --fsmonitor; git status; git update-index --fsmonitor-valid a; echo three >a`,
	} {
		top := t.TempDir()
		cmd := exec.Command(peer.Require(t, "sh"), "-ec",
			"git init; echo one >a; git add a; git -c user.name=t -c user.email=t@example.invalid commit -m a; "+script)
		cmd.Dir = top
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		tree := atHead(t, open(t, top))
		if was, _ := tree.Files.ReadFile("a"); len(tree.Changed()) != 1 || string(was) != "one\n" {
			t.Errorf("%s: %v has changed, and a was %q", name, tree.Changed(), was)
		}
	}
}

func TestCurrentBranch(t *testing.T) {
	peer.Require(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	top := t.TempDir()
	linked := filepath.Join(t.TempDir(), "linked")
	git := func(dir, subcommand string, args ...string) {
		command := gitcommand.Command{Dir: dir, Config: []string{"user.name=a", "user.email=a@example.com"}}
		if _, err := command.Output(t.Context(), subcommand, args...); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(dir, want string) {
		t.Helper()
		if got := open(t, dir).Repository(dir).CurrentBranch(t.Context()); got != want {
			t.Errorf("got the branch %q, want %q", got, want)
		}
	}
	git(top, "init", "--initial-branch", "release/1")
	git(top, "commit", "--allow-empty", "--message", "first")
	git(top, "worktree", "add", "-b", "topic", linked)
	expect(top, "release/1")
	expect(linked, "topic")

	for _, dir := range []string{top, linked} {
		git(dir, "checkout", "--detach")
		expect(dir, "")
	}
}
