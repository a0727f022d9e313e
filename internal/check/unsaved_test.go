package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

func unit(name string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ` + name + `, namespace: flux-system}
spec: {interval: 1m, prune: true, path: ` + name + `, sourceRef: {kind: GitRepository, name: flux-system}}
`)}
}

func configMap(name, dataKey string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: default}\n" + dataKey + ": {key: value}\n"
}

func TestUnsavedTextRendersOnlyItsUnitAgain(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(home, fstest.MapFS{
		"cluster/web.yaml": unit("web"),
		"cluster/db.yaml":  unit("db"),
		"web/web.yaml":     {Data: []byte(configMap("web", "data"))},
		"db/db.yaml":       {Data: []byte(configMap("db", "data"))},
	}))
	files, err := snapshot.Disk(snapshot.Options{Home: home})
	must(t, err)
	defer files.Close()
	w := workspace.New(workspace.Config{Build: build.Options{Trace: true}, Review: true, KeepClusters: true})

	var previous *workspace.Evaluation
	earlier := map[string]*workspace.Target{}
	// step checks the cluster with some unsaved text, and returns the errors and the units that it had to render.
	step := func(unsaved map[string]string) (errs []diag.Diagnostic, rendered []string) {
		files = files.Edited(unsaved)
		e, err := w.Evaluate(t.Context(), files, workspace.Request{}, previous)
		must(t, err)
		result, err := check.Check(t.Context(), e, check.Options{})
		must(t, err)
		for _, target := range e.Render(t.Context(), e.Scope.Clusters[0]).Units {
			if !target.SameAs(earlier[target.Name]) {
				rendered = append(rendered, target.Unit.Name)
			}
			earlier[target.Name] = target
		}
		previous = e
		return diag.Errors(result.Findings), rendered
	}

	errs, rendered := step(nil)
	if len(errs) != 0 || len(rendered) != 2 {
		t.Fatalf("as saved: rendered %v, found %v", rendered, errs)
	}
	errs, rendered = step(map[string]string{filepath.Join(home, "web", "web.yaml"): configMap("web", "date")})
	if len(errs) != 1 || errs[0].Line != 4 || !slices.Equal(rendered, []string{"web"}) {
		t.Fatalf("with a slip in web: rendered %v, found %v", rendered, errs)
	}
	errs, rendered = step(nil)
	if len(errs) != 0 || !slices.Equal(rendered, []string{"web"}) {
		t.Fatalf("with the text dropped: rendered %v, found %v", rendered, errs)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
