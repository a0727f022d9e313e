package lsp

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kply/kply/internal/testing/peer"
)

func TestWithNeovim(t *testing.T) {
	neovim := peer.Require(t, "nvim")
	script, err := filepath.Abs("testdata/neovim.lua")
	must(t, err)
	program := filepath.Join(t.TempDir(), "kply")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/kply").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	for _, offered := range []encoding{utf8Encoding, utf16Encoding, utf32Encoding} {
		t.Run(string(offered), func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), neovim, "--clean", "--headless", "-n", "-l", script, program, string(offered))
			cmd.Dir = writeFleet(t)
			commitAll(t, cmd.Dir)
			cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir())
			out, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "all features work") {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
