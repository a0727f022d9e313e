package resource_test

import (
	"errors"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kply/kply/resource"
)

func ExampleResource_With() {
	pod, err := resource.FromMap(map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "web"}})
	if err != nil {
		log.Fatal(err)
	}
	edited, err := pod.With("spec.containers[name=app].image", "web:1.4")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(edited.Get("spec.containers"))

	_, err = pod.Get("spec.containers")
	fmt.Println(errors.Is(err, resource.ErrNoField), err)
	// Output:
	// [map[image:web:1.4 name:app]] <nil>
	// true Pod "web": no such field: spec.containers
}

func ExampleResource_Map() {
	r, err := resource.FromMap(map[string]any{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]string{"name": "web"}, "spec": map[string]int{"replicas": 3},
	})
	if err != nil {
		log.Fatal(err)
	}
	object, err := r.Map()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(unstructured.NestedInt64(object, "spec", "replicas"))
	// Output: 3 true <nil>
}
