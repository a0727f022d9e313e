// Package version tells which kply this is, and which kustomize it matches.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// stamped is kply's own version. .ci/release sets it with -ldflags -X.
var stamped string

// Info describes the running program. It has the fields of "kustomize version",
// and callers take the first version that they find for kustomize's: so
// Kustomize stays first.
type Info struct {
	Kustomize string `json:"version" yaml:"version"`
	Kply      string `json:"kplyVersion" yaml:"kplyVersion"`
	Commit    string `json:"gitCommit" yaml:"gitCommit"`
	// Date is that of the commit, so that building twice gives the same binary.
	Date      string `json:"buildDate" yaml:"buildDate"`
	OS        string `json:"goOs" yaml:"goOs"`
	Arch      string `json:"goArch" yaml:"goArch"`
	GoVersion string `json:"goVersion" yaml:"goVersion"`
}

// Get describes the running program.
func Get() Info {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		build = &debug.BuildInfo{}
	}
	return describe(stamped, build)
}

func describe(stamp string, build *debug.BuildInfo) Info {
	info := Info{
		Kustomize: Kustomize581.Tag(), Kply: cmp.Or(stamp, build.Main.Version, "(devel)"),
		Commit: "unknown", Date: "unknown",
		OS: runtime.GOOS, Arch: runtime.GOARCH, GoVersion: runtime.Version(),
	}
	for _, setting := range build.Settings {
		switch setting.Key {
		case "vcs.revision":
			info.Commit = setting.Value
		case "vcs.time":
			info.Date = setting.Value
		}
	}
	return info
}
