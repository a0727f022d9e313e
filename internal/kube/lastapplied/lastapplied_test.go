package lastapplied_test

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

func read(t *testing.T, text string) []*yaml.Node {
	roots, err := apiobject.Documents(new(source.Set).Add("objects.yaml", text), new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

func TestStamp(t *testing.T) {
	roots := read(t, `
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {p: x}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: w
  namespace: ignored
  annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: stale}
spec: [1.0, "<", null, yes]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec: {group: example.com, names: {kind: Widget}, scope: Cluster, versions: [{name: v1}]}
`)
	stamped, err := lastapplied.Stamp(roots, new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		`{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{},"name":"s","namespace":"default"},"stringData":{"p":"x"}}`,
		`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{"a":"b"},"name":"w"},"spec":[1,"\u003c",null,"yes"]}`,
	} {
		text, err := emit.Append(nil, stamped[i], new(diag.Reporter))
		if err != nil {
			t.Fatal(err)
		}
		if got := node.Text(read(t, string(text))[0], "metadata", "annotations", lastapplied.Annotation); got != want+"\n" {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
	if node.Get(roots[0], "metadata", "annotations") != nil || node.Get(stamped[0], "stringData") != node.Get(roots[0], "stringData") {
		t.Error("Stamp must leave the object as it was, and share its fields")
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 262144
	const stamp = `{"apiVersion":"v1","data":{"a":""},"kind":"ConfigMap","metadata":{"annotations":{},"name":"a","namespace":"default"}}`
	empty := len(lastapplied.Annotation) + len(stamp+"\n")
	for size, want := range map[int][]diag.Code{limit: nil, limit + 1: {diag.AnnotationTooLarge}} {
		var rep diag.Reporter
		_, err := lastapplied.Stamp(read(t,
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "+strings.Repeat("x", size-empty)+"}}"), &rep)
		if err != nil || !slices.Equal(rep.Codes(), want) {
			t.Errorf("%d bytes: got %v, %v; want %v", size, rep.Codes(), err, want)
		}
	}
}
