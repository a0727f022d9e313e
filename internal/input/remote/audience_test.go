package remote

import (
	"context"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/testing/peer"
)

// serveGit serves a repository over http, and returns the server and the URL. A private one wants me:pw.
func serveGit(t *testing.T, u upstream, private bool) (*httptest.Server, string) {
	t.Helper()
	backend := cgi.Handler{
		Path: peer.Require(t, "git"), Args: []string{"http-backend"}, Root: "/org",
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(u.dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); private && password != "pw" {
			w.Header().Set("WWW-Authenticate", "Basic realm=test")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("no_proxy", "127.0.0.1")
	return server, server.URL + "/org/shop"
}

func configureGit(t *testing.T, key, value string) {
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", key)
	t.Setenv("GIT_CONFIG_VALUE_0", value)
}

func withPassword(address string) string { return strings.Replace(address, "://", "://me:pw@", 1) }

func sendPassword(t *testing.T, address string) {
	configureGit(t, "http."+address+".extraHeader", "Authorization: Basic bWU6cHc=")
}

func TestCachedPrivateCommitNeedsCredentials(t *testing.T) {
	for name, logIn := range map[string]func(t *testing.T, address string){
		"header": sendPassword,
		"insteadOf": func(t *testing.T, address string) {
			configureGit(t, "url."+withPassword(address)+".insteadOf", address)
		},
		"netrc": func(t *testing.T, _ string) {
			t.Setenv("HOME", t.TempDir())
			put(t, filepath.Join(os.Getenv("HOME"), ".netrc"), "machine 127.0.0.1 login me password pw\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inSandbox(t)
			shop := newUpstream(t)
			_, address := serveGit(t, shop, true)
			entry := address + "?ref=" + shop.commit(t, "f", "private")
			t.Run("with credentials", func(t *testing.T) {
				logIn(t, address)
				wantRemote(t, true, entry, "f", "private")
			})
			_, err := readRemote(t.Context(), true, entry, "f")
			wantError(t, err, "git ls-remote failed")

			// Nor does one build of a run lend its password to the next.
			resolver := newResolver(true)
			for _, each := range []string{withPassword(entry), entry} {
				repo, _ := remoteurl.ParseRepo(each)
				if _, err := resolver.Repo(t.Context(), repo); (err == nil) != (each != entry) {
					t.Errorf("%s: got %v", each, err)
				}
			}
			onlyMatch(t, filepath.Join(os.Getenv("KPLY_CACHE"), "remotes", "*"))
		})
	}
}

func TestCachedPublicCommitNeedsNoServer(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t)
	server, address := serveGit(t, shop, false)
	entry := address + "?ref=" + shop.commit(t, "f", "public")
	wantRemote(t, true, entry, "f", "public")
	server.Close()
	wantRemote(t, true, entry, "f", "public")
}

func TestCachedPrivateSubmoduleNeedsCredentials(t *testing.T) {
	inSandbox(t)
	_, address := serveGit(t, newUpstream(t, "f", "private"), true)
	shop := newUpstream(t)
	t.Run("with credentials", func(t *testing.T) {
		sendPassword(t, address)
		runGit(t, shop.dir, "submodule", "add", address, "lib")
		shop.commit(t)
		wantRemote(t, true, shop.url+"//lib", "f", "private")
	})
	_, err := readRemote(t.Context(), true, shop.url+"//lib", "f")
	wantError(t, err, "git submodule failed")
}

func TestChartThatTookCredentialsIsPulledAgain(t *testing.T) {
	inSandbox(t)
	chart := Chart{Repo: "oci://charts.example", Name: "web", Version: "1.2.3", Pull: func(_ context.Context, _, dir string) error {
		put(t, filepath.Join(dir, "web", "Chart.yaml"), "version: 1.2.3")
		return nil
	}}
	_, err := newResolver(true).Chart(t.Context(), chart)
	must(t, err)
	chart.Pull = func(context.Context, string, string) error { return os.ErrPermission }
	for _, chart.Anonymous = range []bool{false, true} {
		_, err = newResolver(true).Chart(t.Context(), chart)
		wantError(t, err, "permission denied")
	}
}
