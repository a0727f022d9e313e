package build

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/loader"
)

// Every kustomization here fails, each before a file that it names.
const brokenTree = `
-- app/kustomization.yaml --
resources: [missing.yaml, "https://git.example/a/b//c?ref=v1", ../base]
components: [../missing, ../component]
helmCharts: [{name: web, valuesFile: ../values.yaml, additionalValuesFiles: [more.yaml]}]
secretGenerator: [{name: s, envs: [missing.env, s.env]}]
patches: [{path: missing.yaml}, {path: patch.yaml}]
-- app/s.env --
-- app/patch.yaml --
-- base/kustomization.yaml --
resources: [missing.yaml]
transformers: [plugins.yaml]
-- base/plugins.yaml --
apiVersion: example.com/v1
kind: Function
metadata:
  name: f
  annotations: {config.kubernetes.io/function: "exec: {path: ../bin/f}"}
-- component/kustomization.yaml --
kind: Component
configurations: [missing.yaml]
replacements: [{path: replacements.yaml}]
-- component/replacements.yaml --
-- unrelated.yaml --
`

func TestReadsGoOnPastFailures(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = txtar.Write(txtar.Parse([]byte(brokenTree)), top)
	}
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Loader: loader.Options{Files: disk(t)}}
	loaded, loadErr := New(options).Load(t.Context(), filepath.Join(top, "app"))
	built, buildErr := New(options).Build(t.Context(), filepath.Join(top, "app"))
	if loadErr == nil || buildErr == nil {
		t.Fatalf("got the errors %v and %v", loadErr, buildErr)
	}
	for _, log := range []*reads.Log{loaded, built.Reads} {
		for name := range strings.FieldsSeq("app/s.env app/patch.yaml app/more.yaml app/charts/web/Chart.yaml values.yaml " +
			"base/plugins.yaml base/data.txt bin/f component/replacements.yaml unrelated.yaml") {
			if got, want := reads.NewChanges([]string{filepath.Join(top, name)}).Reach(log), name != "unrelated.yaml"; got != want {
				t.Errorf("a change to %s reaches the build: got %t", name, got)
			}
		}
	}
}

func TestBuildAsLeavesTheFolderItsOwnKustomization(t *testing.T) {
	b := New(Options{Loader: loader.Options{Files: snapshot.OfFS(fstest.MapFS{
		"app/kustomization.yaml":   {Data: []byte("resources: [a.yaml]")},
		"app/a.yaml":               {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")},
		"outer/kustomization.yaml": {Data: []byte("{namePrefix: outer-, resources: [../app]}")},
	})}})
	buildAs := func(path, resource string) (Result, error) {
		dir := b.At(b.options.Loader.Files.Abs(path))
		at := b.Files().Add("unit", "").Pos(1, 1)
		return b.BuildAs(t.Context(), dir, "kustomization.yaml", &settings.Kustomization{
			NamePrefix: settings.Text{Value: "given-", At: at}, Resources: []settings.Text{{Value: resource, At: at}},
		})
	}
	var names []string
	collect := func(result Result, err error) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, result.Objects.Resources()[0].Id().Name)
	}
	collect(buildAs("app", "a.yaml"))
	if _, err := buildAs("app", "../outer"); err == nil {
		t.Error("a folder included itself")
	}
	collect(b.Build(t.Context(), "app"))
	collect(b.Build(t.Context(), "outer"))
	if want := []string{"given-a", "a", "outer-a"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestTheHintToVendorASharedBaseNamesEachRoot(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.CopyFS(".", fstest.MapFS{
		"base/kustomization.yaml":   {Data: []byte("resources: ['file:///nowhere/shop?ref=v1']")},
		"middle/kustomization.yaml": {Data: []byte("resources: [../base]")},
		"one/kustomization.yaml":    {Data: []byte("resources: [../middle]")},
		"two/kustomization.yaml":    {Data: []byte("resources: [../middle]")},
	}); err != nil {
		t.Fatal(err)
	}
	builder := New(Options{Loader: loader.Options{Files: disk(t)}})
	for _, root := range []string{filepath.Join(dir, "one"), "two", "base", "one"} {
		_, err := builder.Build(t.Context(), root)
		failure, ok := errors.AsType[*diag.Error](diag.Resolve(builder.Files(), err))
		if !ok {
			t.Fatalf("%s: got %v", root, err)
		}
		if got, want := failure.Diagnostics[0].Hint, "`kply vendor "+filepath.Base(root)+"`"; !strings.Contains(got, want) {
			t.Errorf("%s: the hint %q lacks %s", root, got, want)
		}
	}
}

func disk(t *testing.T) *snapshot.Snapshot {
	t.Helper()
	files, err := snapshot.Disk(snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
