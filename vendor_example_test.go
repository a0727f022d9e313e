package kply_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/kply/kply"
)

func ExampleVendor() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	}))
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	kustomization := "resources:\n- " + server.URL + "/shop.yaml\n"
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o666); err != nil {
		log.Panic(err)
	}

	reports, err := kply.Vendor(context.Background(), []string{dir}, kply.VendorOptions{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(filepath.Base(reports[0].Lock), "pins", reports[0].Remotes)

	// A build needs the server no longer.
	server.Close()
	result, err := kply.Build(context.Background(), dir, kply.Options{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Resources()[0].Id())
	// Output:
	// kply.lock pins 1
	// Namespace "shop"
}
