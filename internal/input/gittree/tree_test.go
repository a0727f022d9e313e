package gittree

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

func (f files) read(t *testing.T, fsys fs.FS, dir string) files {
	t.Helper()
	entries, err := fs.ReadDir(fsys, dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := strings.TrimPrefix(dir+"/"+entries[i].Name(), "./"); {
		case name == ".git":
		case entries[i].IsDir():
			f.read(t, fsys, name)
		case entries[i].Type() == fs.ModeSymlink:
			f[name], err = fs.ReadLink(fsys, name)
			f[name] = "-> " + f[name]
		default:
			var data []byte
			data, err = fs.ReadFile(fsys, name)
			f[name] = string(data)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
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

// Whatever one name was and has become, staged or not, the Tree and its export are the commit.
func TestTreeIsTheCommit(t *testing.T) {
	peer.Require(t, "git")
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and odd file names")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	before, after, unchanged := everyChange()
	top := t.TempDir()
	git := func(args string) {
		words := strings.Fields(args)
		if _, err := repo(top).git(t.Context(), "", words[0], words[1:]...); err != nil {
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
		tree, err := Open(t.Context(), top, "HEAD")
		if err != nil {
			t.Fatal(err)
		}
		exported, err := tree.Export(t.TempDir(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, fsys := range []fs.FS{tree, os.DirFS(exported)} {
			if diff := cmp.Diff(before, files{}.read(t, fsys, ".")); diff != "" {
				t.Errorf("after git %s, -commit +%T:\n%s", staging, fsys, diff)
			}
		}
		for _, changed := range tree.Changed() {
			if name, _ := tree.Name(changed); slices.ContainsFunc(unchanged, func(same string) bool { return strings.HasPrefix(name, same) }) {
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
		cmd := exec.Command(peer.Require(t, "sh"), "-ec", "git init; echo one >a; git add a; git -c user.name=t -c user.email=t@example.invalid commit -m a; "+script)
		cmd.Dir = top
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		tree, err := Open(t.Context(), top, "HEAD")
		if err != nil {
			t.Fatal(err)
		}
		if was, _ := fs.ReadFile(tree, "a"); len(tree.Changed()) != 1 || string(was) != "one\n" {
			t.Errorf("%s: %v has changed, and a was %q", name, tree.Changed(), was)
		}
	}
}
