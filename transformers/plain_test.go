package transformers_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// The ConfigMap p-a has the name that a gets from a prefix.
const manifests = `
{apiVersion: v1, kind: Namespace, metadata: {name: old}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: old}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: p-a, namespace: old}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: old}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: web}
subjects: [{kind: ServiceAccount, name: web, namespace: old}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: old}
spec:
  selector: {matchLabels: {app: web}}
  template:
    spec:
      containers:
      - name: app
        image: web:1
        envFrom: [{configMapRef: {name: a}}, {configMapRef: {name: p-a}}]
`

type steps = []transformers.Transformer

func parsed(t *testing.T, text string) *resmap.ResMap {
	t.Helper()
	objects, err := loader.Parse("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	m, err := resmap.Of(objects...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func built(t *testing.T, fields string, own steps) string {
	t.Helper()
	files := fstest.MapFS{"kustomization.yaml": {Data: []byte("resources: [a.yaml]\n" + fields)}, "a.yaml": {Data: []byte(manifests)}}
	result, err := kply.Build(t.Context(), ".", kply.Options{FS: files, KeepOrder: true, Transformers: own})
	if err != nil {
		t.Fatal(err)
	}
	return string(result.YAML())
}

func TestPlainFormsDoWhatTheFieldsDo(t *testing.T) {
	pairs := map[string]string{"b": "yes", "a": "1"}
	const (
		merge  = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: old}, spec: {template: {spec: {containers: [{name: side}]}}}}`
		rename = `[{"op": "replace", "path": "/metadata/name", "value": "c"}]`
	)
	for fields, own := range map[string]steps{
		"namePrefix: p-": {transformers.AddPrefix("p-")},
		"nameSuffix: -s": {transformers.AddSuffix("-s")},
		"namespace: new": {transformers.SetNamespace("new")},
		"namespace: new\nnamePrefix: q-\nnameSuffix: -s": {
			transformers.AddPrefix("q-"),
			transformers.SetNamespace("new"),
			transformers.AddSuffix("-s"),
		},
		"labels: [{pairs: {a: '1', b: 'yes'}}]":                         {transformers.AddLabels(pairs)},
		"labels: [{pairs: {a: '1', b: 'yes'}, includeTemplates: true}]": {transformers.AddLabels(pairs, transformers.IncludeTemplates)},
		"commonLabels: {a: '1', b: 'yes'}":                              {transformers.AddLabels(pairs, transformers.IncludeSelectors)},
		"labels: [{pairs: {a: '1', b: 'yes'}, includeSelectors: true}, {pairs: {a: '2'}}]": {
			transformers.AddLabels(pairs, transformers.IncludeSelectors), transformers.AddLabels(map[string]string{"a": "2"}),
		},
		"commonAnnotations: {a: '1', b: 'yes'}": {transformers.AddAnnotations(pairs)},
		"images: [{name: web, newName: r/web, newTag: '2'}]": {
			transformers.SetImage(transformers.Image{Name: "web", NewName: "r/web", NewTag: "2"}),
		},
		"images: [{name: web, digest: 'sha256:1'}]":                  {transformers.SetImage(transformers.Image{Name: "web", Digest: "sha256:1"})},
		"namePrefix: p-\nreplicas: [{name: web, count: 0}]":          {transformers.AddPrefix("p-"), transformers.SetReplicas("web", 0)},
		"patches: [{patch: '" + merge + "'}]":                        {transformers.ApplyPatch(merge, nil)},
		"patches: [{patch: '" + merge + "', target: {kind: Dep.*}}]": {transformers.ApplyPatch(merge, &transformers.Target{Kind: "Dep.*"})},
		"patches: [{patch: '" + rename + "', target: {name: a}}]":    {transformers.ApplyPatch(rename, &transformers.Target{Name: "a"})},
	} {
		t.Run(fields, func(t *testing.T) {
			want := built(t, fields, nil)
			if want == built(t, "", nil) {
				t.Fatal("the fields change nothing")
			}
			if diff := cmp.Diff(want, built(t, "", own)); diff != "" {
				t.Errorf("in a build:\n%s", diff)
			}
			m := parsed(t, manifests)
			for _, step := range own {
				if err := step(m); err != nil {
					t.Fatal(err)
				}
			}
			got, err := m.YAML(t.Context())
			if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
				t.Errorf("without a build: %v\n%s", err, diff)
			}
		})
	}
}

func TestAReferenceFollowsEachRenameOnce(t *testing.T) {
	m := parsed(t, manifests)
	err := errors.Join(transformers.AddPrefix("p-")(m), transformers.AddSuffix("-s")(m))
	objects := m.Resources()
	if got, _ := objects[len(objects)-1].Get("spec.template.spec.containers[0].envFrom[1].configMapRef.name"); got != "p-p-a-s" || err != nil {
		t.Errorf("the reference is to %v; %v", got, err)
	}
}

func TestErrorsWithoutABuild(t *testing.T) {
	all := &transformers.Target{}
	for want, step := range map[string]transformers.Transformer{
		`applying labels to A "a": `:           transformers.AddLabels(map[string]string{"a": "b"}),
		`no object with replicas is named "a"`: transformers.SetReplicas("a", 1),
		"needs a Name":                         transformers.SetImage(transformers.Image{NewTag: "1"}),
		"patch:3:":                             transformers.ApplyPatch("kind: A\nmetadata: {name: a}\n\tb: c", nil),
		"the patch is empty":                   transformers.ApplyPatch("\n", all),
		"a JSON patch needs a target":          transformers.ApplyPatch("- {op: remove, path: /x}", nil),
		`applying patches to A "a": `:          transformers.ApplyPatch("- {op: remove, path: /x}", all),
		`there is no A "c" to patch`:           transformers.ApplyPatch("{kind: A, metadata: {name: c}}", nil),
		`applying audit to A "a": no owner`: transformers.Each("audit", func(*resource.Resource) (*resource.Resource, error) {
			return nil, errors.New("no owner")
		}),
	} {
		err := step(parsed(t, "{kind: A, metadata: {name: a, labels: [x]}}\n---\n{kind: A, metadata: {name: b}}"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		t.Log(err)
	}
}

func TestWarningsWithoutABuild(t *testing.T) {
	m := parsed(t, manifests)
	for _, name := range []string{"x", "y"} {
		if err := transformers.SetImage(transformers.Image{Name: name, NewTag: "1"})(m); err != nil {
			t.Fatal(err)
		}
	}
	if warnings := m.Warnings(); len(warnings) != 2 || warnings[1].Code != "unmatched-image" {
		t.Errorf("got %v", warnings)
	}
}
