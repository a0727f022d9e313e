package remote_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/testing/ocitest"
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
	chart, err := r.Chart(t.Context(), fetch.Chart{Repo: "https://charts.example/", Name: "web", Version: "^2", Devel: true})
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

	shop, err := newResolver(false).Source(t.Context(), fetch.Repository{URL: "https://me:pw@github.com/acme/shop", Semver: "1.x"}.Request())
	must(t, err)
	if rules, _ := shop.Files.ReadFile(shop.Files.Path(lock.SourceIgnore)); string(rules) != "*.md\n" || !strings.HasPrefix(shop.Revision(), "e83c516") {
		t.Errorf("got the rules %q at the commit %q", rules, shop.Revision())
	}
	for name, known := range map[string]bool{
		"deploy":          true,
		"deploy/no/such":  true,
		"absent.yaml":     true,
		lock.SourceIgnore: true,
		".":               false,
		"deploy2":         false,
	} {
		if lacks := shop.Lacks([]string{shop.Files.Path(name)}); (lacks == "") != known {
			t.Errorf("%s: it lacks %q", name, lacks)
		}
	}
	wantWrittenAs(t, archive.Files[0].Data)
}

// So is testdata/version3.txtar.
func TestVersion3StaysReadable(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/version3.txtar")
	must(t, err)
	inSandbox(t)
	must(t, txtar.Write(archive, "."))

	shop, err := newResolver(false).Source(t.Context(), fetch.Artifact{
		URL: "oci://registry.example/apps/shop", Semver: ">=1.0.0-0", SemverFilter: "-rc", Layer: ocitest.FluxLayer, Rules: versions.Flux,
	}.Request())
	must(t, err)
	_, err = shop.Files.ReadFile(shop.Files.Path("deploy/shop.yaml"))
	if err != nil || shop.Pin.Tag != "v1.2.0-rc.1" || !strings.HasPrefix(shop.Revision(), "sha256:24f59") {
		t.Errorf("got %v at %s", err, shop.Pin.Resolved())
	}
	wantChart(t, false, fetch.Chart{Repo: "oci://registry.example/charts", Name: "web", Version: "1.x", Rules: versions.ArgoCD}, "1.4.0")
	wantWrittenAs(t, archive.Files[0].Data)
}

func wantWrittenAs(t *testing.T, written []byte) {
	t.Helper()
	l, err := lock.Parse(written)
	must(t, err)
	if again, _ := l.Encode(); !bytes.Equal(again, written) {
		t.Errorf("it would be written as:\n%s", again)
	}
}
