package kyaml_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kply/kply"
	"github.com/kply/kply/transformers"
	"github.com/kply/kply/transformers/kyaml"
)

func ExampleFilter() {
	result, err := kply.Build(context.Background(), ".", kply.Options{
		FS:           fstest.MapFS{"kustomization.yaml": {Data: []byte("configMapGenerator: [{name: settings}]")}},
		Transformers: []transformers.Transformer{kyaml.Filter(kio.FilterAll(yaml.SetLabel("team", "shop")))},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Resources()[0].Get("metadata.labels"))
	// Output: map[team:shop] <nil>
}

func TestFilterEditsRemovesAndAdds(t *testing.T) {
	files := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [pod.yaml]\nconfigMapGenerator: [{name: renamed}, {name: copied}, {name: dropped}]")},
		"pod.yaml":           {Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{configMap: {name: renamed}}]}}")},
	}
	filter := kio.FilterFunc(func(in []*yaml.RNode) ([]*yaml.RNode, error) {
		added := yaml.MustParse("{kind: Note, metadata: {name: &n new}, about: *n}")
		return []*yaml.RNode{added, in[2].Copy(), in[1], in[0]}, in[1].SetName("other")
	})
	result, err := kply.Build(t.Context(), ".", kply.Options{
		FS:           files,
		KeepOrder:    true,
		Transformers: []transformers.Transformer{kyaml.Filter(filter)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, r := range result.Resources() {
		names = append(names, r.Id().Name)
	}
	const hash = "-6ct58987ht"
	if want := []string{"p", "other" + hash, "copied" + hash, "new"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
	if text := string(result.YAML()); !strings.Contains(text, "      name: other"+hash) || !strings.Contains(text, "about: new") {
		t.Errorf("got:\n%s", text)
	}
}

func TestConversionsCopy(t *testing.T) {
	object := yaml.MustParse("kind: A\nmetadata: {name: a}\n")
	r, err := kyaml.FromRNode(object)
	if err != nil {
		t.Fatal(err)
	}
	for _, written := range []*yaml.RNode{object, kyaml.ToRNode(r)} {
		written.SetKind("B")
		if kind, _ := r.Get("kind"); kind != "A" {
			t.Errorf("the Resource has become a %s", kind)
		}
	}
}
