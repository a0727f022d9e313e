package plan

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// kubectlManager is the one manager for which the last-applied annotation is kept up.
const kubectlManager = "kubectl"

func (p *planner) applyServerSide(kind *apischema.Kind, config, live apiobject.Object) (Step, error) {
	if kind.Guessed {
		p.rep.Warn(diag.NoSchema, config.At(yamlpath.Of("kind")),
			"no schema for %s %s, so each of its lists is taken as one value", kind.APIVersion, kind.Kind)
	}
	client := apiserver.Client{Kind: kind, Manager: cmp.Or(p.Manager, kubectlManager), Now: p.Now}
	result, err := client.Apply(live.Data, config, p.Force)
	if err == nil && lastapplied.Text(result) != "" {
		result, err = p.migrate(client, config, result)
	}
	return Step{Result: result, Request: &Request{"apply", config.Data}}, err
}

// migrate does what kubectl does after a server-side apply to an object that was
// applied client-side. Whoever wrote the annotation hands all their fields to the
// new manager, which applies again, so that fields the manifest dropped go.
func (p *planner) migrate(client apiserver.Client, config apiobject.Object, stored apiobject.Map) (apiobject.Map, error) {
	if client.Manager == kubectlManager && len(annotationOwners(stored, metav1.ManagedFieldsOperationApply)) == 0 {
		var err error
		stored, err = shelterAnnotation(client, config, stored)
		if err != nil {
			return nil, err
		}
	}
	clientSide := annotationOwners(stored, metav1.ManagedFieldsOperationUpdate)
	if len(clientSide) == 0 {
		return stored, nil
	}
	upgraded := &unstructured.Unstructured{Object: apiobject.Clone(stored)}
	if err := csaupgrade.UpgradeManagedFields(upgraded, clientSide, client.Manager); err != nil {
		return nil, diag.At(config.At(nil), err)
	}
	return client.Apply(upgraded.Object, config, p.Force)
}

// shelterAnnotation gives the annotation an owner that will not drop it.
func shelterAnnotation(client apiserver.Client, config apiobject.Object, stored apiobject.Map) (apiobject.Map, error) {
	minimal := apiobject.Map{"apiVersion": stored["apiVersion"], "kind": stored["kind"]}
	apiobject.Carry(minimal, stored, "metadata", "name")
	apiobject.Carry(minimal, stored, "metadata", "namespace")
	client.Manager = "kubectl-last-applied"
	config.Data = lastapplied.With(minimal, lastapplied.Text(stored))
	return client.Apply(stored, config, false)
}

func annotationOwners(data apiobject.Map, operation metav1.ManagedFieldsOperationType) sets.Set[string] {
	annotation := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", lastapplied.Annotation))
	names := sets.New[string]()
	managedFields := (&unstructured.Unstructured{Object: data}).GetManagedFields()
	for _, entry := range csaupgrade.FindFieldsOwners(managedFields, operation, annotation) {
		names.Insert(entry.Manager)
	}
	return names
}
