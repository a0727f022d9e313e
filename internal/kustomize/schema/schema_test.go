package schema_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

const custom = `
paths:
  /apis/example.com/v1/gadgets: {get: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Gadget}}}
  /apis/example.com/v1/namespaces/{namespace}/gadgets: {get: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Gadget}}}
  /apis/example.com/v1/globes: {get: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Globe}}}
  /apis/example.com/v1/posts: {post: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Post}}}
  /api/v1/pods: {get: {x-kubernetes-group-version-kind: {group: "", version: v1, kind: Pod}}}
definitions:
  a/b: {properties: {list: {type: array, x-kubernetes-patch-strategy: merge, x-kubernetes-patch-merge-key: id}}}
  Loop: {$ref: "#/definitions/Loop"}
  Service:
    x-kubernetes-group-version-kind: [{version: v1, kind: Service}]
  Gadget:
    x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Gadget}, {group: example.com, version: v2, kind: Gadget}]
    properties:
      self: {$ref: "#/definitions/Gadget"}
      loop: {$ref: "#/definitions/Loop"}
      deep: {$ref: "other.json#/definitions/a~1b/properties/list"}
      pod: {$ref: "#/definitions/io.k8s.api.core.v1.PodSpec"}
      keysOnly: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}
      pairs: {x-kubernetes-patch-strategy: "merge,retainKeys", x-kubernetes-patch-merge-key: a, x-kubernetes-list-map-keys: [a, b]}
      byName: {additionalProperties: {x-kubernetes-patch-strategy: merge}}
`

const crds = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Moon}
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          craters: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [x, y]}
          phases: {type: array, x-kubernetes-list-type: atomic}
  - name: v2
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Rock}
  scope: Namespaced
  version: v1
  validation: {openAPIV3Schema: {properties: {veins: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [ore]}}}}
---
kind: Other
spec: {group: example.com, names: {kind: Decoy}, scope: Cluster, version: v1}
`

func read(files *source.Set, text string) ([]*yaml.Node, error) {
	return yamlread.Documents(files.Add("schema.yaml", text), new(diag.Reporter))
}

func schemas(t *testing.T) map[string]*schema.Schema {
	t.Helper()
	docs, err := read(new(source.Set), custom+"---"+crds)
	if err != nil {
		t.Fatal(err)
	}
	file, err := schema.Parse(docs[0], source.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*schema.Schema{
		"built-in": nil, "file": file, "over": file.OverBuiltin(), "under": file.UnderBuiltin(),
		"crds": (*schema.Schema)(nil).WithCRDs(docs[1:]), "file+crds": file.WithCRDs(docs[1:]),
	}
}

func TestClusterScoped(t *testing.T) {
	all := schemas(t)
	for _, c := range []struct {
		schema, apiVersion, kind string
		want                     bool
	}{
		{"built-in", "v1", "Namespace", true},
		{"built-in", "/v1", "Namespace", true},
		{"built-in", "", "Namespace", false},
		{"built-in", "v1", "Pod", false},
		{"built-in", "v1", "NodeProxyOptions", true},
		{"built-in", "rbac.authorization.k8s.io/v1beta1", "ClusterRole", true},
		{"built-in", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", false},
		{"built-in", "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", false},
		{"file", "v1", "Namespace", true},
		{"file", "v1", "Pod", false},
		{"file", "example.com/v1", "Globe", true},
		{"file", "example.com/v1", "Gadget", false},
		{"file", "example.com/v1", "Post", false},
		{"crds", "example.com/v1", "Moon", true},
		{"crds", "example.com/v2", "Moon", true},
		{"crds", "example.com/v3", "Moon", false},
		{"crds", "example.com/v1", "Rock", false},
		{"crds", "example.com/v1", "Decoy", false},
		{"file+crds", "example.com/v1", "Globe", true},
	} {
		if got := all[c.schema].ClusterScoped(c.apiVersion, c.kind); got != c.want {
			t.Errorf("%v: got %t", c, got)
		}
	}
	if !schema.Builtin("v1", "Pod") || schema.Builtin("example.com/v1", "Pod") {
		t.Error("Builtin is wrong about Pod")
	}
}

func typeOf(s *schema.Schema, apiVersion, kind, path string) schema.Type {
	var nowhere source.Pos
	object := node.With(node.With(node.Map(nowhere), "apiVersion", node.String(nowhere, apiVersion)), "kind", node.String(nowhere, kind))
	t := s.Root().Object(object, nil)
	for step := range strings.SplitSeq(path, ".") {
		if step == "*" {
			t = t.Item()
		} else {
			t = t.Field(step)
		}
	}
	return t
}

func TestLists(t *testing.T) {
	all := schemas(t)
	for _, c := range []struct{ schema, apiVersion, kind, path, want string }{
		{"built-in", "apps/v1", "Deployment", "spec.template.spec.containers.*.ports", "[containerPort protocol]"},
		{"built-in", "v1", "Pod", "metadata.finalizers", "[]"},
		{"built-in", "v1", "Pod", "spec.tolerations", "replaced"},
		{"built-in", "autoscaling/v2", "HorizontalPodAutoscaler", "metadata.finalizers", "replaced"},
		{"file", "v1", "Pod", "spec.containers", "replaced"},
		{"file", "kustomize.config.k8s.io/v1beta1", "Kustomization", "configMapGenerator", "[name]"},
		{"file", "example.com/v2", "Gadget", "self.self.pairs", "[a b]"},
		{"file", "example.com/v1", "Gadget", "deep", "[id]"},
		{"file", "example.com/v1", "Gadget", "keysOnly", "replaced"},
		{"file", "example.com/v1", "Gadget", "byName.any", "[]"},
		{"file", "example.com/v1", "Gadget", "loop.any", "$ref leads back to itself"},
		{"file", "example.com/v1", "Gadget", "pod.containers", "replaced"},
		{"over", "example.com/v1", "Gadget", "pod.containers", "[name]"},
		{"over", "v1", "Service", "spec.ports", "replaced"},
		{"under", "v1", "Service", "spec.ports", "[port protocol]"},
		{"crds", "example.com/v1", "Moon", "craters", "[x y]"},
		{"crds", "example.com/v1", "Moon", "phases", "replaced"},
		{"crds", "example.com/v2", "Moon", "metadata.ownerReferences", "[uid]"},
		{"crds", "example.com/v1", "Rock", "veins", "[ore]"},
		{"file+crds", "example.com/v1", "Rock", "metadata.finalizers", "[]"},
	} {
		list, got := typeOf(all[c.schema], c.apiVersion, c.kind, c.path), "replaced"
		if err := list.Err(); err != nil {
			got = err.Error()
		} else if list.Merges() {
			got = fmt.Sprint(list.Keys())
		}
		if got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestScalars(t *testing.T) {
	for path, want := range map[string]schema.Scalar{
		"metadata.labels.any":                          schema.String,
		"spec.containers.*.env.*.value":                schema.String,
		"spec.containers.*.resources.limits.cpu":       schema.String,
		"spec.containers.*.livenessProbe.httpGet.port": schema.NotString,
		"spec.hostNetwork":                             schema.NotString,
		"spec.unheardOf":                               schema.Unknown,
	} {
		for _, name := range []string{"built-in", "file"} {
			if got := typeOf(schemas(t)[name], "v1", "Pod", path).Scalar(); got != want {
				t.Errorf("%s in %s: got %d, want %d", path, name, got, want)
			}
		}
	}
}

func TestCheckVersion(t *testing.T) {
	for version, valid := range map[string]bool{"": true, "v1.21.2": true, "1.21.2": false, "v1.20.4": false} {
		if err := schema.CheckVersion(version); (err == nil) != valid {
			t.Errorf("%q: got %v", version, err)
		}
	}
}

var malformed = map[string][]string{
	"[a]":                     {"1:1: error: expected a map for an OpenAPI document, found a list"},
	"swagger: 2.0\npaths: []": {"1:10: error: expected a string for swagger, found a number", "2:8: error: expected a map for paths, found a list"},
	"definitions: {A: a}":     {"1:18: error: expected a map for a schema, found a string"},
	"paths: {/a: {get: 1}}":   {"1:19: error: expected a map for get, found a number"},

	"definitions: {A: {properties: {a: {type: 1}}}}":                   {"1:42: error: expected a string for type, found a number"},
	"definitions: {A: {items: {required: true}}}":                      {"1:37: error: expected a list for required, found a boolean"},
	"definitions: {A: {x-kubernetes-group-version-kind: [{kind: A}]}}": {"1:53: error: x-kubernetes-group-version-kind needs a string under version"},
}

func TestParseLocatesErrors(t *testing.T) {
	for text, want := range malformed {
		files := new(source.Set)
		docs, err := read(files, text)
		if err != nil {
			t.Fatal(err)
		}
		_, err = schema.Parse(docs[0], source.Pos{})
		var got []string
		if failure, ok := errors.AsType[*diag.Error](diag.Resolve(files, err)); ok {
			for _, d := range failure.Diagnostics {
				got = append(got, strings.TrimPrefix(d.String(), "schema.yaml:"))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// FuzzParse reads text as a schema file, as CRDs and as a comment, and walks what comes of it.
func FuzzParse(f *testing.F) {
	f.Add(custom, "self.loop.*")
	f.Add(crds, "craters.*.x")
	f.Add(`{"$ref": "#/definitions/io.k8s.api.core.v1.PodSpec/properties/containers/items"}`, "env.*")
	for text := range malformed {
		f.Add(text, "a")
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		if declared, ok := (*schema.Schema)(nil).Root().Commented(&yaml.Node{LineComment: "# " + text}); ok {
			declared.Field(path).Item()
		}
		files := new(source.Set)
		docs, err := read(files, text)
		if err != nil || len(docs) == 0 {
			return
		}
		s, err := schema.Parse(docs[0], source.Pos{})
		if failure, ok := errors.AsType[*diag.Error](diag.Resolve(files, err)); ok {
			if slices.ContainsFunc(failure.Diagnostics, func(d diag.Diagnostic) bool { return d.Line == 0 }) {
				t.Fatalf("an error has no line: %v", failure)
			}
		}
		s = s.WithCRDs(docs)
		for _, kind := range []string{"Gadget", "Moon"} {
			if list := typeOf(s, "example.com/v1", kind, path); list.Merges() && list.Err() == nil && slices.Contains(list.Keys(), "") {
				t.Fatal("a merge key is empty")
			}
		}
	})
}

func BenchmarkClusterScoped(b *testing.B) {
	var s *schema.Schema
	for b.Loop() {
		s.ClusterScoped("apps/v1", "Deployment")
	}
}
