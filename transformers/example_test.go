package transformers_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kply/kply"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

func ExampleAddPrefix() {
	objects, err := loader.Parse("web.yaml", []byte(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {serviceAccountName: web}}
`))
	if err != nil {
		log.Fatal(err)
	}
	m, err := resmap.Of(objects...)
	if err != nil {
		log.Fatal(err)
	}
	if err := transformers.AddPrefix("test-")(m); err != nil {
		log.Fatal(err)
	}
	stream, err := m.YAML(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(stream))
	// Output:
	// apiVersion: v1
	// kind: ServiceAccount
	// metadata:
	//   name: test-web
	// ---
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: test-web
	// spec:
	//   serviceAccountName: test-web
}

func ExampleEach() {
	freeze := transformers.Each("freeze", func(r *resource.Resource) (*resource.Resource, error) {
		if r.Id().Kind != "ConfigMap" {
			return r, nil
		}
		return r.With("immutable", true)
	})
	result, err := kply.Build(context.Background(), ".", kply.Options{
		FS:           fstest.MapFS{"kustomization.yaml": {Data: []byte("configMapGenerator: [{name: settings, literals: [a=b]}]")}},
		Transformers: []transformers.Transformer{freeze, transformers.SetNamespace("shop")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(result.YAML()))
	// Output:
	// apiVersion: v1
	// data:
	//   a: b
	// immutable: true
	// kind: ConfigMap
	// metadata:
	//   name: settings-4h2mbtbbt6
	//   namespace: shop
}
