package suite

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/transformers"
)

// TestStepsEnterACRDOnlyIfTheyMust builds each kustomization with the CRD as an outline, and as a whole tree.
func TestStepsEnterACRDOnlyIfTheyMust(t *testing.T) {
	const objects = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: a.example.com
  annotations: {ca: $(NAME)}
spec:
  group: example.com
  names: {kind: A}
  conversion: {webhook: {clientConfig: {service: {name: a, namespace: old}}}}
  versions:
  - name: v1
    reference: a
    text: $(NAME)
    labels: {}
---
apiVersion: v1
kind: Service
metadata: {name: a, namespace: old}
`
	const (
		variable = "vars: [{name: NAME, objref: {apiVersion: v1, kind: Service, name: a}}]\n"
		target   = "{kind: CustomResourceDefinition}"
	)
	for name, c := range map[string]struct {
		keys, configuration string
		enters              bool
	}{
		"the usual steps": {
			keys: "namespace: b\nnamePrefix: b-\ncommonLabels: {c: d}\ncommonAnnotations: {e: f}\nimages: [{name: app, newTag: v2}]\n" + variable,
		},
		"origins": {keys: "buildMetadata: [originAnnotations, transformerAnnotations]\nnamespace: b\n"},
		"a replacement in metadata": {
			keys: "replacements: [{source: {kind: Service}, targets: [{select: " + target + ", fieldPaths: [metadata.annotations.ca]}]}]\n",
		},
		"a replacement from versions": {
			keys: "replacements: [{source: {kind: CustomResourceDefinition, fieldPath: spec.versions.0.name}, " +
				"targets: [{select: {kind: Service}, fieldPaths: [metadata.name]}]}]\n",
		},
		"a replacement in versions": {
			keys:   "replacements: [{source: {kind: Service}, targets: [{select: " + target + ", fieldPaths: [spec.versions.0.name]}]}]\n",
			enters: true,
		},
		"a JSON patch": {
			keys:   "patches: [{target: " + target + ", patch: '- {op: remove, path: /spec/versions/0/text}'}]\n",
			enters: true,
		},
		"a merge patch": {
			keys:   "patches: [{target: " + target + ", patch: '{kind: A, metadata: {name: a}, spec: {scope: Cluster}}'}]\n",
			enters: true,
		},
		"a spec for labels":      {keys: "commonLabels: {c: d}\n", configuration: "commonLabels: [{path: spec/versions/labels}]", enters: true},
		"a spec for a namespace": {keys: "namespace: b\n", configuration: "namespace: [{path: '/spec/versions[]/text'}]", enters: true},
		"a spec for vars":        {keys: variable, configuration: "varReference: [{path: spec/versions/text}]", enters: true},
		"a spec for references": {
			keys: "namePrefix: b-\n", enters: true,
			configuration: "nameReference: [{kind: Service, fieldSpecs: [{kind: CustomResourceDefinition, path: spec/versions/reference}]}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := withObject(objects, c.keys+"configurations: [specs.yaml]\n")
			files["specs.yaml"] = c.configuration
			got, err := kply.Build(t.Context(), ".", kply.Options{FS: tree(files)})
			if err != nil {
				t.Fatal(err)
			}
			// A program's transformer gets whole trees from the start.
			idle := []transformers.Transformer{func(*resmap.ResMap) error { return nil }}
			want, err := kply.Build(t.Context(), ".", kply.Options{FS: tree(files), Transformers: idle})
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(got.YAML(), want.YAML()) || !reflect.DeepEqual(got.Warnings, want.Warnings) {
				t.Errorf("got %v\n%s\nwant %v\n%s", got.Warnings, got.YAML(), want.Warnings, want.YAML())
			}
			crd, whole := got.Resources()[0], want.Resources()[0]
			if entered := !outline.Is(crd.Outline()); entered != c.enters || outline.Is(whole.Outline()) {
				t.Errorf("entered: %v, want %v", entered, c.enters)
			}
			gotMap, gotErr := crd.Map()
			wantMap, wantErr := whole.Map()
			if gotErr != nil || wantErr != nil || !reflect.DeepEqual(gotMap, wantMap) {
				t.Errorf("a program gets %v, %v, want %v, %v", gotMap, gotErr, wantMap, wantErr)
			}
		})
	}
}
