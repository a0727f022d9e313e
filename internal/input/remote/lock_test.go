package remote

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// testdata/version1.txtar is frozen: locks like it are in users' repositories.
func TestVersion1StaysReadable(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/version1.txtar")
	must(t, err)
	inSandbox(t)
	must(t, txtar.Write(archive, "."))

	wantRemote(t, false, "github.com/acme/shop//base?ref=v1.2.0", "kustomization.yaml", "resources: []\n")
	wantRemote(t, false, "git@git.example:acme/tools//current?submodules=false", ".gitignore", "*\n")
	r := newResolver(false)
	if data, err := r.File(t.Context(), "https://me:pw@files.example/crds.yaml?token=abc"); string(data) != "kind: List\n" {
		t.Errorf("file: got %q and %v", data, err)
	}
	chart, err := r.Chart(t.Context(), Chart{Repo: "https://charts.example/", Name: "web", Version: "^2", Devel: true})
	must(t, err)
	_, err = chart.ReadFile(chart.Path("web/Chart.yaml"))
	must(t, err)

	wantWrittenAs(t, archive.Files[0].Data)
}

// testdata/version2.txtar is frozen too.
func TestVersion2StaysReadable(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/version2.txtar")
	must(t, err)
	inSandbox(t)
	must(t, txtar.Write(archive, "."))

	shop, err := newResolver(false).Source(t.Context(), Repository{URL: "https://me:pw@github.com/acme/shop", Semver: "1.x"})
	must(t, err)
	if rules, _ := shop.Files().ReadFile(shop.Files().Path(SourceIgnore)); string(rules) != "*.md\n" || !strings.HasPrefix(shop.Commit(), "e83c516") {
		t.Errorf("got the rules %q at the commit %q", rules, shop.Commit())
	}
	for name, known := range map[string]bool{"deploy": true, "deploy/no/such": true, "absent.yaml": true, SourceIgnore: true, ".": false, "deploy2": false} {
		if lacks := shop.Lacks([]string{shop.Files().Path(name)}); (lacks == "") != known {
			t.Errorf("%s: it lacks %q", name, lacks)
		}
	}
	wantWrittenAs(t, archive.Files[0].Data)
}

func wantWrittenAs(t *testing.T, written []byte) {
	t.Helper()
	l, err := parseLock(written)
	must(t, err)
	if again, _ := l.encode(); !bytes.Equal(again, written) {
		t.Errorf("it would be written as:\n%s", again)
	}
}

var badLocks = map[string]string{
	"":                                     "it has no version",
	"version: 3\nremotes: {all: new}":      "it has version 3, and this kply reads up to version 2: upgrade kply",
	"version: 1\nentries: [{paths: [a]}]":  "it has version 1, and keys of version 2",
	"version: 2\nentries: [{paths: [..]}]": `entry ".." is not inside`,
	"version: 1\nextra: 1":                 "line 2: unexpected key or value",
	"version: 1\n<<<<<<< HEAD\ntrees: []":  "line 2",
	"version: 1\ntrees: [../up]":           `tree "../up" is not inside`,
	"version: 1\nremotes: [null]":          "an empty remote",

	"version: 1\nremotes: [{folder: x}]":                                "expected one of git, file and chart",
	"version: 1\nremotes: [{git: g, commit: --all, folder: x}]":         "expected a full commit id",
	"version: 1\nremotes: [{file: f, folder: ..}]":                      "not a plain name",
	"version: 1\nremotes: [{file: f, folder: x, files: {../y: z}}]":     `path "../y" is not inside`,
	"version: 1\nremotes: [{file: f, folder: x, links: {/y: z}}]":       `path "/y" is not inside`,
	"version: 1\nremotes: [{file: f, folder: x}, {file: f, folder: y}]": "f is listed twice",
}

func TestBadLocksAreRefused(t *testing.T) {
	for text, want := range badLocks {
		if _, err := parseLock([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseLock(f *testing.F) {
	for text := range badLocks {
		f.Add(text)
	}
	f.Add("version: 1\nremotes: [{file: f, folder: x, files: {y: z}}]")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := parseLock([]byte(text))
		if err != nil {
			return
		}
		for _, p := range l.Remotes {
			for name := range p.Files {
				if stored := filepath.Join(p.Folder, p.storedName(name)); !filepath.IsLocal(stored) {
					t.Errorf("%q is outside the vendor folder", stored)
				}
			}
		}
	})
}
