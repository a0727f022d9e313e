package cli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kply/kply/internal/testing/peer"
)

// registry COMMAND... runs a program while an OCI registry listens on loopback, at
// $REGISTRY. It keeps its address and its content from one command to the next.
// With no COMMAND, only the variable is set.
func registry(ts *testscript.TestScript, _ bool, args []string) {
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
	ts.Check(ts.Exec(args[0], args[1:]...))
}
