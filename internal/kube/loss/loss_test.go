package loss

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

func parse(t *testing.T, text string) apiobject.Map {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	value, err := apiobject.Written(document.Content[0])
	if err != nil {
		t.Fatal(err)
	}
	return apiobject.MapAt(value)
}

func TestOfChanging(t *testing.T) {
	const claim, service = "v1 PersistentVolumeClaim", "v1 Service"
	set := func(replicas int, whenScaled string) string {
		return fmt.Sprintf("spec: {replicas: %d, volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenScaled: %s}}",
			replicas, whenScaled)
	}
	for _, c := range []struct{ kind, before, after, want string }{
		{claim, "metadata: {name: a}", "metadata: {name: b}", "replaced [] true"},
		{service, "metadata: {namespace: a}", "metadata: {namespace: b}", "replaced [] false"},
		{service, "metadata: {}", "metadata: {namespace: default}", " [] false"},
		{"v1 Namespace", "metadata: {namespace: a}", "metadata: {namespace: b}", " [] false"},

		{claim, "spec: {storageClassName: a}", "spec: {storageClassName: b}", "immutable [spec.storageClassName] true"},
		{claim, "spec: {}", "spec: {volumeMode: Filesystem}", " [] false"},
		{
			claim,
			"spec: {resources: {requests: {storage: 2Gi}}}",
			"spec: {resources: {requests: {storage: 1Gi}}}",
			"immutable [spec.resources.requests.storage] true",
		},
		{claim, "spec: {resources: {requests: {storage: 1Gi}}}", "spec: {resources: {requests: {storage: 2000Mi}}}", " [] false"},
		{service, "spec: {}", "spec: {clusterIP: None}", "immutable [spec.clusterIP] false"},
		{service, "spec: {clusterIP: 10.0.0.1}", "spec: {}", " [] false"},
		{service, "spec: {type: ExternalName}", "spec: {clusterIP: None}", " [] false"},
		{"v1 Secret", "data: {}", "type: Opaque", " [] false"},
		{"v1 Secret", "immutable: true, stringData: {a: x}", "immutable: true, stringData: {a: z}", "immutable [data] false"},
		{"apps/v1 StatefulSet", "spec: {volumeClaimTemplates: [{metadata: {name: a}}]}", "spec: {}", "immutable [spec.volumeClaimTemplates] true"},
		{service, "spec: {clusterIP: None}", "spec: {}", "immutable [spec.clusterIP] false"},
		{"apps/v1 StatefulSet", set(3, "Delete"), set(2, "Delete"), "scaledDown [] true"},
		{"apps/v1 StatefulSet", set(3, "Delete"), set(2, "Retain"), " [] false"},
		{"apps/v1 StatefulSet", set(2, "Retain"), set(3, "Delete"), " [] false"},
		{"example.com/v1 Deployment", "spec: {selector: a}", "spec: {selector: b}", " [] false"},

		// A build prints any types at all.
		{
			"apps/v1 StatefulSet",
			"spec: {volumeClaimTemplates: [null, 1], updateStrategy: []}",
			"spec: 1",
			"immutable [spec.podManagementPolicy spec.serviceName spec.volumeClaimTemplates] true",
		},
		{"v1 Secret", "data: 1, stringData: {a: [b]}", "data: [], stringData: {a: {}}", " [] false"},
		{
			"batch/v1 Job",
			"metadata: 1, spec: {template: {metadata: {labels: {a: b}}}}",
			"metadata: [], spec: {template: {metadata: {labels: {a: b}}}}",
			" [] false",
		},
	} {
		version, kind, _ := strings.Cut(c.kind, " ")
		object := func(fields string) apiobject.Map {
			return parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", version, kind, fields))
		}
		l := OfChanging(new(apischema.Catalog).KindOf(object(c.after)), object(c.before), object(c.after))
		if got := fmt.Sprintf("%s %v %t", l.Destroys, l.ImmutableFields, l.DataAtStake != ""); got != c.want {
			t.Errorf("%s from %s to %s: got %q, want %q", kind, c.before, c.after, got, c.want)
		}
	}
}

func TestDataAtStake(t *testing.T) {
	const flux, argo = "apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization", "apiVersion: argoproj.io/v1alpha1, kind: Application"
	for fields, want := range map[string]bool{
		"apiVersion: v1, kind: Namespace":                                     true,
		"apiVersion: example.com/v1, kind: Namespace":                         false,
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition": true,
		"apiVersion: apps/v1, kind: StatefulSet":                              false,

		flux + ", spec: {prune: true}":                         true,
		flux + ", spec: {prune: true, deletionPolicy: Orphan}": false,

		argo: false,
		argo + ", metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}": true,
	} {
		if got := OfDeleting(parse(t, "{"+fields+"}")).DataAtStake; (got != "") != want {
			t.Errorf("%s: got %q", fields, got)
		}
	}
}
