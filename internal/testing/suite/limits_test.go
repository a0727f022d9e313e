package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kply/kply"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func tree(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

// withObject is a tree of one manifest, with more keys for its kustomization.
func withObject(manifest, keys string) map[string]string {
	return map[string]string{"kustomization.yaml": "resources: [a.yaml]\n" + keys, "a.yaml": manifest}
}

// diamond stacks levels that each reach the next through two sides, under a key such as resources.
func diamond(levels int, header, key string, side func(name string) string) map[string]string {
	files := map[string]string{
		fmt.Sprintf("%d/kustomization.yaml", levels): header + "configMapGenerator: [{name: a}]\n",
	}
	files["kustomization.yaml"] = key + `: ["0"]` + "\n"
	for level := range levels {
		files[fmt.Sprintf("%d/kustomization.yaml", level)] = fmt.Sprintf("%s%s: [../%[3]da, ../%[3]db]\n", header, key, level)
		for _, name := range []string{"a", "b"} {
			files[fmt.Sprintf("%d%s/kustomization.yaml", level, name)] = fmt.Sprintf("%s%s: [../%d]\n%s", header, key, level+1, side(name))
		}
	}
	return files
}

func aliasBomb() string {
	var text strings.Builder
	text.WriteString(configMap + "l0: &l0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&text, "l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	return text.String()
}

// numbered repeats a text, with N counting up.
func numbered(count int, each string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(each, "N", fmt.Sprint(i)))
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	nothing := func(string) string { return "" }
	components := diamond(11, component, "components", nothing)
	components["11/kustomization.yaml"] = component + "namespace: a\n"
	chain := map[string]string{"kustomization.yaml": "resources: [d0]\n", "d150/kustomization.yaml": "resources: []\n"}
	for i := range 150 {
		chain[fmt.Sprintf("d%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../d%d]\n", i+1)
	}
	replace := func(path, options string) string {
		return "- {source: {name: a, fieldPath: data" + path + "}, targets: [{select: {name: a}, fieldPaths: [" + options + "}]}\n"
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"anchor in itself": {withObject(configMap+"x: &x [*x]\n", ""), "itself"},
		"deep nesting":     {withObject(configMap+"x: "+strings.Repeat("[", 1000)+strings.Repeat("]", 1000)+"\n", ""), "256"},
		"deep field spec": {
			withObject(configMap, "labels: [{pairs: {a: b}, fields: [{create: true, path: "+strings.Repeat("a/", 1000)+"a}]}]"),
			"256",
		},
		"deep replacement": {
			withObject(configMap+"data: {a: b}\n", "replacements:\n"+replace(".a", strings.Repeat("a.", 1000)+"a], options: {create: true}")),
			"256",
		},
		"deepening copies": {withObject(configMap+"data: "+strings.Repeat("[", 200)+strings.Repeat("]", 200), "replacements:\n"+
			replace("", strings.Repeat("a.", 200)+"a], options: {create: true}")), "deeper than"},
		"plain diamond":     {diamond(3, "", "resources", nothing), "included twice"},
		"component diamond": {components, "components are applied more than"},
		"chain of bases":    {chain, "nested more than 100 deep"},
		"malformed openapi": {map[string]string{"kustomization.yaml": "openapi: {path: s.json}\n", "s.json": `{"definitions": 1}`}, "definitions"},
		"definition in self": {
			map[string]string{
				"kustomization.yaml": "crds: [d]\n",
				"d":                  "a.A: {Schema: {properties: {kind: {}, apiVersion: {}, metadata: {$ref: a.A}}}}",
			},
			"contains itself",
		},
		"creating from a pattern": {withObject(configMap+"data: {a: b}\n", "replacements:\n"+
			replace(".a", "'list.[name=^a.+$].value'], options: {create: true}")), "from the pattern"},
		"hash of another kind": {
			withObject("kind: Widget\nmetadata:\n  name: a\n  annotations: {internal.config.kubernetes.io/needsHashSuffix: enabled}\n", ""),
			"hash suffix",
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantRefusal(t, kply.Options{FS: tree(c.files)}, c.want)
		})
	}
}

func wantRefusal(t *testing.T, options kply.Options, want string) {
	t.Helper()
	output, diagnostics := buildOutcome(t, options)
	if output != "" || len(diagnostics) == 0 {
		t.Fatal("the tree was built")
	}
	if last := diagnostics[len(diagnostics)-1]; !strings.Contains(last.Message, want) || last.File == "" || last.Line == 0 {
		t.Errorf("want a located error with %q, got:\n%s", want, describeDiagnostics(diagnostics))
	}
}

func TestFilesOutsideTheFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree(map[string]string{"app/kustomization.yaml": "resources: [link/a.yaml]\n", "outside/a.yaml": configMap})); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join("..", "outside"), filepath.Join(dir, "app", "link")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	t.Chdir(filepath.Join(dir, "app"))
	wantRefusal(t, kply.Options{}, "outside the folder")
	if output, _ := buildOutcome(t, kply.Options{LoadAnywhere: true}); output != configMap {
		t.Errorf("without the restriction, got %q", output)
	}
	// An fs.FS has nothing outside it.
	wantRefusal(t, kply.Options{FS: os.DirFS("."), LoadAnywhere: true}, "does not exist")
}

func TestFilesThatAreNotRegular(t *testing.T) {
	files := tree(withObject("", ""))
	for _, mode := range []os.FileMode{os.ModeNamedPipe, os.ModeDevice | os.ModeCharDevice} {
		files["a.yaml"].Mode = mode
		wantRefusal(t, kply.Options{FS: files}, "not a regular file")
	}
	files["a.yaml"] = &fstest.MapFile{Mode: os.ModeSymlink, Data: []byte("a.yaml")}
	wantRefusal(t, kply.Options{FS: files}, "too many symbolic links")
}
