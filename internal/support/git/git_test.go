package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kply/kply/internal/testing/peer"
)

func TestVariablesOfAHookDoNotChooseTheRepository(t *testing.T) {
	peer.Require(t, "git")
	other := filepath.Join(t.TempDir(), "other")
	t.Setenv("GIT_DIR", other)
	t.Setenv("GIT_OBJECT_DIRECTORY", other)
	c := Command{Dir: t.TempDir()}
	if _, err := c.Output(t.Context(), "init"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(c.Dir, ".git", "objects")); err != nil {
		t.Error(err)
	}
}

func TestConfigListAndFailure(t *testing.T) {
	peer.Require(t, "git")
	c := Command{Dir: t.TempDir(), Config: []string{"kply.test=a b", "kply.test=c\nd"}}
	if got, err := c.List(t.Context(), "config", "-z", "--get-all", "kply.test"); !slices.Equal(got, []string{"a b", "c\nd"}) {
		t.Errorf("got %q, error %v", got, err)
	}
	if _, err := c.Output(t.Context(), "config", "kply.absent"); err == nil || !strings.HasPrefix(err.Error(), "git config failed") {
		t.Errorf("got %v", err)
	}
}
