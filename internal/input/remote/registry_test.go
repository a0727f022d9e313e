package remote_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/testing/ocitest"
)

// registry is one that a test pushes to. Readers come through a server of their own.
type registry struct {
	ocitest.Registry
	host string
}

// newRegistry takes pairs of a tag and a version of the chart charts/web.
func newRegistry(t *testing.T, tagged ...string) *registry {
	r := new(registry)
	r.host = newSite(t, r.ServeHTTP).Listener.Addr().String()
	for i := 0; i < len(tagged); i += 2 {
		r.push(t, "charts/web:"+tagged[i], ocitest.Layer{MediaType: ocitest.ChartLayer, Data: packedChart(tagged[i+1])})
	}
	return r
}

func (r *registry) push(t *testing.T, reference string, layers ...ocitest.Layer) (digest string) {
	t.Helper()
	digest, err := ocitest.Push(t.Context(), r.host+"/"+reference, layers...)
	must(t, err)
	return digest
}

func chartAt(server *httptest.Server) (chart fetch.Chart, host string) {
	host = server.Listener.Addr().String()
	return fetch.Chart{Repo: "oci://" + host + "/charts", Name: "web", Version: "1.x"}, host
}

func logIn(t *testing.T, file, host, password string) {
	put(t, file, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(password))))
}

func dockerConfig() string { return filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json") }

func TestVersionsInARegistry(t *testing.T) {
	inSandbox(t)
	r := newRegistry(t, "1.2", "1.2.0", "1.2.3_a", "1.2.3+a", "v1.4.0", "1.4.0", "latest", "0.1.0")
	chart := func(version string, rules versions.Rules) fetch.Chart {
		return fetch.Chart{Repo: "oci://" + r.host + "/charts", Name: "web", Version: version, Rules: rules}
	}
	wants := map[*fetch.Chart]string{
		new(chart("", versions.Helm)):         "1.2.3+a",
		new(chart("1.2", versions.Helm)):      "1.2.0",
		new(chart("1.2", versions.Flux)):      "1.2.3+a",
		new(chart("1.2.3+a", versions.Flux)):  "1.2.3+a",
		new(chart("v1.4.0", versions.Flux)):   "1.4.0",
		new(chart("1.x", versions.Flux)):      "1.2.3+a",
		new(chart("1.x", versions.ArgoCD)):    "1.4.0",
		new(chart("latest", versions.ArgoCD)): "0.1.0",
	}
	var all []fetch.Chart
	for each, want := range wants {
		wantChart(t, true, *each, want)
		all = append(all, *each)
	}
	wantFailure(t, chart("latest", versions.Helm), "is not a range")
	wantFailure(t, chart("9.0.0", versions.Helm), "the registry has no tag 9.0.0")

	// Each is restored as it was pinned, although there is a newer one by then.
	for range 2 {
		_, err := vendorCharts(t, all...)
		must(t, err)
		for each, want := range wants {
			wantChart(t, false, *each, want)
		}
		r.push(t, "charts/web:1.2.9", ocitest.Layer{MediaType: ocitest.ChartLayer, Data: packedChart("1.2.9")})
		must(t, os.RemoveAll(lock.VendorName))
	}
}

func TestLoginsOfARegistry(t *testing.T) {
	inSandbox(t)
	chart, host := chartAt(newSite(t, private(newRegistry(t, "1.0.0", "1.0.0").ServeHTTP)).Server)
	logIn(t, dockerConfig(), "other.example", "me:hunter2")
	wantFailure(t, chart, "helm registry login "+host)
	logIn(t, dockerConfig(), host, "me:hunter2")
	wantChart(t, true, chart, "1.0.0")
	logIn(t, dockerConfig(), host, "hunter2")
	wantFailure(t, chart, "config.json is malformed")

	helmConfig := filepath.Join(os.Getenv("HELM_CONFIG_HOME"), "registry", "config.json")
	logIn(t, helmConfig, host, "me:hunter2")
	wantChart(t, true, chart, "1.0.0")
	logIn(t, helmConfig, host, "me:hunter3")
	wantFailure(t, chart, "the login for "+host+" in "+helmConfig)

	chart.ConfigHome = "helm"
	logIn(t, "helm/registry/config.json", host, "me:hunter2")
	wantChart(t, true, chart, "1.0.0")
}

func TestCredentialHelpers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	inSandbox(t)
	r := newRegistry(t, "1.0.0", "1.0.0")
	chart, _ := chartAt(newSite(t, private(r.ServeHTTP)).Server)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	must(t, os.WriteFile(filepath.Join(bin, "docker-credential-test"), []byte("#!/bin/sh\necho '{\"Username\": \"me\", \"Secret\": \"hunter2\"}'\n"), 0o777))

	// Only the user may name one.
	chart.ConfigHome = "helm"
	put(t, "helm/registry/config.json", `{"credsStore": "test"}`)
	wantFailure(t, chart, "401")
	put(t, dockerConfig(), `{"credsStore": "test"}`)
	wantChart(t, true, chart, "1.0.0")

	// One that is not installed keeps no one from a public registry, which also hands out tokens.
	put(t, dockerConfig(), `{"credsStore": "desktop"}`)
	wantFailure(t, chart, "the helper that it names has failed")
	public, _ := chartAt(withTokens(t, r.ServeHTTP, sendToken).Server)
	wantChart(t, true, public, "1.0.0")
}

func sendToken(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "granted"}`) }

// withTokens puts a registry behind a token service.
func withTokens(t *testing.T, registry, service http.HandlerFunc) *site {
	return newSite(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			service(w, r)
		case r.Header.Get("Authorization") == "Bearer granted":
			registry(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func TestTokenStaysWithItsRegistry(t *testing.T) {
	inSandbox(t)
	r := newRegistry(t, "1.0.0", "1.0.0")
	storage := newSite(t, r.ServeHTTP)
	chart, host := chartAt(withTokens(t, func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Path, "/blobs/") {
			http.Redirect(w, request, storage.URL+request.URL.Path, http.StatusTemporaryRedirect)
		} else {
			r.ServeHTTP(w, request)
		}
	}, private(sendToken)).Server)
	logIn(t, dockerConfig(), host, "me:hunter3")
	wantFailure(t, chart, "401 Unauthorized")
	logIn(t, dockerConfig(), host, "me:hunter2")
	wantChart(t, true, chart, "1.0.0")
	storage.wantNoLogin(t)
}

func TestInsecureDoesNotGiveUpTLS(t *testing.T) {
	inSandbox(t)
	server := httptest.NewTLSServer(newRegistry(t, "1.0.0", "1.0.0"))
	defer server.Close()
	chart, _ := chartAt(server)
	chart.PlainHTTP = true
	wantFailure(t, chart, "certificate")
}

func TestLayerIsVerified(t *testing.T) {
	inSandbox(t)
	r := newRegistry(t, "1.0.0", "1.0.0")
	chart, _ := chartAt(newSite(t, func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Path, "/blobs/") {
			_, _ = w.Write(make([]byte, len(packedChart("1.0.0"))))
		} else {
			r.ServeHTTP(w, request)
		}
	}).Server)
	wantFailure(t, chart, "does not match its digest")
}

func TestArtifactStaysInItsFolder(t *testing.T) {
	inSandbox(t)
	r := newRegistry(t)
	open := func(rules versions.Rules, files map[string]string) (*snapshot.Snapshot, error) {
		digest := r.push(t, "shop:v1", ocitest.Layer{MediaType: ocitest.FluxLayer, Data: ocitest.Archive(files)})
		source, err := newResolver(true).Source(t.Context(), fetch.Artifact{URL: "oci://" + r.host + "/shop", Ref: digest, Rules: rules}.Request())
		return source.Files, err
	}
	outside := t.TempDir()
	put(t, filepath.Join(outside, "f"), "private")
	for rules, want := range map[versions.Rules]string{versions.Flux: "f", versions.ArgoCD: "f inside"} {
		files, err := open(rules, map[string]string{"./f": "text", "inside": "-> f", "out": "-> " + outside, ".git/config": ""})
		must(t, err)
		entries, err := os.ReadDir(files.Root())
		must(t, err)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if strings.Join(names, " ") != want {
			t.Errorf("%s: got %q", rules, names)
		}
	}
	_, err := open(versions.Flux, map[string]string{"../f": ""})
	wantError(t, err, "lies outside the archive's folder")
	_, err = open(versions.ArgoCD, map[string]string{"out": "-> " + outside, "out/f": "overwritten"})
	wantError(t, err, "cannot unpack")
	if text, _ := os.ReadFile(filepath.Join(outside, "f")); string(text) != "private" {
		t.Errorf("the file outside holds %q", text)
	}
}
