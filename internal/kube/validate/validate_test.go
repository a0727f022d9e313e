package validate_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
)

var update = flag.Bool("update", false, "rewrite the expected diagnostics in testdata")

var kubeVersion = flag.String("kube-version", "1.34", "the release of the API server that the rules are held to")

// A testCase is a file of testdata: objects.yaml, perhaps schema.yaml, and last the diagnostics.
// Its comment may hold the flags --kube-version and --require-schemas.
type testCase struct {
	archive          *txtar.Archive
	files            *source.Set
	objects, schemas []*yaml.Node
}

func readCase(t *testing.T, name string) testCase {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return parseCase(t, archive)
}

func parseCase(t *testing.T, archive *txtar.Archive) testCase {
	c := testCase{archive: archive, files: new(source.Set)}
	for _, file := range archive.Files[:len(archive.Files)-1] {
		roots, err := apiobject.Documents(c.files.Add(file.Name, string(file.Data)), new(diag.Reporter))
		if err != nil {
			t.Fatal(err)
		}
		if file.Name == "schema.yaml" {
			c.schemas = roots
		} else {
			c.objects = roots
		}
	}
	return c
}

func (c testCase) validate(rep *diag.Reporter) error {
	options := validate.Options{Schemas: c.schemas, RequireSchemas: bytes.Contains(c.archive.Comment, []byte("--require-schemas"))}
	if _, after, found := strings.Cut(string(c.archive.Comment), "--kube-version "); found {
		options.KubeVersion = strings.Fields(after)[0]
	}
	validator, err := validate.New(options)
	if err != nil {
		return err
	}
	return validator.Objects(c.objects, rep)
}

func conclude(files *source.Set, rep *diag.Reporter, err error) []diag.Diagnostic {
	diagnostics, err := rep.Conclude(files, diag.Policy{}, err)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		return failure.Diagnostics
	}
	return diagnostics
}

func TestCases(t *testing.T) {
	archives.Run(t, func(t *testing.T, name string, archive *txtar.Archive) {
		c := parseCase(t, archive)
		var rep diag.Reporter
		var got strings.Builder
		for _, d := range conclude(c.files, &rep, c.validate(&rep)) {
			fmt.Fprintln(&got, d)
			if d.Hint != "" {
				fmt.Fprintln(&got, " ", d.Hint)
			}
		}
		want := &c.archive.Files[len(c.archive.Files)-1].Data
		if *update {
			*want = []byte(got.String())
			if err := os.WriteFile(name, txtar.Format(c.archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(*want), got.String()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	})
}

// A fault is a valid object with one field spoilt.
type fault struct {
	object apiobject.Object
	// want is part of the error.
	want string
}

// seededFaults misspells each field of the valid objects in turn, and gives each a wrong type.
func seededFaults(t *testing.T) ([]fault, *apischema.Catalog) {
	objects, err := apiobject.Unwrap(readCase(t, "testdata/valid.txtar").objects)
	if err != nil {
		t.Fatal(err)
	}
	catalog := new(apischema.Catalog)
	catalog.AddCRDs(objects)
	random := rand.New(rand.NewPCG(1, 2))
	var faults []fault
	for _, object := range objects[1:] { // The first is the CRD.
		add := func(want string) {
			faults = append(faults, fault{apiobject.Object{Data: apiobject.Clone(object.Data)}, want})
		}
		eachField(catalog.KindOf(object.Data).Schema, object.Data, func(m apiobject.Map, key string) {
			value := m[key]
			cut := 1 + random.IntN(len(key)-1)
			misspelt := key[:cut] + key[cut-1:]
			delete(m, key)
			m[misspelt] = value
			add(misspelt)
			delete(m, misspelt)

			m[key] = true
			if _, isBool := value.(bool); isBool {
				m[key] = "true"
			}
			add(key + ": expected")
			m[key] = value
		})
	}
	return faults, catalog
}

func eachField(s *apischema.Schema, value any, visit func(m apiobject.Map, key string)) {
	for _, item := range apiobject.ListAt(value) {
		eachField(s.Item(), item, visit)
	}
	m := apiobject.MapAt(value)
	for _, key := range apiobject.Keys(m) {
		isRoot := s.Properties["metadata"] != nil && s.Properties["kind"] != nil
		if field := s.Properties[key]; field != nil && (!isRoot || key != "kind" && key != "apiVersion") {
			visit(m, key)
			eachField(field, m[key], visit)
		}
	}
}

func TestSeededFaults(t *testing.T) {
	faults, catalog := seededFaults(t)
	if len(faults) < 100 {
		t.Fatalf("only %d faults", len(faults))
	}
	for _, f := range faults {
		err := validate.Object(f.object, catalog.KindOf(f.object.Data), validate.Rules)
		if err == nil || !strings.Contains(err.Error(), f.want) {
			t.Errorf("got %v, want %q for %s", err, f.want, apiobject.JSON(f.object.Data))
		}
	}
}
