package suite

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/randomtree"
)

// treeChanges is how many random changes of trees to try.
func treeChanges() uint64 { return cmp.Or(*changeCount, 120) }

// change is a random tree before and after one of its files was edited, added or deleted.
type change struct {
	file          string
	before, after fstest.MapFS
}

func randomChange(seed uint64) change {
	r := rand.New(rand.NewPCG(seed, 1))
	c := change{before: randomtree.New(seed)}
	// A folder that reads the rest through patterns, and one that reads none of it.
	c.before["all/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: ['*.yaml', '../roo*']\n")}
	c.before["all/own.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: own}\n")}
	c.before["apart/kustomization.yaml"] = &fstest.MapFile{Data: []byte("configMapGenerator: [{name: apart}]\n")}
	c.after = maps.Clone(c.before)
	names := slices.Sorted(maps.Keys(c.before))
	c.file = names[r.IntN(len(names))]
	text := string(c.before[c.file].Data)
	switch lines := slices.Collect(strings.Lines(text)); r.IntN(10) {
	case 0:
		delete(c.after, c.file)
		return c
	case 1:
		c.file = path.Join([]string{"all", path.Dir(c.file)}[r.IntN(2)], []string{"new.yaml", "kustomization.yml"}[r.IntN(2)])
		text = "apiVersion: v1\nkind: Namespace\nmetadata: {name: new}\n"
	case 2:
		text = "# Only a comment.\n" + text
	case 3, 4:
		if len(lines) > 0 {
			i := r.IntN(len(lines))
			text = strings.Join(slices.Delete(lines, i, i+1), "")
		}
	default:
		if ends := regexp.MustCompile(`(?m)\w["']?[,}\]]*$`).FindAllStringIndex(text, -1); ends != nil {
			at := ends[r.IntN(len(ends))][0] + 1
			text = text[:at] + "1" + text[at:]
		}
	}
	c.after[c.file] = &fstest.MapFile{Data: []byte(text)}
	return c
}

// outputs builds every kustomization of a tree on its own. A failure is the output "failed".
func outputs(t *testing.T, tree fstest.MapFS) map[string]string {
	all := map[string]string{}
	for name, file := range tree {
		if !strings.HasPrefix(path.Base(name), "kustomization.") || strings.Contains(string(file.Data), "kind: Component\n") {
			continue
		}
		all[path.Dir(name)] = failed
		if result, err := kply.Build(t.Context(), path.Dir(name), kply.Options{FS: tree}); err == nil {
			all[path.Dir(name)] = string(result.YAML())
		}
	}
	return all
}

const failed = "failed"

func writeTree(t *testing.T, dir string, tree fstest.MapFS) {
	t.Helper()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
}

// apply makes the change in a copy of the tree from before it.
func (c change) apply(t *testing.T, dir string) {
	t.Helper()
	var err error
	if file, ok := c.after[c.file]; ok {
		err = os.WriteFile(filepath.Join(dir, c.file), file.Data, 0o666)
	} else {
		err = os.Remove(filepath.Join(dir, c.file))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// balance makes sure that a property was put to the test both ways.
type balance map[bool]int

func (n balance) check(t *testing.T, what string) {
	t.Helper()
	if t.Logf("%s: %d times true, %d times false", what, n[true], n[false]); min(n[true], n[false])*20 < n[true]+n[false] {
		t.Error("that is too one-sided to show much")
	}
}

func TestAChangeAltersOnlyTheAffectedBuilds(t *testing.T) {
	listed, altered := balance{}, balance{}
	for seed := range treeChanges() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c, dir := randomChange(seed), t.TempDir()
			writeTree(t, dir, c.before)
			t.Chdir(dir)
			before, after := outputs(t, c.before), outputs(t, c.after)
			check := func(when string, present map[string]string) {
				affected, err := kply.Affected(t.Context(), ".", []string{c.file}, kply.Options{})
				if err != nil {
					t.Fatal(err)
				}
				for folder := range present {
					isListed, isAltered := slices.Contains(affected, filepath.FromSlash(folder)), before[folder] != after[folder]
					listed[isListed]++
					altered[isAltered]++
					if isAltered && !isListed || isListed && folder == "apart" && path.Dir(c.file) != folder {
						t.Errorf("%s changing %s, affected is %v; %s is altered: %t", when, c.file, affected, folder, isAltered)
					}
				}
			}
			check("before", before)
			c.apply(t, dir)
			check("after", after)
		})
	}
	listed.check(t, "listed")
	altered.check(t, "altered")
}

func TestDiffIsEmptyExactlyWhenTheObjectsAreEqual(t *testing.T) {
	equal := balance{}
	for seed := range treeChanges() {
		c, both := randomChange(seed), fstest.MapFS{}
		for side, tree := range map[string]fstest.MapFS{"old": c.before, "new": c.after} {
			for name, file := range tree {
				both[path.Join(side, name)] = file
			}
		}
		before, after := outputs(t, c.before), outputs(t, c.after)
		for folder, was := range before {
			result, err := kply.Diff(t.Context(), "old/"+folder, "new/"+folder, kply.DiffOptions{Options: kply.Options{FS: both}})
			is, ok := after[folder]
			if !ok || was == failed || is == failed {
				if ok && err == nil {
					t.Errorf("seed %d: %s does not build, yet Diff succeeds", seed, folder)
				}
				continue
			}
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if equal[was == is]++; (was == is) != (len(result.Builds) == 0) {
				t.Errorf("seed %d: the outputs of %s are equal: %t, and the diff is %+v", seed, folder, was == is, result.Builds)
			}
			for _, build := range result.Builds {
				checkSources(t, seed, both, build)
			}
		}
	}
	equal.check(t, "equal")
}

// checkSources asks that every change says something, and names a line that exists on its own side.
func checkSources(t *testing.T, seed uint64, tree fstest.MapFS, build kply.BuildDiff) {
	t.Helper()
	exists := func(side string, at kply.Location) bool {
		file, ok := tree[filepath.ToSlash(at.File)]
		return ok && strings.HasPrefix(at.File, side) && at.Line <= strings.Count(string(file.Data), "\n")+1
	}
	for _, object := range build.Objects {
		if len(object.Fields) == 0 && object.OldName == "" && !exists("new", object.Source) && !exists("old", object.OldSource) {
			t.Errorf("seed %d: %s is %s, with no field and no line", seed, object.Ref, object.Op)
		}
		for _, field := range object.Fields {
			if field.Op != "removed" && !exists("new", field.Source) || field.Op != "added" && !exists("old", field.OldSource) {
				t.Errorf("seed %d: %s of %s is %s at %q and %q", seed, field.Path, object.Ref, field.Op, field.Source, field.OldSource)
			}
		}
	}
}

func TestDiffAgainstListsExactlyTheAlteredBuilds(t *testing.T) {
	git, empty := peer.Require(t, "git"), balance{}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for seed := range treeChanges() / 3 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c, dir := randomChange(seed), t.TempDir()
			writeTree(t, dir, c.before)
			t.Chdir(dir)
			for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm tree"} {
				if out, err := exec.Command(git, strings.Fields(args)...).CombinedOutput(); err != nil {
					t.Fatalf("git %s: %s", args, out)
				}
			}
			c.apply(t, dir)
			before, after := outputs(t, c.before), outputs(t, c.after)
			var want, got []string
			breaks := false
			for _, folder := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
				if before[folder] != after[folder] {
					want, breaks = append(want, filepath.FromSlash(folder)), breaks || after[folder] == failed
				}
			}
			result, err := kply.DiffAgainst(t.Context(), "HEAD", nil, kply.DiffOptions{})
			if (err != nil) != breaks {
				t.Fatalf("changing %s breaks a build: %t, and the error is: %v", c.file, breaks, err)
			} else if breaks {
				return
			}
			for _, build := range result.Builds {
				got = append(got, build.Dir)
			}
			slices.Sort(want)
			if empty[got == nil]++; !slices.Equal(got, slices.Compact(want)) {
				t.Errorf("changing %s alters %v, and the diff has %v", c.file, slices.Compact(want), got)
			}
		})
	}
	empty.check(t, "empty")
}

func BenchmarkDiff(b *testing.B) {
	options := kply.DiffOptions{Options: kply.Options{FS: os.DirFS(top + "/examples/shop")}}
	for b.Loop() {
		if _, err := kply.Diff(b.Context(), "overlays/staging", "overlays/production", options); err != nil {
			b.Fatal(err)
		}
	}
}
