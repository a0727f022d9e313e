package jsonpatch_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// TestAgainstKustomize covers what the other tests cannot: the program is built
// with older versions of the libraries.
func TestAgainstKustomize(t *testing.T) {
	kustomize := peer.Require(t, "kustomize")
	for name, patch := range map[string]string{"printed": "", "patched": "- {op: copy, from: /spec, path: /status}"} {
		t.Run(name, func(t *testing.T) {
			inputs, outputs := buildable(t, patch)
			settings := "resources: [in.yaml]\nsortOptions: {order: fifo}\n"
			if patch != "" {
				settings += fmt.Sprintf("patches: [{target: {kind: Sample}, patch: %q}]\n", patch)
			}
			dir := t.TempDir()
			for name, text := range map[string]string{"kustomization.yaml": settings, "in.yaml": strings.Join(inputs, "---\n")} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, err := exec.CommandContext(t.Context(), kustomize, "build", dir).CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %.2000s", err, out)
			}
			rest := string(out) + "---\n"
			for i, got := range outputs {
				var ok bool
				if rest, ok = strings.CutPrefix(rest, got+"---\n"); !ok {
					t.Fatalf("for\n%s\ngot\n%s\nbut kustomize goes on\n%.*s", inputs[i], got, len(got)+80, rest)
				}
			}
		})
	}
}

// buildable returns the texts of random objects that can be patched and printed, and their output.
func buildable(t *testing.T, patch string) (inputs, outputs []string) {
	objects := rapid.Custom(func(t *rapid.T) *yaml.Node { return yamltest.Object(t, 3) })
	for seed := 0; len(inputs) < 200; seed++ {
		object := objects.Example(seed)
		object.Style, object.Tag = 0, ""
		text, err := kyaml.String(object)
		if err != nil || !strings.HasSuffix(text, "\n") {
			continue
		}
		text = fmt.Sprintf("kind: Sample\nmetadata: {name: s%d}\n%s", seed, text)
		var files source.Set
		var rep diag.Reporter
		roots, err := yamlread.Documents(files.Add("in.yaml", text), &rep)
		if err == nil && patch != "" {
			roots[0], err = apply(t, &files, roots[0], patch, &rep)
		}
		if err != nil {
			continue
		}
		if out, err := emit.Append(nil, roots[0], &rep); err == nil && !slices.Contains(rep.Codes(), diag.NotPortable) {
			inputs, outputs = append(inputs, text), append(outputs, string(out))
		}
	}
	return inputs, outputs
}
