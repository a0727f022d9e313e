package suite

import (
	"os/exec"
	"strings"
	"testing"
)

const (
	module = "github.com/kply/kply"
	// top is the folder of the module, as seen from that of the tests.
	top = "../../.."
)

// goCommand runs the go program at the top of the module, and returns what it prints.
func goCommand(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = top
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}
