package peer

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
)

// The releases whose behaviour kply follows. Another one differs from kply through no fault of either.
const (
	kustomizeRelease       = "v5.8.1"
	newestKustomizeRelease = "v5.8.2"
	helmRelease            = "v4.2.0"
	helm3Release           = "v3.19.0"
	neovimRelease          = "v0.12"
	kubectlRelease         = "v1.34.3"
)

// checkRelease returns the release that a program must be, and whether the file at path is that one.
// Any release will do of a program that kply only runs, such as git.
func checkRelease(program, path string) (wanted string, ok bool) {
	switch program {
	case "kustomize":
		return kustomizeRelease, printedVersion(path, "version") == kustomizeRelease
	case "helm":
		return helmRelease, printedVersion(path, "version", "--short") == helmRelease
	case "nvim":
		return neovimRelease, strings.HasPrefix(printedVersion(path, "--version"), "NVIM "+neovimRelease+".")
	case "kubectl":
		return kubectlRelease, isStamped(path, kubectlRelease)
	}
	return "", true
}

// printedVersion returns what a program prints, less the build metadata that follows a "+".
func printedVersion(path string, args ...string) string {
	out, err := exec.Command(path, args...).Output()
	if err != nil {
		return ""
	}
	version, _, _ := strings.Cut(string(out), "+")
	return strings.TrimSpace(version)
}

// isStamped looks for the string that the linker wrote into a program. It does not run the program,
// since a kubectl may be a dispatcher that first asks the user's cluster which release to be.
func isStamped(path, version string) bool {
	data, err := os.ReadFile(path)
	return err == nil && bytes.Contains(data, []byte(version+"\x00"))
}
