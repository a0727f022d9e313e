package cli

import (
	"errors"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kply/kply/internal/testing/peer"
)

// scriptCommands are what scripts can use besides testscript's own commands.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"require": requirePeers,
	"agree":   agree,
	"commit":  commit,
	"serve":   serve,
	"expand":  expand,
	"replace": replaceInFile,
	"empty":   checkEmpty,

	"registry":     registry,
	"fakeregistry": fakeRegistry,
	"push":         push,
	"status":       checkStatus,
	"unprivileged": unprivileged,
}

type testKey struct{}

// setUpScript keeps a script away from the user's cache and git configuration.
func setUpScript(env *testscript.Env) error {
	env.Values[testKey{}] = env.T()
	env.Setenv("KPLY_CACHE", filepath.Join(env.WorkDir, "cache"))
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return nil
}

// require PROGRAM... skips the script unless the programs are installed.
func requirePeers(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		peer.Require(ts.Value(testKey{}).(testing.TB), program)
	}
}

// agree ARG... builds with kustomize and then with kply. Both must print the
// same bytes, or with "!", both must fail.
func agree(ts *testscript.TestScript, negated bool, args []string) {
	var outputs []string
	for _, program := range []string{"kustomize", "kply"} {
		if err := ts.Exec(program, append([]string{"build"}, args...)...); (err != nil) != negated {
			ts.Fatalf("%s ended with: %v", program, err)
		}
		outputs = append(outputs, ts.ReadFile("stdout"))
	}
	if diff := cmp.Diff(outputs[0], outputs[1]); diff != "" {
		ts.Fatalf("-kustomize +kply:\n%s", diff)
	}
}

// status N PROGRAM ARG... is exec, for a program that must exit with N.
func checkStatus(ts *testscript.TestScript, _ bool, args []string) {
	err, got := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}

// unprivileged PROGRAM ARG... is exec, but the modes of files hold even for root.
func unprivileged(ts *testscript.TestScript, negated bool, args []string) {
	if os.Getuid() == 0 {
		requirePeers(ts, false, []string{"setpriv"})
		args = append([]string{"setpriv", "--bounding-set=-dac_override,-dac_read_search"}, args...)
	}
	if err := ts.Exec(args[0], args[1:]...); (err != nil) != negated {
		ts.Fatalf("it ended with: %v", err)
	}
}

// commit DIR [TAG] commits all of DIR, making it a git repository if need be.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	git := func(command ...string) {
		ts.Check(ts.Exec("git", append([]string{"-C", args[0], "-c", "user.name=test", "-c", "user.email=test@example.invalid"}, command...)...))
	}
	git("init", "--quiet")
	git("add", ".")
	git("commit", "--quiet", "--message=change")
	for _, tag := range args[1:] {
		git("tag", tag)
	}
}

// serve DIR serves the files and git repositories in DIR on loopback, at $SERVER
// or $ADDRESS. As on a forge, the top of a repository is a web page.
// A file in a folder named together is sent only once three such requests are waiting.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	var arrived atomic.Int32
	released := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/together/") && !awaitThree(&arrived, released) {
			http.Error(w, "it came alone", http.StatusConflict)
			return
		}
		name := filepath.Join(dir, filepath.FromSlash(r.URL.Path))
		if strings.HasSuffix(r.URL.Path, "/info/refs") || strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
			git, _ := exec.LookPath("git")
			backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
			backend.ServeHTTP(w, r)
		} else if data, err := os.ReadFile(name); err == nil {
			_, _ = w.Write(data)
		} else if _, err := os.Stat(filepath.Join(name, ".git")); err == nil {
			_, _ = w.Write([]byte("<!DOCTYPE html>\n<title>A repository: " + r.URL.Path + "</title>\n"))
		} else {
			http.NotFound(w, r)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("SERVER", server.URL)
	ts.Setenv("ADDRESS", server.Listener.Addr().String())
}

func awaitThree(arrived *atomic.Int32, released chan struct{}) bool {
	if arrived.Add(1)%3 == 0 {
		released <- struct{}{}
		released <- struct{}{}
		return true
	}
	select {
	case <-released:
		return true
	case <-time.After(time.Minute):
		arrived.Add(-1)
		return false
	}
}

// expand FILE... puts the script's variables into files.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := os.Expand(ts.ReadFile(file), func(name string) string { return filepath.ToSlash(ts.Getenv(name)) })
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o666))
	}
}

// replace FILE PATTERN TEXT edits a file.
func replaceInFile(ts *testscript.TestScript, _ bool, args []string) {
	text := regexp.MustCompile(args[1]).ReplaceAllString(ts.ReadFile(args[0]), args[2])
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// empty DIR fails if kply left anything in DIR.
func checkEmpty(ts *testscript.TestScript, _ bool, args []string) {
	if left, _ := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "kply-*")); len(left) > 0 {
		ts.Fatalf("left behind: %v", left)
	}
}
