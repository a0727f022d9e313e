package remote_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/ocitest"
	"github.com/kply/kply/internal/testing/peer"
)

func packedChart(version string) []byte {
	return ocitest.Archive(map[string]string{
		"own-name/Chart.yaml":  "apiVersion: v2\nname: web\nversion: " + version + "\n",
		"own-name/values.yaml": "\ufeffreplicas: 1\n",
		"own-name/.helmignore": "values.yaml\n",
	})
}

// indexOf lists versions of the chart web, each a day newer than the one before, at URLs that start with a prefix.
func indexOf(prefix string, listed ...string) string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n  web:\n")
	for i, version := range listed {
		fmt.Fprintf(&text, "  - {name: web, version: %q, urls: [%q], digest: %q, created: 2026-01-%02dT00:00:00Z}\n",
			version, prefix+version+".tgz", lock.Sum(packedChart(version)), i+1)
	}
	return text.String()
}

// site is a web server that remembers its requests.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) count(part string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if strings.Contains(r.URL.Path, part) {
			n++
		}
	}
	return n
}

func (s *site) wantNoLogin(t *testing.T) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) == 0 {
		t.Error("the other server was not asked")
	}
	for _, r := range s.requests {
		if r.Header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(r.URL, r.Header), "hunter2") {
			t.Errorf("the other server got %s with %v", r.URL, r.Header)
		}
	}
}

// charts serves an index, and a chart for each VERSION.tgz.
func charts(index string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if version, isChart := strings.CutSuffix(filepath.Base(r.URL.Path), ".tgz"); isChart {
			_, _ = w.Write(packedChart(version))
		} else {
			fmt.Fprint(w, index)
		}
	}
}

// private wants the password hunter2.
func private(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", "Basic realm=test")
			http.Error(w, `{"errors": [{"code": "DENIED", "message": "not `+password+`"}]}`, http.StatusUnauthorized)
			return
		}
		handler(w, r)
	}
}

func chartVersion(ctx context.Context, r *remote.Resolver, chart fetch.Chart) (string, error) {
	files, err := r.Chart(ctx, chart)
	if err != nil {
		return "", err
	}
	data, err := files.ReadFile(files.Path(chart.Name + "/Chart.yaml"))
	_, version, _ := strings.Cut(strings.TrimSpace(string(data)), "version: ")
	return version, err
}

func wantChart(t *testing.T, mayFetch bool, chart fetch.Chart, want string) {
	t.Helper()
	if got, err := chartVersion(t.Context(), newResolver(mayFetch), chart); got != want || err != nil {
		t.Errorf("%q by the rules %q: got %q and %v, want %q", chart.Version, chart.Rules, got, err, want)
	}
}

// wantFailure also looks at the hint, and wants no password anywhere.
func wantFailure(t *testing.T, chart fetch.Chart, want string) {
	t.Helper()
	_, err := newResolver(true).Chart(t.Context(), chart)
	if err == nil {
		t.Fatalf("got no error, want %q", want)
	}
	first := diag.Of(diag.Resolve(new(source.Set), err))[0]
	said := first.Message + "\n" + first.Hint
	if !strings.Contains(said, want) || strings.Contains(said, "hunter") {
		t.Errorf("got %s, want %q", said, want)
	}
}

// vendorCharts vendors the working folder as a tree that needs some charts.
func vendorCharts(t *testing.T, needed ...fetch.Chart) ([]Report, error) {
	put(t, "needs", "")
	walk := func(ctx context.Context, _ string, r *remote.Resolver) ([]string, error) {
		for _, chart := range needed {
			if _, err := r.Chart(ctx, chart); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	return vendor(t.Context(), Vendor{Walk: walk})
}

func addRepository(t *testing.T, entry string) {
	put(t, filepath.Join(os.Getenv("HELM_CONFIG_HOME"), "repositories.yaml"), "repositories:\n- "+entry)
}

func TestVersionsInAHelmRepository(t *testing.T) {
	inSandbox(t)
	server := newSite(t, charts(indexOf("", "1.2.0", "1.2.5+old", "1.2.5+new", "1.3", "2.0.0-rc.1")))
	for _, c := range []struct {
		chart fetch.Chart
		want  string
	}{
		{fetch.Chart{}, "1.3"},
		{fetch.Chart{Devel: true}, "2.0.0-rc.1"},
		{fetch.Chart{Version: "1.2.0"}, "1.2.0"},
		{fetch.Chart{Version: "1.2", Rules: versions.ArgoCD}, "1.2.5+old"},
		{fetch.Chart{Version: "*", Rules: versions.Flux}, "1.2.5+new"},
		{fetch.Chart{Version: "1.2.5+old", Rules: versions.Flux}, "1.2.5+old"},
	} {
		c.chart.Repo = server.URL + "/stable"
		c.chart.Name = "web"
		wantChart(t, true, c.chart, c.want)
	}
	wantFailure(t, fetch.Chart{Repo: server.URL, Name: "web", Version: "3.x"}, "its latest is 1.3")
	wantFailure(t, fetch.Chart{Repo: server.URL, Name: "wbe"}, "did you mean")
	wantFailure(t, fetch.Chart{Repo: "s3://charts", Name: "web"}, "--helm-command")
}

func TestControllersShareAPinUnlessTheyDisagree(t *testing.T) {
	inSandbox(t)
	server := newSite(t, charts(indexOf("", "1.2.0", "1.3")))
	chart := func(version string, rules versions.Rules) fetch.Chart {
		return fetch.Chart{Repo: server.URL, Name: "web", Version: version, Rules: rules}
	}
	reports, err := vendorCharts(t, chart("1.2.x", versions.Flux), chart("1.2.x", versions.ArgoCD))
	must(t, err)
	if reports[0].Remotes != 1 || !strings.Contains(allFiles(t)[lock.FileName], "\nversion: 1\n") {
		t.Errorf("got the lock:\n%s", allFiles(t)[lock.FileName])
	}

	both := []fetch.Chart{chart("1.x", versions.ArgoCD), chart("1.x", versions.Flux)}
	for range 2 {
		_, err = vendorCharts(t, both...)
		must(t, err)
		wantChart(t, false, both[0], "1.3")
		wantChart(t, false, both[1], "1.2.0")
		must(t, os.RemoveAll(lock.VendorName))
	}
}

func TestIndexIsReadOnceAndChartsAtOnce(t *testing.T) {
	inSandbox(t)
	listed := []string{"1.0.0", "2.0.0", "3.0.0", "4.0.0"}
	// No chart is sent before all have been asked for.
	var asked sync.WaitGroup
	asked.Add(len(listed))
	server := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			asked.Done()
			asked.Wait()
		}
		charts(indexOf("", listed...))(w, r)
	})
	var last fetch.Progress
	ctx := fetch.WithProgress(t.Context(), func(p fetch.Progress) { last = p })
	for run := 1; run <= 2; run++ {
		r := newResolver(true)
		parallel.EachWaiting(len(listed), func(i int) {
			chart := fetch.Chart{Repo: server.URL + "/stable" + strings.Repeat("/", i%2), Name: "web", Version: listed[i]}
			if got, err := chartVersion(ctx, r, chart); got != listed[i] {
				t.Errorf("got %q and %v", got, err)
			}
		})
		if server.count("/stable/index.yaml") != run || server.count(".tgz") != len(listed) || last != (fetch.Progress{Begun: 4, Ended: 4}) {
			t.Errorf("run %d: %d indexes and %d charts, and at last %+v", run, server.count("index.yaml"), server.count(".tgz"), last)
		}
	}
}

func TestLoginOfAHelmRepository(t *testing.T) {
	inSandbox(t)
	server := newSite(t, private(charts(indexOf("", "1.0.0"))))
	chart := fetch.Chart{Repo: server.URL + "/stable", Name: "web", Version: "1.0.0"}
	addRepository(t, "{url: '"+chart.Repo+"/', username: me, password: hunter2}\n- {url: '"+chart.Repo+"'}")
	wantChart(t, true, chart, "1.0.0")
	_, err := vendorCharts(t, chart)
	must(t, err)
	if strings.Contains(fmt.Sprint(allFiles(t)), "hunter2") {
		t.Error("the password was stored")
	}
	must(t, os.Remove(lock.FileName))

	// Nor is the cached chart served without it.
	addRepository(t, "{url: '"+server.URL+"/other', username: me, password: hunter2}")
	wantFailure(t, chart, "helm repo add NAME "+chart.Repo)
	addRepository(t, "{url: '"+chart.Repo+"', username: me, password: hunter3}")
	wantFailure(t, chart, "has refused the login")
	addRepository(t, "{password: [hunter2]}")
	wantFailure(t, chart, "repositories.yaml is malformed")
	chart.Repo = newSite(t, charts(indexOf("", "1.0.0"))).URL
	wantChart(t, true, chart, "1.0.0")
}

func TestLoginStaysWithItsServer(t *testing.T) {
	for _, way := range []string{"index", "redirect"} {
		t.Run(way, func(t *testing.T) {
			inSandbox(t)
			other := newSite(t, charts(""))
			index := indexOf(map[string]string{"index": other.URL + "/"}[way], "1.0.0")
			server := newSite(t, private(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.FormValue("token") != "hunter2":
					http.NotFound(w, r)
				case strings.HasSuffix(r.URL.Path, ".tgz"):
					http.Redirect(w, r, other.URL+r.URL.Path, http.StatusFound)
				default:
					fmt.Fprint(w, index)
				}
			}))
			addRepository(t, "{url: '"+server.URL+"', username: me, password: hunter2, pass_credentials_all: true}")
			wantChart(t, true, fetch.Chart{Repo: server.URL + "?token=hunter2", Name: "web"}, "1.0.0")
			other.wantNoLogin(t)
		})
	}
}

func TestCertificateAuthorityOfAHelmRepository(t *testing.T) {
	inSandbox(t)
	server := httptest.NewTLSServer(charts(indexOf("", "1.0.0")))
	defer server.Close()
	chart := fetch.Chart{Repo: server.URL, Name: "web"}
	wantFailure(t, chart, "certificate")
	file := filepath.Join(t.TempDir(), "ca.pem")
	put(t, file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	addRepository(t, "{url: '"+server.URL+"', caFile: '"+file+"'}")
	wantChart(t, true, chart, "1.0.0")
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	whole := packedChart("1.0.0")
	for want, send := range map[string]func(w http.ResponseWriter){
		"1.0.0.tgz: the server answered 500": func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) },
		"was cut short": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
			_, _ = w.Write(whole[:len(whole)/2])
		},
		"expected an archive":  func(w http.ResponseWriter) { fmt.Fprint(w, "<html>Please log in</html>") },
		"no valid web/Chart":   func(w http.ResponseWriter) { _, _ = w.Write(ocitest.Archive(map[string]string{"web/a": ""})) },
		"does not lie in the ": func(w http.ResponseWriter) { _, _ = w.Write(ocitest.Archive(map[string]string{"web/../../a": ""})) },
	} {
		inSandbox(t)
		server := newSite(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "1.0.0.tgz") {
				send(w)
			} else {
				charts(indexOf("", "0.9.0", "1.0.0"))(w, r)
			}
		})
		chart := fetch.Chart{Repo: server.URL, Name: "web", Version: "0.9.0"}
		_, err := vendorCharts(t, chart)
		must(t, err)
		before := allFiles(t)

		chart.Version = "1.0.0"
		wantFailure(t, chart, want)
		_, err = vendorCharts(t, chart)
		wantError(t, err, want)
		cached, _ := filepath.Glob(filepath.Join(os.Getenv("KPLY_CACHE"), "*", "*"))
		if diff := cmp.Diff(before, allFiles(t)); diff != "" || cached != nil {
			t.Errorf("%s: the cache has %q, and the folder:\n%s", want, cached, diff)
		}
	}
}

func TestBusyServerIsAskedAgain(t *testing.T) {
	inSandbox(t)
	var once sync.Once
	server := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		once.Do(func() { w.WriteHeader(http.StatusServiceUnavailable) })
		charts(indexOf("", "1.0.0"))(w, r)
	})
	wantChart(t, true, fetch.Chart{Repo: server.URL, Name: "web"}, "1.0.0")
}

// Earlier releases ran helm pull, and their locks must be restored to the same files.
func TestChartHasTheFilesThatHelmUnpacks(t *testing.T) {
	helm := peer.Require(t, "helm")
	inSandbox(t)
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	server := newSite(t, charts(indexOf("", "1.0.0")))
	files, err := newResolver(true).Chart(t.Context(), fetch.Chart{Repo: server.URL, Name: "web"})
	must(t, err)
	if out, err := exec.Command(helm, "pull", "web", "--repo", server.URL, "--untar").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	want := allFiles(t)
	t.Chdir(files.Root())
	if diff := cmp.Diff(want, allFiles(t)); diff != "" {
		t.Errorf("-helm +kply:\n%s", diff)
	}
}
