package main

import (
	"strings"
	"testing"

	"github.com/kply/kply/internal/testing/peer"
)

// The programs echo, true and false stand in for builds that print, print nothing and fail.
func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ kustomize, kply, want string }{
		{"echo", "echo", "3 of 3 agree"},
		{"false", "false", "both fail"},
		{"echo", "true", "DIFFERENT"},
		{"echo", "false", "ONLY KPLY FAILS"},
		{"false", "echo", "ONLY THE PEER FAILS"},
	} {
		var out strings.Builder
		err := run([]string{
			"-kustomize", peer.Require(t, c.kustomize), "-kply", peer.Require(t, c.kply), "-recursive", "../../../examples/shop",
		}, &out)
		if !strings.Contains(out.String(), c.want) || (err == nil) != (c.kustomize == c.kply) {
			t.Errorf("%s against %s: %v\n%s", c.kustomize, c.kply, err, &out)
		}
	}
}

func TestAWorkloadMustNotFail(t *testing.T) {
	for program, want := range map[string]string{"echo": "1 of 1 agree", "false": "0 of 1 agree"} {
		var out strings.Builder
		program = peer.Require(t, program)
		err := run([]string{"-kustomize", program, "-kply", program, "-figures", t.TempDir(), "small-patched"}, &out)
		if !strings.Contains(out.String(), want) || (err == nil) != strings.HasPrefix(want, "1") {
			t.Errorf("%s: %v\n%s", program, err, &out)
		}
	}
	if err := run([]string{"-figures", t.TempDir(), "small", "misspelt"}, new(strings.Builder)); err == nil {
		t.Error("an unknown workload was passed over")
	}
}
