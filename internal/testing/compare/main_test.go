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
		{"false", "echo", "ONLY KUSTOMIZE FAILS"},
	} {
		var out strings.Builder
		err := run([]string{"-kustomize", peer.Require(t, c.kustomize), "-kply", peer.Require(t, c.kply), "-recursive", "../../../examples/shop"}, &out)
		if !strings.Contains(out.String(), c.want) || (err == nil) != (c.kustomize == c.kply) {
			t.Errorf("%s against %s: %v\n%s", c.kustomize, c.kply, err, &out)
		}
	}
}
