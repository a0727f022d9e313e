package suite

import (
	"github.com/kply/kply"

	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const octopusCRDs = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: octopodes.other.example}
spec:
  group: other.example
  names: {kind: Octopus, plural: octopodes, shortNames: [other]}
  versions: [{name: v1}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: octopi.sea.example}
spec:
  group: sea.example
  names: {kind: Octopus, plural: octopi, shortNames: [oct]}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          arms:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [id, side]
            items: {type: object, properties: {id: {type: string}, side: {type: string, default: left}}}
`

func withOctopusCRDs(objects, settings string) fstest.MapFS {
	return fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [crds.yaml, objects.yaml]\n" + settings)},
		"crds.yaml":          {Data: []byte(octopusCRDs)},
		"objects.yaml":       {Data: []byte(objects)},
	}
}

func TestExplainAndPatchTakeTheSameTargets(t *testing.T) {
	options := kply.Options{FS: withOctopusCRDs(`
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
---
{apiVersion: v1, kind: Service, metadata: {name: a}}
---
{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}
---
{apiVersion: sea.example/v1, kind: Octopus, metadata: {name: a}}
---
{apiVersion: no.example/v1, kind: ClusterPolicy, metadata: {name: a}}
`, "")}
	built, err := kply.Build(t.Context(), ".", options)
	if err != nil {
		t.Fatal(err)
	}
	for kind, spellings := range map[string]string{
		"Deployment":          "Deployment DEPLOY deployments deploy.apps deployments.v1.apps",
		"Service":             "svc services Service. service.v1.",
		"PodDisruptionBudget": "pdb",
		"Octopus":             "octopi oct oct.sea.example",
		"ClusterPolicy":       "clusterpolicies clusterpolicy.no.example",
		"":                    "deploy.batch deploy.v2.apps svc.apps other octopodes octopuss",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			var explained, patched string
			if e, err := kply.Explain(t.Context(), ".", spelling+"/a", kply.ExplainOptions{Options: options}); err == nil {
				explained = e.Object.Kind
			}
			patchOptions := kply.PatchOptions{Type: kply.PatchMerge, Targets: []string{spelling + "/a"}}
			if p, err := kply.Patch(kply.Manifests{Built: built}, kply.InputFile{Name: "p", Data: []byte("{}")}, patchOptions); err == nil {
				patched = p.Objects[0].Ref.Kind
			}
			if explained != kind || patched != kind {
				t.Errorf("%s is %q to explain and %q to patch, want %q", spelling, explained, patched, kind)
			}
		}
	}
}

func TestPatchFindsTheCRDOfAnIrregularPlural(t *testing.T) {
	const octopus = "{apiVersion: sea.example/v1, kind: Octopus, metadata: {name: a}, arms: [{id: %s}]}"
	result, err := kply.Build(t.Context(), ".", kply.Options{
		FS: withOctopusCRDs(fmt.Sprintf(octopus, "one"), "patches: [{patch: '"+fmt.Sprintf(octopus, "two")+"'}]"),
	})
	if err != nil || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "loses [id=one]") {
		t.Errorf("want a warning of the lost item, got %+v, %v", result, err)
	}
}

func TestExplainTakesEveryPathThatDiffPrints(t *testing.T) {
	pieces := []string{"a", "0", ".", "[", "]", "=", ",", `"`, "'", " ", `\`, "/", "-", "*", "\n"}
	for seed := range uint64(40) {
		files := fstest.MapFS{}
		for _, side := range []string{"old", "new"} {
			r := rand.New(rand.NewPCG(seed, 0))
			odd := func() string {
				return pieces[r.IntN(len(pieces))] +
					strings.Repeat(pieces[r.IntN(len(pieces))], r.IntN(2)) + strings.Repeat(pieces[r.IntN(len(pieces))], r.IntN(2))
			}
			id := odd()
			object, _ := json.Marshal(map[string]any{
				"apiVersion": "sea.example/v1", "kind": "Octopus", "metadata": map[string]any{"name": "a"},
				"arms": []any{map[string]any{"id": id, "side": "right", odd(): side + "1"}, map[string]any{"id": id, odd(): side + "2"}},
				"free": map[string]any{odd(): []any{side + "3", map[string]any{odd(): []any{map[string]any{"name": odd(), odd(): side + "4"}}}}},
			})
			for name, file := range withOctopusCRDs(string(object), "") {
				files[side+"/"+name] = file
			}
		}
		difference, err := kply.Diff(t.Context(), "old", "new", kply.DiffOptions{Options: kply.Options{FS: files}})
		if err != nil || len(difference.Builds[0].Objects[0].Fields) != 4 {
			t.Fatalf("seed %d: got %+v, %v", seed, difference, err)
		}
		for _, field := range difference.Builds[0].Objects[0].Fields {
			explanation, err := kply.Explain(t.Context(), "new", "oct/a", kply.ExplainOptions{Options: kply.Options{FS: files}, Field: field.Path})
			if err != nil || explanation.Steps[0].Value != field.After {
				t.Errorf("seed %d: %s is %v to diff, and to explain %+v, %v", seed, field.Path, field.After, explanation, err)
			}
		}
	}
}

func TestExplainTakesEverySpellingOfAPath(t *testing.T) {
	for field, want := range map[string]string{
		".metadata.labels.app.kubernetes.io/part-of":                    "shop",
		"/metadata/labels/app.kubernetes.io~1part-of":                   "shop",
		`.spec.template.spec.containers[name="app"].name`:               "app",
		"spec.template.spec.containers[0].envFrom[0].configMapRef.name": "settings",
		"spec.template.spec.containers[name=app].resources.x":           "spec.template.spec.containers.[name=app].resources has no x",
		"spec.template.spec.containers[name=ap].image":                  `spec.template.spec.containers has no [name=ap]; did you mean "[name=app]"?`,
	} {
		var got any
		explanation, err := kply.Explain(t.Context(), "base", "deploy/web",
			kply.ExplainOptions{Options: kply.Options{FS: os.DirFS(top + "/examples/shop")}, Field: field})
		if failure, ok := errors.AsType[*kply.Error](err); ok {
			got = failure.Diagnostics[0].Hint
		} else {
			got = explanation.Steps[0].Value
		}
		if got != want {
			t.Errorf("%s: got %v, want %s", field, got, want)
		}
	}
}
