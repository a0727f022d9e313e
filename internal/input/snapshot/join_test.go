package snapshot

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func TestJoinIsThatOfFilepath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{".", "..", "", "a", "..b", "c."}
	for range 5000 {
		parts := make([]string, 1+random.IntN(5))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		path := strings.Join(parts, "/")
		if filepath.IsAbs(path) {
			continue
		}
		for _, dir := range []string{"/", "/top", "/top/inner/deep"} {
			dir = filepath.FromSlash(dir)
			if got, want := Join(dir, path), filepath.Join(dir, path); got != want {
				t.Fatalf("Join(%q, %q) = %q, want %q", dir, path, got, want)
			}
		}
	}
}
