package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomtree"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// throughMap makes each object afresh from its Map, after an edit of that.
func throughMap(action string, edit func(object map[string]any)) transformers.Transformer {
	return transformers.Each(action, func(r *resource.Resource) (*resource.Resource, error) {
		object, err := r.Map()
		if err != nil {
			return nil, err
		}
		edit(object)
		return resource.FromMap(object)
	})
}

func TestATransformerCannotWriteToWhatBuildsShare(t *testing.T) {
	var scribble func(n *yaml.Node)
	scribble = func(n *yaml.Node) {
		if n.Value == "kept" {
			n.Value = "spoilt"
		}
		for _, child := range n.Content {
			scribble(child)
		}
	}
	calls := 0
	builder := kply.NewBuilder(kply.Options{
		FS: tree(map[string]string{
			"base/kustomization.yaml": "resources: [a.yaml]\ncommonAnnotations: {b: kept}", "base/a.yaml": configMap + "data: {a: kept}",
			"one/kustomization.yaml": "resources: [../base]", "two/kustomization.yaml": "resources: [../base]",
		}),
		Transformers: []transformers.Transformer{func(m *resmap.ResMap) error {
			if calls++; calls == 1 {
				scribble(m.Resources()[0].Node())
			}
			return nil
		}},
	})
	for i, dir := range []string{"one", "two", "one", "base"} {
		result, err := builder.Build(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		if spoilt := strings.Contains(string(result.YAML()), "spoilt"); spoilt != (i == 0) {
			t.Errorf("build %d, of %s:\n%s", i, dir, result.YAML())
		}
	}
}

// Hashes, references and values must all come through.
func TestObjectsMadeAfreshBuildTheSame(t *testing.T) {
	compared := 0
	for seed := range uint64(60) {
		options := kply.Options{FS: randomtree.New(seed)}
		want, err := kply.Build(t.Context(), randomtree.Root, options)
		if err != nil {
			continue
		}
		compared++
		options.Transformers = []transformers.Transformer{throughMap("copy", func(map[string]any) {})}
		got, err := kply.Build(t.Context(), randomtree.Root, options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if diff := cmp.Diff(string(want.YAML()), string(got.YAML())); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
	if compared < 10 {
		t.Errorf("only %d trees built", compared)
	}
}

func TestExplainShowsTheStepsOfAProgram(t *testing.T) {
	options := kply.Options{
		FS: tree(withObject(configMap+"data:\n  kept: a\n  changed: b\n", "")),
		Transformers: []transformers.Transformer{
			transformers.AddPrefix("p-"),
			throughMap("tune", func(object map[string]any) { object["data"].(map[string]any)["changed"] = "c" }),
			transformers.ApplyPatch("- {op: remove, path: /data/changed}", &transformers.Target{}),
			func(m *resmap.ResMap) error {
				objects, err := loader.Parse("more.yaml", []byte("kind: Note\nmetadata: {name: added}"))
				return errors.Join(err, m.Append(resource.Step{Action: "add note"}, objects...))
			},
		},
	}
	for question, want := range map[[2]string][]string{
		{"ConfigMap/a", "metadata.name"}: {"a.yaml:4:9 resources a", "Options.Transformers[0] namePrefix p-a"},
		{"ConfigMap/a", "data.kept"}:     {"a.yaml:6:9 resources a"},
		{"ConfigMap/a", "data.changed"}:  {"a.yaml:7:12 resources b", "Options.Transformers[1] tune c", "Options.Transformers[2] patches <nil>"},
		{"Note/added", "kind"}:           {"Options.Transformers[3] add note Note"},
	} {
		explanation, err := kply.Explain(t.Context(), ".", question[0], kply.ExplainOptions{Options: options, Field: question[1]})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, step := range explanation.Steps {
			got = append(got, fmt.Sprintf("%s %s %v", step.Location, step.Action, step.Value))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
}

func TestFailuresOfAProgramsTransformer(t *testing.T) {
	failure := errors.New("no owner")
	parseFailure := func(*resmap.ResMap) error {
		_, err := loader.Parse("more.yaml", []byte("\n\nkind: A"))
		return err
	}
	for want, transformer := range map[string]transformers.Transformer{
		`a.yaml:1:1: error: applying audit to ConfigMap "a": no owner`: transformers.Each("audit",
			func(*resource.Resource) (*resource.Resource, error) { return nil, failure }),
		"Options.Transformers[0]: error: no owner":                                     func(*resmap.ResMap) error { return failure },
		"Options.Transformers[0]: error: the transformer panicked: oops":               func(*resmap.ResMap) error { panic("oops") },
		"Options.Transformers[0]: error: the transformer is nil":                       nil,
		"Options.Transformers[0]: error: more.yaml:3:1: error: A has no metadata.name": parseFailure,
	} {
		_, err := kply.Build(t.Context(), ".", kply.Options{
			FS:           tree(withObject(configMap, "")),
			Transformers: []transformers.Transformer{transformer},
		})
		if err == nil || err.Error() != want || errors.Is(err, failure) != strings.HasSuffix(want, failure.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
