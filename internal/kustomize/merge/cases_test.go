package merge_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/merge"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/yamlread"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

// A testCase is a file in testdata. It holds target.yaml, patch.yaml and perhaps
// schema.yaml or crds.yaml, followed by the results: want.yaml unless the merge
// fails, messages if there are any, and corrected.yaml if that differs.
type testCase struct {
	path string
	*txtar.Archive
}

func forEachCase(t *testing.T, test func(*testing.T, testCase)) {
	archives.Run(t, func(t *testing.T, path string, archive *txtar.Archive) {
		test(t, testCase{path, archive})
	})
}

func (c testCase) file(name string) (text string, found bool) {
	for _, f := range c.Files {
		if f.Name == name {
			return string(f.Data), true
		}
	}
	return "", false
}

// run returns the printed result, or nil on failure, and the messages.
func (c testCase) run(t *testing.T, corrected bool) (output []byte, messages string) {
	files, rep := new(source.Set), &diag.Reporter{Corrected: corrected}
	read := func(name string) []*yaml.Node {
		text, _ := c.file(name)
		docs, err := yamlread.Documents(files.Add(name, text), rep)
		if err != nil {
			t.Fatal(err)
		}
		return docs
	}
	var s *schema.Schema
	var err error
	if docs := read("schema.yaml"); len(docs) > 0 {
		if s, err = schema.Parse(docs[0], source.Of(docs[0])); err != nil {
			t.Fatal(err)
		}
	}
	if corrected {
		s = s.WithCRDs(read("crds.yaml"))
	}
	merged, err := merge.Apply(read("target.yaml")[0], read("patch.yaml")[0], s, rep)
	if err == nil {
		output = []byte{}
	}
	if merged != nil {
		output, err = emit.Append(nil, merged, rep)
	}
	diagnostics, err := rep.Conclude(files, diag.Policy{}, err)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		diagnostics = failure.Diagnostics
	}
	return output, describe(diagnostics)
}

func describe(diagnostics []diag.Diagnostic) string {
	var b strings.Builder
	for _, d := range diagnostics {
		fmt.Fprintln(&b, d)
		for _, related := range d.Related {
			fmt.Fprintf(&b, "  %s: %s\n", related.Location, related.Message)
		}
		if d.Hint != diag.RuleOf(d.Code).Hint {
			fmt.Fprintf(&b, "  %s\n", d.Hint)
		}
	}
	return b.String()
}

func TestCases(t *testing.T) {
	forEachCase(t, func(t *testing.T, c testCase) {
		got := txtar.Archive{Comment: c.Comment, Files: slices.DeleteFunc(slices.Clone(c.Files), func(f txtar.File) bool {
			return f.Name == "want.yaml" || f.Name == "messages" || f.Name == "corrected.yaml"
		})}
		output, messages := c.run(t, false)
		if output != nil {
			got.Files = append(got.Files, txtar.File{Name: "want.yaml", Data: output})
		}
		if messages != "" {
			got.Files = append(got.Files, txtar.File{Name: "messages", Data: []byte(messages)})
		}
		if corrected, _ := c.run(t, true); string(corrected) != string(output) {
			got.Files = append(got.Files, txtar.File{Name: "corrected.yaml", Data: corrected})
		}
		if *update {
			if err := os.WriteFile(c.path, txtar.Format(&got), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(txtar.Format(c.Archive)), string(txtar.Format(&got))); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	})
}

func TestCasesAgreeWithKustomize(t *testing.T) {
	kustomize := peer.Require(t, "kustomize")
	forEachCase(t, func(t *testing.T, c testCase) {
		if strings.Contains(string(c.Comment), "kustomize hangs") {
			t.Skip("there is no answer to compare with")
		}
		kustomization := "resources: [target.yaml]\npatches: [{path: patch.yaml}]\n"
		if _, found := c.file("schema.yaml"); found {
			kustomization += "openapi: {path: schema.yaml}\n"
		}
		dir := t.TempDir()
		files := append(slices.Clone(c.Files), txtar.File{Name: "kustomization.yaml", Data: []byte(kustomization)})
		if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		got, err := exec.CommandContext(ctx, kustomize, "build", dir).Output()
		want, succeeds := c.file("want.yaml")
		if diff := cmp.Diff(want, string(got)); diff != "" || succeeds != (err == nil) {
			t.Errorf("error %v, -want.yaml +kustomize:\n%s", err, diff)
		}
	})
}
