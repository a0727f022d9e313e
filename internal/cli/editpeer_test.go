package cli

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/testing/peer"
)

var editSeeds = flag.Uint64("edit-seeds", 12, "how many sequences of random edits to compare with kustomize")

// editLayouts are the folders of editTree that hold the same kind of overlay, written in different ways.
func editLayouts() []string { return []string{"plain", "deprecated", "anchors", "json"} }

// editTree unpacks a repository, and returns the folder of an overlay written in the given layout.
func editTree(t *testing.T, layout string) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/edit/tree.fixture")
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range archive.Files {
		if f.Name == "layouts/"+layout {
			archive.Files[i].Name = "app/kustomization.yaml"
		}
	}
	root := t.TempDir()
	if err := txtar.Write(archive, root); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, "app")
}

// A tool is a program with its own copy of a tree.
type tool struct{ program, dir string }

func (x tool) run(dir string, args ...string) (stdout string, err error) {
	var stderr bytes.Buffer
	cmd := exec.Command(x.program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), err
}

func (x tool) kustomization() string {
	data, _ := os.ReadFile(filepath.Join(x.dir, "kustomization.yaml")) // Only to explain a failure.
	return string(data)
}

// A duet does everything with both kustomize and kply.
type duet struct {
	*testing.T
	kustomize, kply tool
}

func newDuet(t *testing.T, layout string) duet {
	t.Helper()
	return duet{t, tool{peer.Require(t, "kustomize"), editTree(t, layout)}, tool{"kply", editTree(t, layout)}}
}

// edit checks that both accept a command, or that both refuse it and kply changes nothing.
func (d duet) edit(args ...string) (accepted bool) {
	d.Helper()
	d.Logf("%q", args)
	before := d.kply.kustomization()
	_, want := d.kustomize.run(d.kustomize.dir, args...)
	_, got := d.kply.run(d.kply.dir, args...)
	if (want == nil) != (got == nil) {
		d.Fatalf("kustomize: %v\nkply: %v\non:\n%s", want, got, before)
	}
	if got != nil && d.kply.kustomization() != before {
		d.Fatal("a refused edit changed the file")
	}
	return got == nil
}

// build checks that each builds the same bytes from its own tree, or that both fail.
func (d duet) build(flags ...string) (output string) {
	d.Helper()
	args := append([]string{"build", "app"}, flags...)
	want, wantErr := d.kustomize.run(filepath.Dir(d.kustomize.dir), args...)
	got, gotErr := d.kply.run(filepath.Dir(d.kply.dir), args...)
	if diff := cmp.Diff(want, got); diff != "" || (wantErr == nil) != (gotErr == nil) {
		d.Fatalf("kustomize: %v\nkply: %v\n%s\nkustomize built:\n%s\nkply built:\n%s",
			wantErr, gotErr, diff, d.kustomize.kustomization(), d.kply.kustomization())
	}
	return got
}

// TestArgoCDSequence replays what Argo CD runs for an Application that uses every option.
func TestArgoCDSequence(t *testing.T) {
	for _, layout := range editLayouts() {
		t.Run(layout, func(t *testing.T) {
			d := newDuet(t, layout)
			firstVersion := func(x tool) string {
				said, err := x.run(x.dir, "version", "--short")
				if err != nil {
					t.Fatal(err)
				}
				return regexp.MustCompile(`v?\d+(\.\d+)*`).FindString(said)
			}
			if want, got := firstVersion(d.kustomize), firstVersion(d.kply); got != want {
				t.Errorf("the first version is %q, want %q", got, want)
			}
			for _, line := range []string{
				"edit set nameprefix -- pr-",
				"edit set namesuffix -- -42",
				"edit set image web=registry.example/web:1.10 db@sha256:24a0c4b4",
				"edit set replicas web=0 worker=12",
				"edit add label --force team:checkout release:1.10",
				"edit add label --force --without-selector managed:yes",
				"edit add label --force --without-selector --include-templates revision:1e3",
				"edit add annotation --force owner:shop link:https://example.com/a#b",
				"edit set namespace -- preview",
				"edit add component ../components/debug",
			} {
				if !d.edit(strings.Fields(line)...) {
					t.Fatalf("both refuse %s", line)
				}
			}
			output := d.build("--helm-kube-version", "1.31", "--helm-api-versions", "v1", "--helm-api-versions", "apps/v1")
			for _, want := range []string{
				"-42\n", "image: registry.example/web:1.10\n", "replicas: 12\n", `revision: "1e3"`, "namespace: preview\n", "debug",
			} {
				if !strings.Contains(output, want) {
					t.Errorf("the build lacks %q", want)
				}
			}
		})
	}
}

func TestCreateMatchesKustomize(t *testing.T) {
	for _, line := range []string{
		"create --autodetect",
		"init --autodetect --recursive --resources ../base --nameprefix 1.",
		"create --resources ../base,extra/*.yaml --namespace no --namesuffix -x --labels a:1.10,b --annotations c:d:e,c:f",
	} {
		d := newDuet(t, "none")
		if !d.edit(strings.Fields(line)...) || d.build() == "" {
			t.Errorf("%s gave nothing to compare", line)
		}
	}
}

func TestRandomEditsMatchKustomize(t *testing.T) {
	const length = 10
	peer.Require(t, "kustomize")
	built := uint64(0)
	for seed := range *editSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDuet(t, editLayouts()[seed%uint64(len(editLayouts()))])
			random := editDice{rand.New(rand.NewPCG(seed, 0))}
			for range length {
				if d.edit(random.edit()...) && d.build() != "" {
					built++
				}
			}
		})
	}
	t.Logf("%d of %d edits were accepted and built", built, *editSeeds*length)
	if !t.Failed() && built < *editSeeds*length/2 {
		t.Error("too few to say much")
	}
}

// editDice makes up edits of editTree, a few of them wrong.
type editDice struct{ *rand.Rand }

func (r editDice) one(choices ...string) string { return choices[r.IntN(len(choices))] }

// some returns each choice with a chance of one in three.
func (r editDice) some(choices ...string) []string {
	return slices.DeleteFunc(choices, func(string) bool { return r.IntN(3) > 0 })
}

func (r editDice) text() string {
	return r.one("a", "1.10", "yes", "null", "0755", "1e3", "12:30", "", "a: b", "a #b", "*a", "[a]", "a,b", `"a"`, "'a", " a ", "a=b",
		"é😀", "a\nb", "a\n", "\ta\n\n")
}

func (r editDice) key() string { return r.one("team", "tier", "owner", "example.com/a", "on") }

func (r editDice) pair() string { return r.key() + ":" + r.text() }

func (r editDice) image() string {
	return r.one("web", "db", "cache", "w.b", "web:1", "localhost:5000/job", "(web|db)") + r.one("", "", "=*", "=web", "=db", "=cache", "=mirror/x") +
		r.one("", ":*", ":1.10", ":2") + r.one("", "", "@*", "@sha256:abc")
}

func (r editDice) generated(verb string) []string {
	args := []string{verb, r.one("configmap", "secret"), r.one("settings", "settings", "other")}
	if r.IntN(4) == 0 {
		args = append(args, "--namespace="+r.one("default", "edge"))
	}
	return args
}

func (r editDice) patch() []string {
	return []string{"--patch=" + r.one(
		`[{"op": "add", "path": "/spec/paused", "value": true}]`,
		"- op: add\n  path: /spec/minReadySeconds\n  value: 5\n",
	), "--kind=Deployment", r.one("--name=", "--name=web", "--label-selector=app=web")}
}

func (r editDice) edit() []string {
	options := r.one("originAnnotations", "transformerAnnotations,originAnnotations", "unknown")
	images := []string{"set", "image", r.image(), r.image()}
	choices := [][]string{
		images, images, images,
		{"set", r.one("nameprefix", "namesuffix", "namespace"), "--", r.one("", "a-", "-1", "1.10", "no")},
		{"set", "replicas", r.one("web", "worker", "base-worker") + "=" + r.one("0", "7", "07", "x")},
		{"set", r.one("label", "annotation"), r.pair(), r.pair()},
		append([]string{"add", "label", r.pair(), r.pair()}, r.some("-f", "--without-selector")...),
		append([]string{"add", "label", "--without-selector", r.pair()}, r.some("-f", "--include-templates")...),
		append([]string{"add", "annotation", r.pair()}, r.some("--force")...),
		append([]string{"remove", r.one("label", "annotation"), r.one("team", "owner", r.key())}, r.some("-i")...),
		{"add", "resource", r.one("extra/*", "extra/a.yaml", "service.yaml", "missing.yaml")},
		{"add", "base", r.one("../other", "../base")},
		{"remove", "resource", r.one("extra/?.yaml", "service.yaml", "../other")},
		{"add", "component", r.one("../components/*", "../components/debug")},
		{"add", "generator", "../plugins/generator.yaml", "plugins/generator.conf"},
		{r.one("add", "add", "remove"), "transformer", "plugins/transformer.conf"},
		{r.one("add", "set", "remove"), "buildmetadata", options},
		append([]string{r.one("add", "add", "remove"), "patch"}, r.patch()...),
		{r.one("add", "remove"), "patch", "--path=plugins/patch.conf"},
		slices.Concat(r.generated("add"), []string{"--from-literal=" + r.key() + "=" + r.text()},
			r.some("--disableNameSuffixHash", "--from-file=*.conf")),
		append(r.generated("add"), r.one("--from-env-file=app.env", "--from-file=key=app.conf")),
		slices.Concat(r.generated("set"), []string{"--from-literal=MODE=" + r.text()}, r.some("--new-namespace=edge")),
		r.generated("remove"),
		{"fix"},
	}
	return append([]string{"edit"}, choices[r.IntN(len(choices))]...)
}
