package suite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/budget"
)

const smallLimit = 8 << 20

func smallBudget(t *testing.T) context.Context { return budget.WithLimit(t.Context(), smallLimit) }

// wantExcess returns the place of the one error that a refusal for lack of memory has.
func wantExcess(t *testing.T, err error) string {
	t.Helper()
	failure, ok := errors.AsType[*kply.Error](err)
	if !ok || len(failure.Diagnostics) != 1 || !errors.Is(err, budget.ErrExceeded) || failure.Diagnostics[0].Line == 0 {
		t.Fatalf("want one located error about memory, got %.300v", err)
	}
	return failure.Diagnostics[0].Location.String()
}

func withFile(files map[string]string, name, text string) map[string]string {
	files = maps.Clone(files)
	files[name] = text
	return files
}

// multiplyingTrees are small, and each would take far more than smallLimit.
func multiplyingTrees() map[string]map[string]string {
	var (
		long    = strings.Repeat("x", 50_000)
		many    = numbered(1000, "---\n{kind: A, metadata: {name: aN}, x: {a: b}}\n")
		wide    = "kind: A\nmetadata: {name: a}\ntext: " + long + "\ncontainers: [" + strings.Repeat("{image: i, v: x},", 2000) + "]\n"
		renamed = diamond(30, "", "resources", func(name string) string { return "namePrefix: " + name + "\n" })
	)
	copyText := func(target string) string {
		return "replacements: [{source: {name: a, fieldPath: text}, targets: [{select: {name: a}, " + target + "}]}]"
	}
	return map[string]map[string]string{
		"a large file":       withObject(configMap+"# "+strings.Repeat(long, 100), ""),
		"tiny items":         withObject(configMap+"x: ["+strings.Repeat("1,", 400_000)+"]", ""),
		"tiny items, slowly": withObject(configMap+"x: &x ["+strings.Repeat("1,", 400_000)+"]", ""),
		"aliases":            withObject(aliasBomb(), ""),
		"warnings":           withObject(configMap+"x: ["+strings.Repeat("2001-01-01,", 10_000)+"]", ""),
		"indentation": withObject(configMap+
			"x: "+strings.Repeat("{a: ", 200)+`"`+strings.Repeat(`a\n`, 200_000)+`"`+strings.Repeat("}", 200), ""),
		"a diamond":        renamed,
		"empty settings":   withObject(configMap, "helmCharts: ["+strings.Repeat("{},", 30_000)+"]"),
		"an env file":      withFile(withObject(configMap, "configMapGenerator: [{name: b, envs: [e]}]"), "e", strings.Repeat("a\n", 400_000)),
		"one file, often":  withFile(withObject(configMap, "secretGenerator:\n"+numbered(400, "- {name: bN, files: [f]}\n")), "f", long),
		"a prefix":         withObject(many, "namePrefix: "+long+long),
		"labels":           withObject(many, "commonLabels: {"+numbered(1000, "kN: v,")+"}"),
		"labels in a list": withObject(wide, "labels: [{pairs: {"+numbered(1000, "kN: v,")+"}, fields: [{path: containers/l, create: true}]}]"),
		"an image":         withObject(wide, "images: [{name: i, newTag: "+long+"}]"),
		"a merge patch": withObject(many,
			"patches: [{target: {kind: A}, patch: '{kind: A, metadata: {name: a}, x: {"+numbered(1000, "kN: v,")+"}}'}]"),
		"copies": withObject(many,
			"patches:\n- target: {kind: A}\n  patch: |\n"+numbered(10, "    - {op: copy, from: /x, path: /x/cN}\n")),
		"a replacement":  withObject(wide, copyText("fieldPaths: [containers.*.v], options: {delimiter: '-', index: 1}")),
		"a doubling map": withObject(configMap+"text: {a: b}\n", copyText("fieldPaths: ["+numbered(40, "text.cN,")+"], options: {create: true}")),
		"a doubling string": withObject(configMap+"text: b\n",
			copyText("fieldPaths: ["+numbered(40, "text,")+"], options: {delimiter: '-', index: -1}")),
		"vars": withObject("kind: A\nmetadata: {name: a, annotations: {a: '"+
			strings.Repeat("$(V)", 2000)+"'}}\ntext: "+long, "vars: [{name: V, objref: {kind: A, name: a}, fieldref: {fieldPath: text}}]"),
		"a path in a string": withObject(configMap+"text: '["+strings.Repeat("1,", 400_000)+"]'",
			"replacements: [{sourceValue: a, targets: [{select: {name: a}, fieldPaths: [text.0]}]}]"),
	}
}

func TestWhatMultipliesIsRefusedBeforeItIsMade(t *testing.T) {
	for name, files := range multiplyingTrees() {
		t.Run(name, func(t *testing.T) {
			options := kply.Options{FS: tree(files)}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := kply.Build(smallBudget(t), ".", options)
			runtime.ReadMemStats(&after)
			t.Log(name, wantExcess(t, err))
			// Garbage counts here too.
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 5*smallLimit {
				t.Errorf("%d MiB were allocated", allocated>>20)
			}
		})
	}
}

// fleet has bases that each cost about a tenth of smallLimit, and a root that takes them all.
func fleet(count int) map[string]string {
	files := map[string]string{"kustomization.yaml": "resources: [" + numbered(count, "bN,") + "]"}
	for i := range count {
		files[fmt.Sprintf("b%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [a.yaml]\nnamePrefix: b%d-", i)
		files[fmt.Sprintf("b%d/a.yaml", i)] = numbered(200, "---\n{kind: A, metadata: {name: aN}}\n")
	}
	return files
}

func TestARefusalDependsOnTheInputAlone(t *testing.T) {
	// With 15 bases the limit is passed while they are applied, and with 40 while they are loaded.
	for _, count := range []int{15, 40} {
		options := kply.Options{FS: tree(fleet(count))}
		_, err := kply.Build(smallBudget(t), ".", options)
		wantExcess(t, err)
		builder := kply.NewBuilder(options)
		var builds sync.WaitGroup
		for i := range count {
			builds.Go(func() {
				if _, err := builder.Build(smallBudget(t), fmt.Sprint("b", i)); err != nil {
					t.Errorf("a sound build is refused for what the others took: %v", err)
				}
				if i%5 != 0 {
					return
				}
				if _, again := builder.Build(smallBudget(t), "."); again == nil || again.Error() != err.Error() {
					t.Errorf("alone: %v\namong others: %v", err, again)
				}
			})
		}
		builds.Wait()
		if _, err := builder.Build(t.Context(), "."); err != nil {
			t.Errorf("a refusal was kept for a build that can afford more: %v", err)
		}
	}
}

func TestEditsThatReplaceEachOtherCostLittle(t *testing.T) {
	files := withObject(numbered(200, "---\n{kind: A, metadata: {name: aN}}\n"), "labels:\n"+numbered(50, "- pairs: {a: vN}\n"))
	if _, err := kply.Build(smallBudget(t), ".", kply.Options{FS: tree(files)}); err != nil {
		t.Error(err)
	}
	// An explanation keeps them all.
	_, err := kply.Explain(smallBudget(t), ".", "A/a1", kply.ExplainOptions{Options: kply.Options{FS: tree(files)}})
	wantExcess(t, err)
}

func TestWorkAfterABuildIsPaidForToo(t *testing.T) {
	options := kply.Options{FS: tree(withObject(configMap+"x: ["+strings.Repeat("1,", 42_000)+"]", ""))}
	built, err := kply.Build(smallBudget(t), ".", options)
	if err != nil {
		t.Fatal(err)
	}
	manifests := kply.Manifests{Built: built}
	for name, work := range map[string]func(kply.Options) (any, error){
		"save-config":  func(o kply.Options) (any, error) { o.SaveConfig = true; return kply.Build(smallBudget(t), ".", o) },
		"validate":     func(o kply.Options) (any, error) { o.Validate = true; return kply.Build(smallBudget(t), ".", o) },
		"plan":         func(kply.Options) (any, error) { return kply.Plan(manifests, kply.PlanOptions{}) },
		"last-applied": func(kply.Options) (any, error) { return kply.ViewLastApplied(manifests) },
		"patch": func(kply.Options) (any, error) {
			return kply.Patch(manifests, kply.InputFile{Data: []byte("{}")}, kply.PatchOptions{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := work(options)
			wantExcess(t, err)
		})
	}
}

func TestAProgramThatNeverStopsPrinting(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the function is a shell script")
	}
	for _, script := range []string{"yes", "yes >&2"} {
		dir := t.TempDir()
		files := tree(map[string]string{
			"f.sh": "#!/bin/sh\nexec " + script, "kustomization.yaml": "generators: [f.yaml]",
			"f.yaml": "apiVersion: e/v1\nkind: F\nmetadata: {name: f, annotations: {config.kubernetes.io/function: 'exec: {path: ./f.sh}'}}",
		})
		files["f.sh"].Mode = 0o755
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		_, err := kply.Build(smallBudget(t), dir, kply.Options{External: kply.External{Plugins: true, Exec: true}})
		if at := wantExcess(t, err); !strings.HasSuffix(at, "f.yaml:1:1") {
			t.Errorf("%s: the error is at %s", script, at)
		}
	}
}
