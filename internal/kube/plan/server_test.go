package plan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/testing/peer"
)

// TestServerLifecycles takes every kind through every scenario with kubectl and
// a real API server, and holds each prediction against what was stored.
func TestServerLifecycles(t *testing.T) {
	k := prepareServer(t)
	cases := kindCases(t)
	outcomes := make([][]outcome, len(cases))
	for _, s := range scenarios() {
		versions := make([]string, len(cases))
		for _, step := range s.steps {
			manifests, conflicts := make([][]byte, len(cases)), make([]string, len(cases))
			for i, c := range cases {
				manifests[i] = c.manifest(t, s, step)
				if step.isPatch {
					k.must(t, manifests[i], "patch", "-f", "-", "--type", "json", "-p", c.files["other"], "--field-manager", step.manager)
				}
			}
			if !step.isPatch {
				conflicts = k.apply(t, step, manifests)
			}
			time.Sleep(time.Second) // The times in managedFields count whole seconds.
			list := k.must(t, stream(manifests), "get", "-f", "-", "-o", "json", "--show-managed-fields")
			for i, object := range apiobject.MapsAt(parse(t, list), "items") {
				o := outcome{Step: s.name + "/" + step.name, Conflict: conflicts[i]}
				if version := apiobject.Text(object, "metadata", "resourceVersion"); version != versions[i] {
					versions[i], o.Stored = version, apiobject.JSON(object)
				}
				outcomes[i] = append(outcomes[i], o)
			}
		}
	}
	for i, c := range cases {
		if *update {
			record(t, c, outcomes[i])
		}
		t.Run(c.name, func(t *testing.T) { checkPredictions(t, c, outcomes[i]) })
	}
}

func prepareServer(t *testing.T) kubectl {
	k := kubectl(peer.RequireServer(t))
	k.must(t, []byte("---\n{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}"), "apply", "-f", "-", "-f", "testdata/crds.yaml")
	k.must(t, nil, "wait", "--for=condition=Established", "-f", "testdata/crds.yaml")
	return k
}

func TestServerRefusesImmutableFields(t *testing.T) {
	k, s := prepareServer(t), scenario{name: "immutable"}
	var manifests, edited [][]byte
	for _, c := range casesWith(t, "immutable") {
		manifests, edited = append(manifests, c.manifest(t, s, step{})), append(edited, c.manifest(t, s, step{edits: []string{"immutable"}}))
	}
	k.must(t, stream(manifests), "apply", "-f", "-")
	if applied, err := k.run(stream(edited), "apply", "-f", "-", "-o", "name"); err == nil || len(applied) > 0 {
		t.Errorf("the server took changes to %s", applied)
	}
}

func TestServerSubresources(t *testing.T) {
	k := prepareServer(t)
	for _, subresource := range []string{"status", "scale"} {
		for _, c := range casesWith(t, subresource) {
			t.Run(subresource+"/"+c.name, func(t *testing.T) {
				manifest := c.manifest(t, scenario{name: subresource}, step{})
				live := k.must(t, manifest, "apply", "-f", "-", "-o", "json", "--show-managed-fields")
				time.Sleep(time.Second)
				k.must(t, manifest, "patch", "-f", "-", "--subresource", subresource, "--type", "merge", "-p", c.files[subresource])
				stored := k.must(t, manifest, "get", "-f", "-", "-o", "json", "--show-managed-fields")

				result, err := kply.Patch(kply.Manifests{Files: []kply.InputFile{{Data: live}}}, kply.InputFile{Data: []byte(c.files[subresource])},
					kply.PatchOptions{
						Type: kply.PatchMerge, Subresource: subresource, FieldManager: "kubectl-patch",
						Schemas: []kply.InputFile{{Data: readFile(t, "testdata/crds.yaml")}},
					})
				if err != nil {
					t.Fatal(err)
				}
				compare(t, parse(t, live), apiobject.MapsAt(parse(t, stored), "items")[0], result.Objects[0].Object)
			})
		}
	}
}

func record(t *testing.T, c kindCase, outcomes []outcome) {
	var lines bytes.Buffer
	for _, o := range outcomes {
		if err := json.NewEncoder(&lines).Encode(o); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(recording(c), lines.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

type kubectl string

func stream(manifests [][]byte) []byte {
	return append([]byte("---\n"), bytes.Join(manifests, []byte("\n---\n"))...)
}

// apply returns for each manifest the server's message, if there was a conflict.
func (k kubectl) apply(t *testing.T, s step, manifests [][]byte) []string {
	args := []string{"apply", "-f", "-", "-o", "name", fmt.Sprint("--server-side=", s.serverSide), fmt.Sprint("--force-conflicts=", s.force)}
	if s.manager != "" {
		args = append(args, "--field-manager", s.manager)
	}
	applied, err := k.run(stream(manifests), args...)
	// kubectl names the objects that it applied, and then gives the errors of the others in order.
	messages := regexp.MustCompile(`(?s)(Apply failed.*?)\nPlease review`).FindAllStringSubmatch(fmt.Sprint(err), -1)
	conflicts := make([]string, len(manifests))
	for i, manifest := range manifests {
		var object apiobject.Map
		if err := yaml.Unmarshal(manifest, &object); err != nil {
			t.Fatal(err)
		}
		if ref := apiobject.RefOf(object); !slices.Contains(strings.Fields(string(applied)), ref.String()) {
			if len(messages) == 0 {
				t.Fatalf("%s: %s was refused: %v", s.name, ref, err)
			}
			conflicts[i], messages = messages[0][1], messages[1:]
		}
	}
	return conflicts
}

func (k kubectl) run(stdin []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(string(k), append(args, "-n", namespace)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", args[0], err, &stderr)
	}
	return out, err
}

func (k kubectl) must(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	out, err := k.run(stdin, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}
