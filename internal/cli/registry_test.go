package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kply/kply/internal/testing/ocitest"
	"github.com/kply/kply/internal/testing/peer"
)

// registry COMMAND... runs a program, or push, while a real OCI registry listens on
// loopback, at $REGISTRY. It keeps its address and its content from one command to the next.
// With no COMMAND, only the variable is set.
func registry(ts *testscript.TestScript, negated bool, args []string) {
	program := peer.Require(ts.Value(testKey{}).(testing.TB), "docker-registry")
	address := ts.Getenv("REGISTRY")
	if address == "" {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		address = free.Addr().String()
		ts.Check(free.Close())
		ts.Setenv("REGISTRY", address)
	}
	if len(args) == 0 {
		return
	}
	config := ts.MkAbs(ts.Getenv("WORK") + "/registry.yaml")
	text := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", ts.Getenv("WORK")+"/registry", address)
	ts.Check(os.WriteFile(config, []byte(text), 0o666))
	server := exec.Command(program, "serve", config)
	ts.Check(server.Start())
	defer func() {
		_, _ = server.Process.Kill(), server.Wait() // It ends by that signal.
	}()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			ts.Check(connection.Close())
			break
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the registry has not started: %v", err)
		}
	}
	if args[0] == "push" {
		push(ts, false, args[1:])
	} else if err := ts.Exec(args[0], args[1:]...); (err != nil) != negated {
		ts.Fatalf("it ended with: %v", err)
	}
}

// fakeregistry starts one in memory, at $REGISTRY, for the rest of the script.
func fakeRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(new(ocitest.Registry))
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.Listener.Addr().String())
}

// push PATH:TAG DIR[=MEDIATYPE]... stores an artifact in $REGISTRY, with a layer for each DIR, and sets $DIGEST.
// A DIR with a Chart.yaml is packed as helm packs it, and any other as flux does.
func push(ts *testscript.TestScript, _ bool, args []string) {
	var layers []ocitest.Layer
	for _, arg := range args[1:] {
		dir, mediaType, _ := strings.Cut(arg, "=")
		usualType, top := ocitest.FluxLayer, ""
		if _, err := os.Stat(ts.MkAbs(dir + "/Chart.yaml")); err == nil {
			usualType = ocitest.ChartLayer
			top = path.Base(dir)
		}
		files := map[string]string{}
		ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path.Join(top, name)] = ts.ReadFile(dir + "/" + name)
			}
			return err
		}))
		layers = append(layers, ocitest.Layer{MediaType: cmp.Or(mediaType, usualType), Data: ocitest.Archive(files)})
	}
	digest, err := ocitest.Push(context.Background(), ts.Getenv("REGISTRY")+"/"+args[0], layers...)
	ts.Check(err)
	ts.Setenv("DIGEST", digest)
}
