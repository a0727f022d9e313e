package validate_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/peer"
)

// TestServerRefusesWhatIsRejectedInTheCorpus builds every kustomization, and asks
// a real server about each object that the validator rejects.
func TestServerRefusesWhatIsRejectedInTheCorpus(t *testing.T) {
	s := newServer(t)
	builds, checked := 0, 0
	err := filepath.WalkDir(peer.RequireCorpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(strings.ToLower(entry.Name()), "kustomization") {
			return err
		}
		result, err := kply.Build(t.Context(), filepath.Dir(path), kply.Options{LoadAnywhere: true})
		if err != nil {
			return nil //nolint:nilerr // The corpus holds folders that are meant to fail.
		}
		var objects []apiobject.Object
		for _, resource := range result.Resources() {
			object, err := apiobject.Printed(resource.Node(), new(diag.Reporter))
			if err != nil {
				return err
			}
			objects = append(objects, object)
		}
		builds, checked = builds+1, checked+len(objects)
		s.collect(path, objects)
		return nil
	})
	if err != nil || builds == 0 {
		t.Fatalf("%d builds: %v", builds, err)
	}
	t.Logf("%d builds, %d objects, %d distinct ones rejected", builds, checked, len(s.rejected))
	s.mustRefuse(t)
}

// TestServerAgreesOnTheCases holds the project's own cases to a real server, both ways.
func TestServerAgreesOnTheCases(t *testing.T) {
	s := newServer(t)
	valid, err := apiobject.Unwrap(readCase(t, "testdata/valid.txtar").objects)
	if err != nil {
		t.Fatal(err)
	}
	s.install(t, valid[0].Data)
	for _, object := range valid[1:] {
		if out, err := s.run(apiobject.JSON(object.Data), "create", "--dry-run=server", "--validate=strict", "-f", "-"); err != nil {
			t.Errorf("the server refuses a valid object: %s", out)
		}
	}
	faults, _ := seededFaults(t)
	for _, f := range faults {
		s.rejected = append(s.rejected, rejection{where: "a seeded fault", data: f.object.Data})
	}
	names, _ := filepath.Glob("testdata/built-in-*.txtar")
	for _, name := range names {
		objects, err := apiobject.Unwrap(readCase(t, name).objects)
		if err != nil {
			t.Fatal(err)
		}
		s.collect(name, objects)
	}
	s.mustRefuse(t)
}

// TestServerAgreesOnTheRules wants the server to refuse exactly the variants that the
// validator does. One with a note may go either way.
func TestServerAgreesOnTheRules(t *testing.T) {
	s := newServer(t)
	ruleFiles(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		var variants []variant
		var objects []apiobject.Map
		for _, section := range readVariants(t, archive) {
			if crd := section[0].crd; crd != nil && !s.install(t, crd) {
				t.FailNow()
			}
			for _, v := range section {
				variants, objects = append(variants, v), append(objects, v.object)
			}
		}
		for i, answer := range s.answers(t, objects) {
			switch v := variants[i]; {
			case v.refused && isAcceptance(answer):
				t.Errorf("the server accepts %s%s", v.patch, v.said)
			case v.said == "" && !isAcceptance(answer):
				out, _ := s.run(apiobject.JSON(v.object), "create", "--dry-run=server", "--validate=strict", "-f", "-")
				t.Errorf("the server refuses %s%s", v.patch, out)
			}
		}
	})
}

type server struct {
	kubectl   string
	validator *validate.Validator
	seen      map[string]bool
	rejected  []rejection

	lastInstalled []byte
}

type rejection struct {
	where  string
	data   apiobject.Map
	reason error
	// crd defines the object's kind, if that is a custom one.
	crd apiobject.Map
}

func newServer(t *testing.T) *server {
	validator, _ := validate.New(validate.Options{KubeVersion: *kubeVersion})
	return &server{kubectl: peer.RequireServer(t), validator: validator, seen: map[string]bool{}}
}

func (s *server) collect(where string, objects []apiobject.Object) {
	var roots []*yaml.Node
	for _, object := range objects {
		roots = append(roots, object.Node)
	}
	validator := s.validator.For(validate.Cluster{CRDs: roots})
	for _, object := range objects {
		reason := validator.Objects([]*yaml.Node{object.Node}, new(diag.Reporter))
		if reason == nil || s.seen[string(apiobject.JSON(object.Data))] {
			continue
		}
		s.seen[string(apiobject.JSON(object.Data))] = true
		r := rejection{where: where, data: object.Data, reason: reason}
		for _, crd := range objects {
			if r.crd == nil && apiobject.Text(crd.Data, "spec", "names", "kind") == object.Data["kind"] &&
				apiobject.Text(crd.Data, "spec", "group") == apiobject.RefOf(object.Data).Group() {
				r.crd = crd.Data
			}
		}
		s.rejected = append(s.rejected, r)
	}
}

// mustRefuse sends the rejected objects, in a namespace that exists, so that
// nothing but their content can be why the server refuses them.
func (s *server) mustRefuse(t *testing.T) {
	var builtIn []rejection
	for _, r := range s.rejected {
		if apiobject.RefOf(r.data).APIVersion == "" {
			continue // There is no address to send it to, and kubectl would stop at it.
		}
		if r.reason == nil || !strings.Contains(r.reason.Error(), "metadata.namespace") {
			if metadata := apiobject.MapAt(r.data, "metadata"); apiobject.Text(metadata, "namespace") != "" {
				delete(metadata, "namespace")
			}
		}
		if r.crd == nil {
			builtIn = append(builtIn, r)
		} else if s.install(t, r.crd) {
			s.send(t, []rejection{r})
		}
	}
	s.send(t, builtIn)
}

func (s *server) send(t *testing.T, batch []rejection) {
	var objects []apiobject.Map
	for _, r := range batch {
		objects = append(objects, r.data)
	}
	for i, answer := range s.answers(t, objects) {
		if isAcceptance(answer) {
			t.Errorf("%s: the server accepts %s, but: %v", batch[i].where, apiobject.Describe(batch[i].data), batch[i].reason)
		}
	}
}

func isAcceptance(answer string) bool {
	return strings.Contains(answer, "created (server dry run)")
}

// answers sends objects in one run of kubectl, and returns what it prints for each. That is
// nothing for a refusal: errors come at the end.
func (s *server) answers(t *testing.T, objects []apiobject.Map) []string {
	if len(objects) == 0 {
		return nil
	}
	var stream []byte
	for _, object := range objects {
		stream = fmt.Appendf(stream,
			"---\n%s\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: between-the-objects}}\n", apiobject.JSON(object))
	}
	out, _ := s.run(stream, "create", "--dry-run=server", "--validate=strict", "-f", "-")
	answers := strings.Split(out, "configmap/between-the-objects created (server dry run)")
	if len(answers) != len(objects)+1 || strings.Contains(out, "(AlreadyExists)") {
		t.Fatalf("not every object was judged by its content: %s", out)
	}
	return answers[:len(objects)]
}

// install reports whether the server takes the CRD. If not, it takes none of its objects.
func (s *server) install(t *testing.T, crd apiobject.Map) bool {
	data := apiobject.JSON(crd)
	if bytes.Equal(data, s.lastInstalled) {
		return true
	}
	if out, err := s.run(data, "apply", "--server-side", "--force-conflicts", "-f", "-"); err != nil {
		t.Logf("the server refuses %s: %.200s", apiobject.Describe(crd), out)
		return false
	}
	if out, err := s.run(data, "wait", "--for=condition=Established", "-f", "-"); err != nil {
		t.Fatal(out)
	}
	s.lastInstalled = data
	return true
}

func (s *server) run(stdin []byte, args ...string) (string, error) {
	cmd := exec.Command(s.kubectl, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}
