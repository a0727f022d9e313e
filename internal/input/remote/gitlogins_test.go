package remote_test

import (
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

// serveGit serves a repository over http, to me:pw alone, and returns its URL.
func serveGit(t *testing.T, u upstream) string {
	t.Helper()
	backend := cgi.Handler{
		Path: peer.Require(t, "git"), Args: []string{"http-backend"}, Root: "/org",
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(u.dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "pw" {
			w.Header().Set("WWW-Authenticate", "Basic realm=test")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("no_proxy", "127.0.0.1")
	return server.URL + "/org/shop"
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
			address := serveGit(t, shop)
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

func TestCachedPrivateSubmoduleNeedsCredentials(t *testing.T) {
	inSandbox(t)
	address := serveGit(t, newUpstream(t, "f", "private"))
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
