package version

import (
	"runtime/debug"
	"testing"
)

func TestOwnVersion(t *testing.T) {
	installed := &debug.BuildInfo{Main: debug.Module{Version: "v0.2.0"}}
	for _, c := range []struct {
		name, stamp string
		build       *debug.BuildInfo
		want        string
	}{
		{"released", "v0.3.0", installed, "v0.3.0"},
		{"go install", "", installed, "v0.2.0"},
		{"no build information", "", &debug.BuildInfo{}, "(devel)"},
	} {
		if got := describe(c.stamp, c.build).Kply; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCommit(t *testing.T) {
	info := describe("", &debug.BuildInfo{Settings: []debug.BuildSetting{
		{Key: "vcs.revision", Value: "0123abc"}, {Key: "vcs.time", Value: "2026-01-02T03:04:05Z"},
	}})
	if info.Commit != "0123abc" || info.Date != "2026-01-02T03:04:05Z" {
		t.Errorf("got commit %q of %q", info.Commit, info.Date)
	}
}
