package merge_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/kply/kply/internal/kustomize/merge"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// TestMain sets defaults that the command line overrides, as in
// -rapid.seed=0 -rapid.checks=1000000 for a long run with a random seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type failer interface{ Fatalf(string, ...any) }

func parse(t failer, text string) *yaml.Node {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return doc.Content[0]
}

// dump writes out all of a tree that can reach the output or a later step.
func dump(n *yaml.Node) string {
	var b strings.Builder
	var write func(n *yaml.Node, indent string, isKey bool)
	write = func(n *yaml.Node, indent string, isKey bool) {
		tag := n.Tag
		if isKey || !node.IsScalar(n) {
			tag = n.ShortTag()
		}
		fmt.Fprintf(&b, "%s%s %q style=%d\n", indent, tag, n.Value, n.Style)
		for i, child := range n.Content {
			write(child, indent+"  ", node.IsMap(n) && i%2 == 0)
		}
	}
	if n != nil {
		write(n, "", false)
	}
	return b.String()
}

// oracle merges copies as kustomize does, which keeps the target, changed in place, unless there is no result.
func oracle(target, patch *yaml.Node) (*yaml.Node, error) {
	changed := kyaml.NewRNode(kyaml.CopyYNode(target))
	result, err := merge2.Merge(kyaml.NewRNode(kyaml.CopyYNode(patch)), changed,
		kyaml.MergeOptions{ListIncreaseDirection: kyaml.MergeOptionsListPrepend})
	if result == nil || err != nil {
		return nil, err
	}
	return changed.YNode(), nil
}

func parseGadgetSchema(t failer) *schema.Schema {
	s, err := schema.Parse(parse(t, gadgetSchema), source.Pos{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

// useGadgetSchema gives the schema file to kyaml, which has one schema for the whole process.
func useGadgetSchema(t failer) {
	if err := openapi.SetSchema(nil, []byte(gadgetSchema), true); err != nil {
		t.Fatalf("%v", err)
	}
}

// compareWithMerge2 applies two patches in turn to a target, here and in kyaml.
func compareWithMerge2(t failer, choose chooser, s *schema.Schema) {
	target, patches := drawDocuments(choose)
	got := parse(t, target)
	want := got
	for i, text := range patches {
		var err, wantErr error
		patch := parse(t, text)
		got, err = merge.Apply(got, patch, s, new(diag.Reporter))
		want, wantErr = oracle(want, patch)
		if diff := cmp.Diff(dump(want), dump(got)); diff != "" || (err == nil) != (wantErr == nil) {
			t.Fatalf("%s---\n%s\nerror %v, want %v\n-merge2 +Apply:\n%s", target, strings.Join(patches[:i+1], "---\n"), err, wantErr, diff)
		}
		if got == nil {
			return
		}
	}
}

func FuzzAgainstKyaml(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for range 30 {
		seed := make([]byte, 2000)
		_, _ = random.Read(seed) // It never fails.
		f.Add(seed)
	}
	s := parseGadgetSchema(f).OverBuiltin()
	f.Cleanup(openapi.ResetOpenAPI)
	openapi.Schema()
	useGadgetSchema(f)
	f.Fuzz(func(t *testing.T, choices []byte) { compareWithMerge2(t, readFrom(choices), s) })
}

func TestEqualsMerge2(t *testing.T) {
	gadgets := parseGadgetSchema(t)
	t.Cleanup(openapi.ResetOpenAPI)
	for _, c := range []struct {
		name   string
		schema *schema.Schema
		setUp  func()
	}{
		{"built-in", nil, func() {}},
		{"schema file", gadgets, func() { useGadgetSchema(t) }},
		{"schema file over built-in", gadgets.OverBuiltin(), func() { openapi.Schema(); useGadgetSchema(t) }},
	} {
		openapi.ResetOpenAPI()
		c.setUp()
		t.Run(c.name, rapid.MakeCheck(func(t *rapid.T) { compareWithMerge2(t, drawnBy(t), c.schema) }))
	}
}

func TestInputsAreNeverWritten(t *testing.T) {
	s := parseGadgetSchema(t).OverBuiltin()
	rapid.Check(t, func(t *rapid.T) {
		targetText, patches := drawDocuments(drawnBy(t))
		target, patch := parse(t, targetText), parse(t, patches[0])
		_, _ = merge.Apply(target, patch, s, &diag.Reporter{Corrected: rapid.Bool().Draw(t, "corrected")})
		if diff := cmp.Diff(parse(t, targetText), target) + cmp.Diff(parse(t, patches[0]), patch); diff != "" {
			t.Fatalf("%s---\n%s\n%s", targetText, patches[0], diff)
		}
	})
}

// A correction needs a warning to announce it, and leaves nothing to correct.
func TestCorrectsOnlyWhatItWarnsOf(t *testing.T) {
	gadgets := parseGadgetSchema(t)
	correctable := func(code diag.Code) bool { return diag.RuleOf(code).Corrected }
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom([]*schema.Schema{nil, gadgets, gadgets.OverBuiltin()}).Draw(t, "schema")
		targetText, patches := drawDocuments(drawnBy(t))
		target, patch := parse(t, targetText), parse(t, patches[0])
		fail := func(what string) { t.Fatalf("%s---\n%s\n%s", targetText, patches[0], what) }

		plain, correcting := new(diag.Reporter), &diag.Reporter{Corrected: true}
		kept, keptErr := merge.Apply(target, patch, s, plain)
		corrected, err := merge.Apply(target, patch, s, correcting)
		if slices.ContainsFunc(correcting.Codes(), correctable) {
			fail(fmt.Sprint("warned while correcting: ", correcting.Codes()))
		}
		if keptErr == nil && !slices.ContainsFunc(plain.Codes(), correctable) && (err != nil || dump(kept) != dump(corrected)) {
			fail(fmt.Sprint("corrected without a warning: ", err, cmp.Diff(dump(kept), dump(corrected))))
		}
		// Decoding fails on a repeated key, and so would printing the result.
		// Directives in the target, or in an object inside the patch, may be data.
		exempt := patch.Decode(new(any)) != nil || strings.Contains(targetText, "$patch") || strings.Contains(patches[0], "inner:")
		if text := dump(corrected); !exempt && (strings.Contains(text, `"$patch"`) || strings.Contains(text, `"$retainKeys"`)) {
			fail("a directive is printed:\n" + text)
		}
	})
}
