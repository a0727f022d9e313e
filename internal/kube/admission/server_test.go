package admission_test

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/testing/peer"
)

// TestServerAgreesOnAdmission wants the server to refuse exactly the variants that have an error, and to warn of those that have
// the note for that. One that is in doubt may go either way. Files named offline are about what a server with no controllers cannot show.
func TestServerAgreesOnAdmission(t *testing.T) {
	s := server{peer.RequireServer(t)}
	archives.RunMatching(t, "testdata/*.txtar", func(t *testing.T, name string, archive *txtar.Archive) {
		if strings.Contains(name, "offline") {
			return
		}
		s.install(t, archive.Files[0].Data)
		for _, variants := range readVariants(t, archive) {
			for _, v := range variants {
				s.compare(t, v)
			}
		}
	})
}

type server struct{ kubectl string }

func (s server) run(stdin []byte, args ...string) (string, error) {
	cmd := exec.Command(s.kubectl, append(args, "-f", "-")...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s server) compare(t *testing.T, v variant) {
	has := func(code diag.Code) bool {
		return slices.ContainsFunc(v.found, func(d diag.Diagnostic) bool { return d.Code == code })
	}
	out, err := s.run(v.object, "create", "--dry-run=server")
	switch isRefused := slices.ContainsFunc(v.found, diag.IsError); {
	case isRefused && err == nil:
		t.Errorf("the server accepts %s%v", v.patch, v.found)
	case !isRefused && err != nil && !has(diag.MayBeRefused) && !has(diag.PolicyNotEvaluated):
		t.Errorf("the server refuses %s%s", v.patch, out)
	case err == nil && has(diag.PolicyWarning) != strings.Contains(out, "Warning: Validation failed"):
		t.Errorf("the server's warnings differ for %s%s%v", v.patch, out, v.found)
	}
}

// lastPolicy is installed after the others, so once it denies they are all in force.
const lastPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: last}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [probe]}]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: last}
spec: {policyName: last, validationActions: [Deny]}
`

// install removes the policies afterwards, since other tests use the server too.
func (s server) install(t *testing.T, cluster []byte) {
	cluster = slices.Concat(cluster, []byte("---"+lastPolicy))
	if out, err := s.run(cluster, "apply", "--server-side"); err != nil {
		t.Fatal(out)
	}
	t.Cleanup(func() {
		const kinds = "validatingadmissionpolicybindings,validatingadmissionpolicies"
		if out, err := exec.Command(s.kubectl, "delete", kinds, "--all").CombinedOutput(); err != nil {
			t.Errorf("%s", out)
		}
		s.await(t, false)
	})
	s.await(t, true)
}

// await returns once the server, which reads its policies every second, denies the probe or no longer does.
func (s server) await(t *testing.T, isDenied bool) {
	probe := []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: probe, namespace: default}}")
	for range 300 {
		if _, err := s.run(slices.Concat([]byte("---\n"), probe), "create", "--dry-run=server"); (err != nil) == isDenied {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("the server does not follow its policies")
}
