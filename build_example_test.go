package kply_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing/fstest"

	"github.com/kply/kply"
)

func ExampleBuild() {
	files := fstest.MapFS{
		"base/kustomization.yaml": {Data: []byte("configMapGenerator:\n- name: settings\n  literals: [a=b]\n")},
		"prod/kustomization.yaml": {Data: []byte("resources: [../base]\nnamePrefix: prod-\n")},
	}
	result, err := kply.Build(context.Background(), "prod", kply.Options{FS: files})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(string(result.YAML()))
	// Output:
	// apiVersion: v1
	// data:
	//   a: b
	// kind: ConfigMap
	// metadata:
	//   name: prod-settings-4h2mbtbbt6
}

func ExampleBuilder() {
	builder := kply.NewBuilder(kply.Options{Strict: true})
	for _, overlay := range []string{"staging", "production"} {
		result, err := builder.Build(context.Background(), "examples/shop/overlays/"+overlay)
		if err != nil {
			fmt.Println(err)
			return
		}
		objects := result.Resources()
		fmt.Println(len(objects), "objects, the first being", objects[0].Id())
	}
	// Output:
	// 8 objects, the first being Namespace "shop-staging"
	// 9 objects, the first being Namespace "shop"
}

func ExampleError() {
	files := fstest.MapFS{"kustomization.yaml": {Data: []byte("namePrefx: prod-\n")}}
	_, err := kply.Build(context.Background(), ".", kply.Options{FS: files})
	if failure, ok := errors.AsType[*kply.Error](err); ok {
		d := failure.Diagnostics[0]
		fmt.Println(d.File, d.Line, d.Message, d.Hint)
	}
	// Output: kustomization.yaml 1 unknown key "namePrefx" did you mean "namePrefix"?
}

func ExampleWriteDiagnostics() {
	files := fstest.MapFS{"kustomization.yaml": {Data: []byte("namePrefx: prod-\n")}}
	_, err := kply.Build(context.Background(), ".", kply.Options{FS: files})
	if failure, ok := errors.AsType[*kply.Error](err); ok {
		_ = kply.WriteDiagnostics(os.Stdout, kply.FormatText, failure.Diagnostics)
	}
	// Output:
	// kustomization.yaml:1:1: error: unknown key "namePrefx"
	//   1 | namePrefx: prod-
	//     | ^^^^^^^^^
	//   did you mean "namePrefix"?
}
