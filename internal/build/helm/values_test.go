package helm

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
)

// randomValues writes a map in block style, in which keys often meet.
func randomValues(random *rand.Rand, indent string) string {
	var text strings.Builder
	if indent != "" && random.IntN(8) == 0 {
		text.WriteString(indent + "$patch: " + []string{"replace", "delete", "merge"}[random.IntN(3)] + "\n")
	}
	for _, i := range random.Perm(4)[:1+random.IntN(3)] {
		leaves := [][]string{{"1", `"1"`, "yes", "x"}, {"[]", "[1]", "[{a: null}]"}, {"{}"}, {"{}", "2"}}[i]
		leaves = append(leaves, "", "null", "~")
		text.WriteString(indent + "abcd"[i:i+1] + ":")
		if i >= 2 && len(indent) < 6 && random.IntN(4) > 0 {
			text.WriteString("\n" + randomValues(random, indent+"  "))
		} else {
			text.WriteString(" " + leaves[random.IntN(len(leaves))] + "\n")
		}
	}
	return text.String()
}

func TestOverlayAgreesWithKyaml(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parse := func(text string) *yaml.Node { return kyaml.MustParse(text).YNode() }
	merged := 0
	for range 2000 {
		base, over := randomValues(random, ""), randomValues(random, "")
		var got, want map[string]any
		theirs, theirErr := merge2.Merge(kyaml.MustParse(over), kyaml.MustParse(base), kyaml.MergeOptions{})
		ours, ourErr := overlay(parse(base), parse(over))
		if theirErr == nil && ourErr == nil {
			merged++
			theirErr, ourErr = theirs.YNode().Decode(&want), ours.Decode(&got)
		}
		if diff := cmp.Diff(want, got); diff != "" || (theirErr == nil) != (ourErr == nil) {
			t.Fatalf("base:\n%s\nover:\n%s\nkyaml: %v\noverlay: %v\n%s", base, over, theirErr, ourErr, diff)
		}
	}
	if merged < 1000 {
		t.Errorf("only %d pairs could be merged", merged)
	}
}

func TestIntegersAreSetByTheirPaths(t *testing.T) {
	got := integersIn(map[string]any{"a.b": []any{1.0, map[string]any{"c,d": int64(7)}}, "e": "8"}, "")
	if want := []string{`a\.b[1].c\,d=7`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
