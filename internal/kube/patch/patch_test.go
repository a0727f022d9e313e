package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/testing/peer"
)

// A trial is a patch of one object, both as text.
type trial struct {
	name          string
	patchType     kply.PatchType
	object, patch string
}

// withKply returns the patched object, or nil if the patch is refused.
func (tr trial) withKply() (apiobject.Map, error) {
	result, err := kply.Patch(kply.Manifests{Files: []kply.InputFile{{Name: "object", Data: []byte(tr.object)}}},
		kply.InputFile{Name: "patch", Data: []byte(tr.patch)}, kply.PatchOptions{Type: tr.patchType})
	if err != nil {
		return nil, err
	}
	return result.Objects[0].Object, nil
}

// compareWithKubectl reports whether the two accept the patch.
func (tr trial) compareWithKubectl(t *testing.T, kubectl string) bool {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(kubectl, "patch", "--local", "-f", "-", "--type", string(tr.patchType), "-p", tr.patch, "-o", "json")
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(tr.object), &stderr, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	var want apiobject.Map
	if out, err := cmd.Output(); err == nil {
		want = apiobject.MapAt(parse(t, string(out)))
	}
	got, err := tr.withKply()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s patch %s\nof %s\nkubectl: %s\nkply: %v\n-kubectl +kply:\n%s", tr.patchType, tr.patch, tr.object, &stderr, err, diff)
	}
	return want != nil
}

func parse(t *testing.T, text string) any {
	t.Helper()
	value, err := apiobject.ParseJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

type rule struct {
	trial
	want string
}

func readRules(t testing.TB) []rule {
	data, err := os.ReadFile("testdata/rules.txt")
	if err != nil {
		t.Fatal(err)
	}
	var rules []rule
	for line := range strings.Lines(string(data)) {
		if f := strings.Split(strings.TrimSpace(line), " | "); !strings.HasPrefix(line, "#") {
			object := `{"apiVersion":"example.com/v1","kind":"Rule","metadata":{"name":"a"},"spec":` + f[2] + "}"
			rules = append(rules, rule{trial{f[0], kply.PatchType(f[1]), object, f[3]}, f[4]})
		}
	}
	return rules
}

func TestRules(t *testing.T) {
	for _, r := range readRules(t) {
		t.Run(r.name, func(t *testing.T) {
			got, err := r.withKply()
			if r.want == "refused" {
				if err == nil {
					t.Errorf("got %v, want a refusal", got["spec"])
				}
			} else if err != nil || !reflect.DeepEqual(got["spec"], parse(t, r.want)) {
				t.Errorf("got %s, %v; want %s", apiobject.JSON(got["spec"]), err, r.want)
			}
		})
	}
}

func TestRulesAgainstKubectl(t *testing.T) {
	kubectl := peer.Require(t, "kubectl")
	for _, r := range readRules(t) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			r.compareWithKubectl(t, kubectl)
		})
	}
}

func TestCopiesCannotExhaustMemory(t *testing.T) {
	object := `{"kind":"A","a":{"text":"` + strings.Repeat("x", 512<<10) + `"}}`
	doubling := `{"op":"copy","from":"/a","path":"/a/b"},{"op":"copy","from":"/a","path":"/a/c"},{"op":"copy","from":"/a","path":"/a/d"}`
	_, err := trial{patchType: kply.PatchJSON, object: object, patch: "[" + doubling + "]"}.withKply()
	if err == nil || !strings.Contains(err.Error(), "copies more than") {
		t.Errorf("got %v, want a refusal for size", err)
	}
}

// FuzzPatch holds that no input panics, and that no error shows a Secret's value.
func FuzzPatch(f *testing.F) {
	const value = "c2VjcmV0LXZhbHVl"
	for _, r := range readRules(f) {
		f.Add(r.patch)
	}
	f.Add(`{"metadata":{"ownerReferences":[{"name":"` + value + `"}]}}`)
	f.Add(`{"metadata":{"ownerReferences":[{"uid":{"a":1}}],"$setElementOrder/ownerReferences":[1]}}`)
	f.Add(`{"data":{"$patch":"x","b":"` + value + `"}}`)
	f.Add(`{"kind":null}`)
	f.Add(`{"data":{"b":"` + value + `"}`)
	f.Fuzz(func(t *testing.T, patch string) {
		object := `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a","ownerReferences":[{"uid":"u"}]},"data":{"a":"` + value + `"}}`
		for _, patchType := range []kply.PatchType{kply.PatchStrategic, kply.PatchMerge, kply.PatchJSON} {
			_, err := trial{patchType: patchType, object: object, patch: patch}.withKply()
			failure, _ := errors.AsType[*kply.Error](err)
			isOnlyAValue := strings.Count(patch, value) == strings.Count(patch, `"b":"`+value)+strings.Count(patch, `"name":"`+value)
			if failure != nil && isOnlyAValue && strings.Contains(fmt.Sprint(failure.Diagnostics[0].Source, err), value) {
				t.Errorf("%s: %v", patchType, failure.Diagnostics)
			}
		}
	})
}
