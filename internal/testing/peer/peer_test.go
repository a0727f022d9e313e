package peer

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAPeerOfAnotherReleaseCountsAsAbsent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	const prints = "#!/bin/sh\necho "
	for _, c := range []struct {
		program, content string
		isFound          bool
	}{
		{"kustomize", prints + "v5.8.1", true},
		{"kustomize", prints + "v5.8.2", false},
		{"kustomize", prints + "v5.8.10", false},
		{"kustomize", prints + "v5.8.1 kply", false},
		{"kustomize", prints + "v5.8.1; exit 1", false},
		{"helm", prints + "v4.2.0+g0646808", true},
		{"helm", prints + "v3.19.0+g3d8990f", false},
		{"kubectl", "\x00v1.34.3\x00", true},
		{"kubectl", "\x00v1.32.4\x00dep\tsome/module\tv1.34.3\t", false},
		{"git", prints + "any", true},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if err := os.WriteFile(filepath.Join(dir, c.program), []byte(c.content), 0o777); err != nil {
			t.Fatal(err)
		}
		if _, err := find(c.program); (err == nil) != c.isFound {
			t.Errorf("%s as %q: got the error %v", c.program, c.content, err)
		}
	}
}
