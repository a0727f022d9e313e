package plan_test

import (
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
)

// The server stores "rules: []" as null, yet gives the field an owner.
func TestEmptyListIsOwned(t *testing.T) {
	role := kply.Manifests{Files: []kply.InputFile{{
		Data: []byte("apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a}\nrules: []"),
	}}}
	created, err := kply.Plan(role, kply.PlanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	object := created.Objects[0].Object
	if entry := apiobject.MapsAt(object, "metadata", "managedFields")[0]; object["rules"] != nil || apiobject.Get(entry, "fieldsV1", "f:rules") == nil {
		t.Errorf("got %s", apiobject.JSON(object))
	}
	again, err := kply.Plan(role, kply.PlanOptions{Live: []kply.InputFile{{Data: apiobject.JSON(object)}}})
	if err != nil || again.Objects[0].Action != kply.PlanUnchanged {
		t.Errorf("got %+v, %v; want unchanged", again, err)
	}
}

func TestBareNamespaceIsUnchanged(t *testing.T) {
	bare := kply.Manifests{Files: []kply.InputFile{{Data: []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}")}}}
	options := kply.PlanOptions{ServerSide: true}
	for _, want := range []kply.PlanAction{kply.PlanCreated, kply.PlanUnchanged, kply.PlanUnchanged} {
		result, err := kply.Plan(bare, options)
		if err != nil || result.Objects[0].Action != want {
			t.Fatalf("got %+v, %v; want %s", result, err, want)
		}
		options.Live = []kply.InputFile{{Data: apiobject.JSON(result.Objects[0].Object)}}
	}
}
