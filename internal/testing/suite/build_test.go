package suite

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/randomtree"
)

// TestBuilderEqualsSeparateBuilds builds every folder of random trees at once
// with one Builder, whose bases they share.
func TestBuilderEqualsSeparateBuilds(t *testing.T) {
	transcript := func(result *kply.Result, err error) string {
		if err != nil {
			return err.Error()
		}
		return string(result.YAML()) + describeDiagnostics(result.Warnings)
	}
	for seed := range uint64(60) {
		options := kply.Options{FS: randomtree.New(seed), Corrected: seed%4 == 0}
		files, _ := fs.Glob(options.FS, "*/kustomization.yaml")
		builder := kply.NewBuilder(options)
		var builds sync.WaitGroup
		for _, file := range slices.Concat(files, files) {
			builds.Go(func() {
				shared := transcript(builder.Build(t.Context(), path.Dir(file)))
				if diff := cmp.Diff(transcript(kply.Build(t.Context(), path.Dir(file), options)), shared); diff != "" {
					t.Errorf("seed %d, %s: -alone +shared:\n%s", seed, file, diff)
				}
			})
		}
		builds.Wait()
	}
}

// TestCorrectedChangesOnlyWhatIsWarnedOf holds --corrected to the warnings of the plain build.
func TestCorrectedChangesOnlyWhatIsWarnedOf(t *testing.T) {
	for seed := range uint64(300) {
		files := randomtree.New(seed)
		plain, err := kply.Build(t.Context(), randomtree.Root, kply.Options{FS: files})
		if err != nil || slices.ContainsFunc(plain.Warnings, func(d kply.Diagnostic) bool { return diag.RuleOf(d.Code).Corrected }) {
			continue
		}
		corrected, err := kply.Build(t.Context(), randomtree.Root, kply.Options{FS: files, Corrected: true})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if diff := cmp.Diff(string(plain.YAML()), string(corrected.YAML())); diff != "" {
			t.Errorf("seed %d: -plain +corrected:\n%s", seed, diff)
		}
	}
}

// watchedFS tells of each file that is read.
type watchedFS struct {
	fs.FS
	opened func(name string)
}

func (w watchedFS) ReadFile(name string) ([]byte, error) {
	w.opened(name)
	return fs.ReadFile(w.FS, name)
}

func TestBuilderReadsEachFileOnce(t *testing.T) {
	var seen sync.Map
	builder := kply.NewBuilder(kply.Options{FS: watchedFS{os.DirFS(top + "/examples/shop"), func(name string) {
		if _, again := seen.LoadOrStore(name, true); again {
			t.Errorf("%s is read twice", name)
		}
	}}})
	for _, dir := range []string{"overlays/staging", "overlays/production", "base", "overlays/staging"} {
		if _, err := builder.Build(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
	}
	if _, ok := seen.Load("base/web.yaml"); !ok {
		t.Error("no reads were seen")
	}
}

func TestCancellingLeavesTheBuilderUsable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	builder := kply.NewBuilder(kply.Options{FS: watchedFS{os.DirFS(top + "/examples/shop"), func(name string) {
		if name == "base/web.yaml" {
			cancel()
		}
	}}})
	if _, err := builder.Build(ctx, "overlays/staging"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if _, err := builder.Build(t.Context(), "overlays/staging"); err != nil {
		t.Fatal(err)
	}
}

func TestBuildsThatEnterOneCycleFromBothEnds(t *testing.T) {
	files := tree(map[string]string{"a/kustomization.yaml": "resources: [../b]\n", "b/kustomization.yaml": "resources: [../a]\n"})
	for range 200 {
		builder := kply.NewBuilder(kply.Options{FS: files})
		var builds sync.WaitGroup
		for _, dir := range []string{"a", "b"} {
			builds.Go(func() {
				if _, err := builder.Build(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "cycle") {
					t.Errorf("got %v", err)
				}
			})
		}
		builds.Wait()
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	_, err := kply.Build(t.Context(), "base", kply.Options{FS: watchedFS{os.DirFS(top + "/examples/shop"), func(string) { panic("broken") }}})
	if _, ok := errors.AsType[*kply.Error](err); !ok || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
}

func TestMissingFileIsErrNotExist(t *testing.T) {
	if _, err := kply.Build(t.Context(), "nowhere", kply.Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestWriteToEqualsYAML(t *testing.T) {
	result, err := kply.Build(t.Context(), top+"/examples/shop/overlays/production", kply.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	if n, err := result.WriteTo(&written); err != nil || n != int64(written.Len()) || !bytes.Equal(written.Bytes(), result.YAML()) {
		t.Errorf("wrote %d of %d bytes: %v", n, len(result.YAML()), err)
	}
}

// FuzzBuild reaches every parser of a build: of kustomizations, manifests,
// patches, env files, field paths, field specs and definitions.
func FuzzBuild(f *testing.F) {
	const object = configMap + "data: {a: b, doc: '{\"x\": [1]}'}\nlist: [{name: a}]\n"
	for keys, other := range map[string]string{
		"configMapGenerator: [{name: b, envs: [other], literals: [x='y'], files: [k=other]}]": "\uFEFF A=1\r\n#\nB",
		"patches: [{path: other, target: {name: a.*, labelSelector: '!x'}}]":                  `[{"op": "move", "from": "/data/a", "path": "/list/-"}]`,
		"patchesStrategicMerge: [other]\nnamePrefix: p-":                                      configMap + "data: {$patch: replace}\n",
		"replacements: [{path: other}]": "source: {name: a}\n" +
			"targets: [{select: {}, fieldPaths: ['list.[name=a].x', data.doc.x.0], options: {create: true}}]",
		"configurations: [other]\ncommonLabels: {a: b}": `commonLabels: [{path: 'list[]/x\/y', create: true}]`,
		"crds: [other]\nnamespace: n": "a.A: {Schema: {properties: {kind: {}, apiVersion: {}, " +
			"metadata: {x-kubernetes-identity: ''}}}}",
		"transformers: [other]": "{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: v}, " +
			"targets: [{fieldPath: 'list/[name=b]/x'}]}",
		"vars: [{name: V, objref: {version: v1, kind: ConfigMap, name: a}, fieldref: {fieldpath: 'list[0].name'}}]\ncommonAnnotations: {a: $(V)}": "",
		"images: [{name: a, newTag: b}]\nbuildMetadata: [originAnnotations]":                                                                      "",
	} {
		f.Add(keys, object, other)
	}
	f.Fuzz(func(t *testing.T, keys, manifest, other string) {
		files := withObject(manifest, keys)
		files["other"] = other
		for _, corrected := range []bool{false, true} {
			_, diagnostics := buildOutcome(t, kply.Options{FS: tree(files), Corrected: corrected})
			for _, d := range diagnostics {
				if d.File == "" || strings.Contains(d.Message, "kply has a bug") {
					t.Fatal(describeDiagnostics(diagnostics))
				}
			}
		}
	})
}
