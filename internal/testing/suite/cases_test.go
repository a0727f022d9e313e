package suite

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/testing/peer"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A case is one archive under caseFolder: a tree whose root is built, and under
// want/ what comes of it. Results that are not listed must be empty, and
// want/corrected is listed only where it differs from want/output.
const (
	caseFolder = top + "/internal/build/testdata/"
	wantPrefix = "want/"
)

func eachCase(t *testing.T, run func(t *testing.T, path string, archive *txtar.Archive)) {
	archives.RunMatching(t, caseFolder+"*/*.txtar", func(t *testing.T, path string, archive *txtar.Archive) {
		t.Parallel()
		run(t, path, archive)
	})
}

func treeOf(archive *txtar.Archive) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, f := range archive.Files {
		tree[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	return tree
}

// outcome builds the root of a tree. A failed build has no output.
func buildOutcome(t *testing.T, options kply.Options) (output string, diagnostics []kply.Diagnostic) {
	t.Helper()
	result, err := kply.Build(t.Context(), ".", options)
	if err == nil {
		return string(result.YAML()), result.Warnings
	}
	failure, ok := errors.AsType[*kply.Error](err)
	if !ok {
		t.Fatalf("not an *Error: %v", err)
	}
	return "", failure.Diagnostics
}

func describeDiagnostics(diagnostics []kply.Diagnostic) string {
	var text strings.Builder
	for _, d := range diagnostics {
		fmt.Fprintln(&text, d)
		if d.Source != "" && d.Severity != kply.SeverityNote {
			fmt.Fprintln(&text, "  |", d.Source)
		}
		for _, related := range d.Related {
			fmt.Fprintf(&text, "  %s: %s\n", related.Location, related.Message)
		}
		if d.Hint != "" {
			fmt.Fprintln(&text, "  hint:", d.Hint)
		}
		for _, entry := range d.Via {
			fmt.Fprintln(&text, "  via", entry)
		}
	}
	return filepath.ToSlash(text.String())
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, path string, archive *txtar.Archive) {
		tree := treeOf(archive)
		output, diagnostics := buildOutcome(t, kply.Options{FS: tree})
		corrected, _ := buildOutcome(t, kply.Options{FS: tree, Corrected: true})
		if corrected == output {
			corrected = ""
		}
		got := &txtar.Archive{Comment: archive.Comment, Files: slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
			return strings.HasPrefix(f.Name, wantPrefix)
		})}
		for _, result := range [][2]string{{"output", output}, {"diagnostics", describeDiagnostics(diagnostics)}, {"corrected", corrected}} {
			if result[1] != "" {
				got.Files = append(got.Files, txtar.File{Name: wantPrefix + result[0], Data: []byte(result[1])})
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(got), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(txtar.Format(archive)), string(txtar.Format(got))); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	})
}

// TestCasesAgainstKustomize keeps -update honest.
func TestCasesAgainstKustomize(t *testing.T) {
	kustomize := peer.Require(t, "kustomize")
	eachCase(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		tree := treeOf(archive)
		wanted := func(name string) string {
			data, _ := tree.ReadFile(wantPrefix + name) // A result that is not listed is empty.
			return string(data)
		}
		output, complaint, ok := runKustomize(t, kustomize, tree)
		switch {
		case strings.Contains(wanted("diagnostics"), "[not-portable]"):
			if ok && string(output) == wanted("output") {
				t.Error("kustomize builds this the same way, so it is portable")
			}
		case ok == strings.Contains(wanted("diagnostics"), "error: "):
			t.Errorf("kustomize succeeds: %t, and says: %s", ok, complaint)
		default:
			if diff := cmp.Diff(string(output), wanted("output")); diff != "" {
				t.Errorf("-kustomize +want:\n%s", diff)
			}
		}
	})
}
