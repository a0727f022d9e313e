package plan_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
)

var update = flag.Bool("update", false, "with a server, rewrite testdata/recorded")

// A kindCase is a file of testdata/kinds: a manifest, and three JSON patches.
// change and removal edit the manifest. other is another manager's write to the
// live object, and sets a field that change sets too. A case may also have
// immutable, an edit that the server refuses, and status and scale, which are
// merge patches of those subresources.
type kindCase struct {
	name  string
	files map[string]string
}

// A scenario takes an object through steps, under the scenario's name.
type scenario struct {
	name  string
	steps []step
}

// A step is a kubectl apply of the manifest with some edits, or the patch named other.
type step struct {
	name              string
	edits             []string
	serverSide, force bool
	manager           string
	isPatch           bool
}

func scenarios() []scenario {
	changed, reduced := []string{"change"}, []string{"change", "removal"}
	other := step{name: "another manager's write", manager: "other", isPatch: true}
	return []scenario{
		{"client", []step{
			{name: "create"},
			{name: "no-op"},
			{name: "change", edits: changed},
			other,
			{name: "overwrite", edits: changed},
			{name: "removal", edits: reduced},
			{name: "move to server-side", serverSide: true, force: true},
			{name: "no-op after the move", serverSide: true},
			{name: "change after the move", edits: reduced, serverSide: true},
		}},
		{"server", []step{
			{name: "create", serverSide: true, manager: "alice"},
			{name: "no-op", serverSide: true, manager: "alice"},
			{name: "change", edits: changed, serverSide: true, manager: "alice"},
			other,
			{name: "conflict", edits: changed, serverSide: true, manager: "alice"},
			{name: "force", edits: changed, serverSide: true, manager: "alice", force: true},
			{name: "removal", edits: reduced, serverSide: true, manager: "alice"},
			{name: "second owner", edits: reduced, serverSide: true, manager: "bob"},
		}},
		{"move", []step{
			{name: "create"},
			{name: "change and removal", edits: reduced, serverSide: true},
		}},
		{"handover", []step{
			{name: "create"},
			{name: "conflict", edits: reduced, serverSide: true, manager: "alice"},
			{name: "force", edits: reduced, serverSide: true, manager: "alice", force: true},
		}},
	}
}

// An outcome is what a real server did in one step.
type outcome struct {
	Step string `json:"step"`
	// Conflict is the server's refusal.
	Conflict string `json:"conflict,omitempty"`
	// Stored is the object afterwards, unless the server wrote nothing.
	Stored json.RawMessage `json:"stored,omitempty"`
}

// TestRecorded replays what TestServerLifecycles saw.
func TestRecorded(t *testing.T) {
	for _, c := range kindCases(t) {
		var outcomes []outcome
		for line := range bytes.Lines(readFile(t, recording(c))) {
			outcomes = append(outcomes, outcome{})
			if err := json.Unmarshal(line, &outcomes[len(outcomes)-1]); err != nil {
				t.Fatal(err)
			}
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			checkPredictions(t, c, outcomes)
		})
	}
}

func recording(c kindCase) string { return filepath.Join("testdata", "recorded", c.name+".jsonl") }

func checkPredictions(t *testing.T, c kindCase, outcomes []outcome) {
	for _, s := range scenarios() {
		var live []byte
		for _, step := range s.steps {
			name := s.name + "/" + step.name
			i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Step == name })
			if i < 0 {
				t.Fatalf("%s was not recorded: run TestServerLifecycles with -update", name)
			}
			if step.name == "conflict" && outcomes[i].Conflict == "" {
				t.Errorf("%s: the server saw no conflict, so the case tests none", name)
			}
			t.Run(name, func(t *testing.T) { checkStep(t, c, s, step, live, outcomes[i]) })
			if outcomes[i].Stored != nil {
				live = outcomes[i].Stored
			}
		}
	}
}

func checkStep(t *testing.T, c kindCase, s scenario, step step, live []byte, observed outcome) {
	schemas := []kply.InputFile{{Name: "crds.yaml", Data: readFile(t, "testdata/crds.yaml")}}
	liveFiles := []kply.InputFile{{Name: "live.json", Data: live}}
	now := time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	if step.isPatch {
		result, err := kply.Patch(kply.Manifests{Files: liveFiles}, kply.InputFile{Name: "other", Data: []byte(c.files["other"])},
			kply.PatchOptions{Type: kply.PatchJSON, Schemas: schemas, FieldManager: step.manager, Now: now})
		if err != nil {
			t.Fatal(err)
		}
		compare(t, parse(t, live), parse(t, observed.Stored), result.Objects[0].Object)
		return
	}
	result, err := kply.Plan(kply.Manifests{Files: []kply.InputFile{{Name: c.name, Data: c.manifest(t, s, step)}}}, kply.PlanOptions{
		Live: liveFiles, Schemas: schemas, Namespace: namespace, Now: now, Strict: true,
		ServerSide: step.serverSide, FieldManager: step.manager, ForceConflicts: step.force,
	})
	if observed.Conflict != "" {
		if !errors.Is(err, kply.ErrConflict) || !strings.HasSuffix(err.Error(), observed.Conflict) {
			t.Fatalf("got %v\nwant %s", err, observed.Conflict)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	want, stored := kply.PlanConfigured, []byte(observed.Stored)
	if live == nil {
		want = kply.PlanCreated
	} else if stored == nil || sameContent(parse(t, live), parse(t, stored)) {
		want, stored = kply.PlanUnchanged, live
	}
	planned := result.Objects[0]
	if planned.Action != want || (want == kply.PlanConfigured) != (len(planned.Changes) > 0) {
		t.Errorf("got %s with changes %v, want %s", planned.Action, planned.Changes, want)
	}
	compare(t, parse(t, live), parse(t, stored), planned.Object)
}

// sameContent is for a write that changes only the bytes in storage, as the first one to a claim does.
func sameContent(live, stored apiobject.Map) bool {
	apiobject.Carry(stored, live, "metadata", "resourceVersion")
	return gocmp.Equal(live, stored)
}

func compare(t *testing.T, live, stored, predicted apiobject.Map) {
	t.Helper()
	if diff := gocmp.Diff(predictable(live, stored), predictable(live, predicted)); diff != "" {
		t.Errorf("-server +kply:\n%s", diff)
	}
}

// predictable returns an object without what only a server can know. The list is
// that of docs/reference/kubectl.md.
func predictable(live, object apiobject.Map) apiobject.Map {
	object = apiobject.Clone(object)
	drop := func(m apiobject.Map, keys ...string) {
		for _, key := range keys {
			delete(m, key)
		}
	}
	metadata, spec := apiobject.MapAt(object, "metadata"), apiobject.MapAt(object, "spec")
	drop(metadata, "creationTimestamp", "generation", "resourceVersion", "uid")
	drop(apiobject.MapAt(metadata, "annotations"), "deprecated.daemonset.template.generation")
	if live == nil && object["kind"] != "Gadget" || object["kind"] == "CustomResourceDefinition" {
		drop(object, "status")
	}
	if apiobject.Get(live, "spec", "type") != "NodePort" {
		for _, port := range apiobject.MapsAt(spec, "ports") {
			drop(port, "nodePort")
		}
	}
	switch kind := object["kind"]; {
	case live != nil:
	case kind == "Service":
		drop(spec, "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")
	case kind == "Job":
		drop(spec, "selector")
		for _, labels := range []apiobject.Map{apiobject.MapAt(metadata, "labels"), apiobject.MapAt(spec, "template", "metadata", "labels")} {
			drop(labels, "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name", "controller-uid", "job-name")
		}
	case kind == "Namespace":
		drop(spec, "finalizers")
	case kind == "PersistentVolumeClaim":
		drop(metadata, "finalizers")
	}
	metadata["managedFields"] = comparableEntries(live, object)
	return object
}

// comparableEntries returns managedFields with "now" for each time that moved,
// and without the entries of the server's own controllers.
func comparableEntries(live, object apiobject.Map) []apiobject.Map {
	latest := ""
	for _, entry := range apiobject.MapsAt(live, "metadata", "managedFields") {
		latest = max(latest, apiobject.Text(entry, "time"))
	}
	entries := slices.DeleteFunc(apiobject.MapsAt(object, "metadata", "managedFields"), func(entry apiobject.Map) bool {
		return entry["manager"] == "kube-apiserver"
	})
	for _, entry := range entries {
		if apiobject.Text(entry, "time") > latest {
			entry["time"] = "now"
		}
	}
	// The writes of one step may straddle a second, which would order them.
	slices.SortStableFunc(entries, func(a, b apiobject.Map) int {
		if a["time"] != "now" || b["time"] != "now" || a["operation"] != b["operation"] {
			return 0
		}
		return cmp.Compare(apiobject.Text(a, "manager"), apiobject.Text(b, "manager"))
	})
	return entries
}

// TestImmutableFieldsWarn is held to the server by TestServerRefusesImmutableFields.
func TestImmutableFieldsWarn(t *testing.T) {
	for _, c := range casesWith(t, "immutable") {
		s := scenario{name: "immutable"}
		result, err := kply.Plan(kply.Manifests{Files: []kply.InputFile{{Data: c.manifest(t, s, step{edits: []string{"immutable"}})}}},
			kply.PlanOptions{Live: []kply.InputFile{{Data: c.manifest(t, s, step{})}}})
		if err != nil || len(result.Warnings) != 1 || result.Warnings[0].Code != "immutable-field" {
			t.Errorf("%s: got %+v, %v; want one warning", c.name, result, err)
		}
	}
}

func casesWith(t *testing.T, file string) []kindCase {
	return slices.DeleteFunc(kindCases(t), func(c kindCase) bool { return c.files[file] == "" })
}

const namespace = "plan"

// manifest returns the manifest as it is applied in a step.
func (c kindCase) manifest(t *testing.T, s scenario, step step) []byte {
	text := []byte(strings.ReplaceAll(c.files["manifest"], "NAME", "plan-"+s.name))
	for _, edit := range step.edits {
		result, err := kply.Patch(kply.Manifests{Files: []kply.InputFile{{Name: c.name, Data: text}}},
			kply.InputFile{Name: edit, Data: []byte(c.files[edit])}, kply.PatchOptions{Type: kply.PatchJSON})
		if err != nil {
			t.Fatal(err)
		}
		text = apiobject.JSON(result.Objects[0].Object)
	}
	return text
}

func kindCases(t *testing.T) []kindCase {
	names, err := filepath.Glob("testdata/kinds/*.txtar")
	if err != nil || len(names) < 10 {
		t.Fatalf("found %d kinds: %v", len(names), err)
	}
	var cases []kindCase
	for _, name := range names {
		c := kindCase{strings.TrimSuffix(filepath.Base(name), ".txtar"), map[string]string{}}
		for _, file := range txtar.Parse(readFile(t, name)).Files {
			c.files[file.Name] = string(file.Data)
		}
		cases = append(cases, c)
	}
	return cases
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t *testing.T, data []byte) apiobject.Map {
	t.Helper()
	if data == nil {
		return nil
	}
	value, err := apiobject.ParseJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	return apiobject.MapAt(value)
}
