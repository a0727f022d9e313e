package loss

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/testing/peer"
)

// updateCase is a line of testdata/updates.txt.
type updateCase struct {
	update
	line    int
	refused string
}

func updateCases(t *testing.T) (cases []updateCase) {
	text, err := os.ReadFile("testdata/updates.txt")
	if err != nil {
		t.Fatal(err)
	}
	var object string
	for i, line := range strings.Split(string(text), "\n") {
		patch, refused, isPatch := strings.Cut(strings.TrimSpace(line), "=>")
		if !isPatch {
			object = line
			continue
		}
		name := fmt.Sprintf("update-%03d", i+1)
		before := parse(t, strings.ReplaceAll(object, "NAME", name))
		if before["metadata"] == nil {
			before["metadata"] = apiobject.Map{"name": name}
		}
		after, err := jsonpatch.MergePatch(apiobject.JSON(before), apiobject.JSON(parse(t, patch)))
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, updateCase{update{before, parse(t, string(after))}, i + 1, strings.TrimSpace(refused)})
	}
	return cases
}

func TestImmutableFields(t *testing.T) {
	text, err := os.ReadFile("testdata/crd.yaml")
	var document yaml.Node
	if err != nil || yaml.Unmarshal(text, &document) != nil {
		t.Fatal("cannot read the CRD: ", err)
	}
	catalog := new(apischema.Catalog).WithBuilt(document.Content, false)
	for _, c := range updateCases(t) {
		if got := strings.Join(OfChanging(catalog.KindOf(c.after), c.before, c.after).ImmutableFields, " "); got != c.refused {
			t.Errorf("updates.txt:%d: got %q, want %q", c.line, got, c.refused)
		}
	}
}

func TestServerAgreesOnUpdates(t *testing.T) {
	program, cases := peer.RequireServer(t), updateCases(t)
	kubectl := func(input []byte, args ...string) (stdout, stderr string, err error) {
		var out, messages bytes.Buffer
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &out, &messages
		err = cmd.Run()
		return out.String(), messages.String(), err
	}
	var before, after []byte
	for _, c := range cases {
		before, after = append(before, apiobject.JSON(c.before)...), append(after, apiobject.JSON(c.after)...)
	}
	for _, args := range []string{"apply -f testdata/crd.yaml", "wait --for=condition=Established -f testdata/crd.yaml", "apply -f -"} {
		if _, stderr, err := kubectl(before, strings.Fields(args)...); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, stderr)
		}
	}
	taken, _, _ := kubectl(after, "apply", "-f", "-", "-o", "name") // It fails for those that are refused.
	for _, c := range cases {
		if isTaken := strings.Contains(taken, apiobject.RefOf(c.after).Name); isTaken != (c.refused == "") {
			t.Errorf("updates.txt:%d: the server takes it: %t", c.line, isTaken)
		}
	}
}
