package suite

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
)

func TestOverlaysOfABrokenBaseEachGetTheirOwnError(t *testing.T) {
	options := kply.Options{FS: tree(map[string]string{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": "kind: A",
		"one/kustomization.yaml": "resources: [../base]", "two/kustomization.yaml": "resources: [../base]",
	})}
	diagnostics := func(_ *kply.Result, err error) []kply.Diagnostic {
		failure, ok := errors.AsType[*kply.Error](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		return failure.Diagnostics
	}
	builder := kply.NewBuilder(options)
	for _, dir := range []string{"one", "two", "base", "one"} {
		if diff := cmp.Diff(diagnostics(kply.Build(t.Context(), dir, options)), diagnostics(builder.Build(t.Context(), dir))); diff != "" {
			t.Errorf("%s: -alone +shared:\n%s", dir, diff)
		}
	}
}

func TestAChartInABaseIsRenderedForEachOverlaysNamespace(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for helm is a shell script")
	}
	dir := t.TempDir()
	files := tree(map[string]string{
		"helm": `#!/bin/sh
for argument; do
	case $argument in
	version) echo v3.18.0 ;;
	--namespace=*) echo "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: ${argument#*=}}}" ;;
	esac
done`,
		"base/kustomization.yaml": "helmCharts: [{name: web}]", "base/charts/web/Chart.yaml": "name: web", "base/charts/web/values.yaml": "",
		"one/kustomization.yaml": "resources: [../base]\nnamespace: one", "two/kustomization.yaml": "resources: [../base]\nnamespace: two",
	})
	files["helm"].Mode = 0o755
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	builder := kply.NewBuilder(kply.Options{External: kply.External{Helm: true, HelmCommand: filepath.Join(dir, "helm")}})
	for _, overlay := range []string{"one", "two"} {
		result, err := builder.Build(t.Context(), filepath.Join(dir, overlay))
		if err != nil {
			t.Fatal(err)
		}
		if objects := result.Resources(); len(objects) != 1 || objects[0].Id().Namespace != overlay {
			t.Errorf("%s:\n%s", overlay, result.YAML())
		}
	}
}
