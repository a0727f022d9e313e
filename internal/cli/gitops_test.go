package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/testing/peer"
)

// gitOpsRepository returns a folder with a copy of the examples, and a small stand-in for Argo CD's manifests.
func gitOpsRepository(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, example := range []string{"argocd", "ci"} {
		if err := os.CopyFS(filepath.Join(dir, example), os.DirFS("../../examples/"+example)); err != nil {
			t.Fatal(err)
		}
	}
	putFile(t, dir, "base/kustomization.yaml", "resources: [server.yaml]\n")
	putFile(t, dir, "base/server.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: argocd-repo-server},
spec: {template: {spec: {containers: [{name: argocd-repo-server, image: controller}]}}}}`)
	for _, component := range []string{"custom-binary", "plugin"} {
		putFile(t, dir, "overlays/"+component+"/kustomization.yaml", "resources: [../../base]\ncomponents: [../../argocd/"+component+"]\n")
	}
	return dir
}

func TestGitOpsExamples(t *testing.T) {
	dir := gitOpsRepository(t)
	mustShell(t, dir, "sh ci/render.sh rendered overlays --diagnostics github")
	// Both containers have a read-only root.
	mustShell(t, dir, "for each in rendered/overlays/*/manifests.yaml; do grep -q KPLY_CACHE $each || exit 1; done")
	for component, want := range map[string]string{"custom-binary": "mountPath: /usr/local/bin/kustomize\n", "plugin": "name: kply-plugin-"} {
		if got := mustShell(t, dir, "cat rendered/overlays/"+component+"/manifests.yaml"); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", component, want, got)
		}
	}

	var plugin struct {
		Spec struct{ Generate struct{ Command []string } }
	}
	if err := yaml.Unmarshal([]byte(mustShell(t, dir, "cat argocd/plugin/plugin.yaml")), &plugin); err != nil {
		t.Fatal(err)
	}
	generate := "cd overlays/plugin && " + strings.Join(plugin.Spec.Generate.Command, " ")
	mustShell(t, dir, generate+" | cmp - ../../rendered/overlays/plugin/manifests.yaml")

	mustShell(t, dir, "mv rendered scripted\n"+shellBlock(t, "guide/kustomize.md", "--output-tree")+"diff -r rendered scripted")
}

func TestKubebuilderMakefile(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("make is not installed")
	}
	dir := gitOpsRepository(t)
	// Like kubebuilder's, it installs over $(KUSTOMIZE) whenever that is older than bin.
	putFile(t, dir, "Makefile", "deploy: $(KUSTOMIZE)\n\tcd base && $(KUSTOMIZE) edit set image controller=$(IMG)\n"+
		"\t$(KUSTOMIZE) build overlays/custom-binary\n"+
		"$(KUSTOMIZE): bin\n\t@echo would replace $@; exit 1\nbin:\n\tmkdir bin\n")
	if got := mustShell(t, dir, shellBlock(t, "gitops.md", "make deploy")); !strings.Contains(got, "image: registry.example/operator:1.10\n") {
		t.Errorf("the image is not set:\n%s", got)
	}
}

func TestComparingCommand(t *testing.T) {
	peer.Require(t, "kustomize")
	command := strings.Replace(shellBlock(t, "guide/kustomize.md", "testing/compare"), "/path/to/your/repository", "examples/shop", 1)
	if got := mustShell(t, "../..", command); !strings.Contains(got, "3 of 3 agree") {
		t.Errorf("%s printed:\n%s", command, got)
	}
}

func TestBenchmarkCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("it links the root package's tests again")
	}
	if got := mustShell(t, "../..", shellBlock(t, "contributing/performance.md", "-bench")); !strings.Contains(got, "BenchmarkExample") {
		t.Errorf("it printed:\n%s", got)
	}
}

func TestComparisonLoop(t *testing.T) {
	peer.Require(t, "kustomize")
	dir, loop := gitOpsRepository(t), shellBlock(t, "guide/kustomize.md", "differs:")
	if got := mustShell(t, dir, loop); got != "" {
		t.Errorf("the loop printed:\n%s", got)
	}
	if got := mustShell(t, dir, "kply() { echo other; }\n"+loop); !strings.Contains(got, "differs: ./overlays/plugin\n") {
		t.Errorf("the loop misses a difference, and printed:\n%s", got)
	}
}
