package suite

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/kply/kply"
)

func TestOnlyFetchOpensAConnection(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n")
	}))
	defer server.Close()
	options := kply.Options{FS: fstest.MapFS{"kustomization.yaml": {Data: []byte("resources: [" + server.URL + "/acme/shop/web.yaml]")}}}

	_, err := kply.Build(t.Context(), ".", options)
	if err == nil || !strings.Contains(err.Error(), "web.yaml is not vendored") || requests.Load() != 0 {
		t.Errorf("by default: %d requests, and %v", requests.Load(), err)
	}
	options.External.Fetch = true
	result, err := kply.Build(t.Context(), ".", options)
	if err != nil || len(result.Resources()) != 1 || requests.Load() != 1 {
		t.Errorf("with Fetch: %d requests, and %v", requests.Load(), err)
	}
}

func TestProgramsAndRepositoriesNeedTheDisk(t *testing.T) {
	for _, kustomization := range []string{
		"resources: ['file:///no/such/repository']",
		"generators: ['{apiVersion: v1, kind: A, metadata: {name: a, configFn: {exec: {path: ./a}}}}']",
	} {
		_, err := kply.Build(t.Context(), ".", kply.Options{
			FS:       fstest.MapFS{"kustomization.yaml": {Data: []byte(kustomization)}},
			External: kply.External{Fetch: true, Helm: true, Plugins: true, Exec: true},
		})
		if err == nil || !strings.Contains(err.Error(), "folders on disk") {
			t.Errorf("%s: got %v", kustomization, err)
		}
	}
}
