// Package peer finds, for tests, the programs that kply is compared with.
package peer

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Require returns the path of a program. Without it, or with another release than
// kply follows, the test is skipped, or fails if KPLY_REQUIRE_PEERS is set, as it is in CI.
func Require(t testing.TB, program string) string {
	t.Helper()
	path, err := find(program)
	if err != nil {
		lacking(t, err.Error())
	}
	return path
}

func find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not on PATH", program)
	}
	if wanted, ok := checkRelease(program, path); !ok {
		return "", fmt.Errorf("%s is not %s %s", path, program, wanted)
	}
	return path, nil
}

// RequireHelm3 is Require for the Helm of Argo CD 3.4, which cannot share the PATH with the other. KPLY_HELM3 names it.
func RequireHelm3(t testing.TB) string {
	t.Helper()
	path := os.Getenv("KPLY_HELM3")
	if printedVersion(path, "version", "--short") != helm3Release {
		lacking(t, "KPLY_HELM3 does not name helm "+helm3Release)
	}
	return path
}

// RequireNewestKustomize is Require for the newest kustomize that kply follows. KPLY_NEWEST_KUSTOMIZE names it.
func RequireNewestKustomize(t testing.TB) string {
	t.Helper()
	path := os.Getenv("KPLY_NEWEST_KUSTOMIZE")
	if printedVersion(path, "version") != newestKustomizeRelease {
		lacking(t, "KPLY_NEWEST_KUSTOMIZE does not name kustomize "+newestKustomizeRelease)
	}
	return path
}

// RequireServer returns the path of kubectl, if KPLY_TEST_SERVER says that
// KUBECONFIG names a throwaway API server. It never touches any other cluster.
// CI runs the tests named TestServer* that way, and checks that none skipped.
func RequireServer(t testing.TB) string {
	t.Helper()
	if os.Getenv("KPLY_TEST_SERVER") == "" || os.Getenv("KUBECONFIG") == "" {
		t.Skip("needs a throwaway API server: set KUBECONFIG and KPLY_TEST_SERVER=1")
	}
	return Require(t, "kubectl")
}

// RequireCorpus returns the folder named by KPLY_CORPUS, which holds real
// repositories, one in each subfolder.
func RequireCorpus(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("KPLY_CORPUS")
	if dir == "" {
		t.Skip("needs a corpus: set KPLY_CORPUS")
	}
	return dir
}

func lacking(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("KPLY_REQUIRE_PEERS") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
