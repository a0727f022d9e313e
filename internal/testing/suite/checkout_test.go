package suite

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/randomcluster"
)

var (
	changeCount = flag.Uint64("changes", 0, "how many random changes to try each property on, in place of its usual few")
	keepDir     = flag.String("keep", "", "copy the repository of each seed that fails into this `folder`")
)

// checkout is the working folder of a test: a git repository whose HEAD is the state before a change.
type checkout struct {
	*testing.T
	randomcluster.Change
}

// forEachChange runs a subtest for each seed, with the change not yet applied.
func forEachChange(t *testing.T, count uint64, generate func(seed uint64) randomcluster.Change, test func(checkout)) {
	if testing.Short() {
		count /= 4
	}
	for seed := range cmp.Or(*changeCount, count) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := commitBefore(t, generate(seed))
			defer c.explainFailure()
			test(c)
		})
	}
}

// commitBefore makes a new working folder, with the change not yet applied.
func commitBefore(t *testing.T, change randomcluster.Change) checkout {
	git := peer.Require(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Chdir(t.TempDir())
	c := checkout{t, change}
	c.must(os.CopyFS(".", c.Before.Files))
	for _, args := range []string{
		"init --quiet --template= --initial-branch=main",
		"remote add origin " + randomcluster.URL,
		"add .",
		"-c user.name=test -c user.email=test@example.invalid commit --quiet --message=before",
	} {
		if out, err := exec.Command(git, strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", args, out)
		}
	}
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// applyChange makes the edit in the working tree. As git does, it leaves no empty folder.
func (c checkout) applyChange() {
	for _, name := range c.Paths() {
		if file := c.After.Files[name]; file != nil {
			c.must(os.MkdirAll(filepath.Dir(name), 0o777))
			c.must(os.WriteFile(name, file.Data, 0o666))
		} else {
			c.must(os.Remove(name))
			_ = os.Remove(filepath.Dir(name)) // It fails for a folder that is still in use.
		}
	}
}

func (c checkout) explainFailure() {
	if !c.Failed() {
		return
	}
	c.Logf("the edit is %q, in %v", c.Edit, c.Paths())
	if *keepDir == "" {
		c.Log("-keep FOLDER keeps the repository")
		return
	}
	c.must(os.CopyFS(filepath.Join(*keepDir, c.Name()), os.DirFS(".")))
}

// tally counts the cases that a property has met, so that it cannot pass for want of any.
type tally map[string]int

// require fails the test if one of the cases was never met. It asks that only of a run of the usual seeds.
func (n tally) require(t *testing.T, cases ...string) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(n)) {
		t.Logf("%5d %s", n[name], name)
	}
	if testing.Short() || *changeCount != 0 || strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		return
	}
	for _, name := range cases {
		if n[name] == 0 {
			t.Errorf("no seed gave the case %q", name)
		}
	}
}
