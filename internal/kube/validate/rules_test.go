package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A file of testdata/rules is a series of sections:
//
//	crd       a CRD for the objects that follow
//	object    a valid object
//	at PATH   variants of that object
//
// Each line of variants is a merge patch for the map at PATH. Below it and indented
// stand its diagnostics, which -update writes. A real server must give each variant
// the same verdict: see TestServerAgreesOnTheRules.
type variant struct {
	patch  string
	object apiobject.Map
	crd    apiobject.Map
	// said holds the diagnostics, one on a line.
	said    string
	refused bool
}

func parse(t *testing.T, text string) (apiobject.Map, *yaml.Node) {
	t.Helper()
	roots, err := apiobject.Documents(new(source.Set).Add("", text), new(diag.Reporter))
	if err != nil || len(roots) != 1 {
		t.Fatalf("%s: %v", text, err)
	}
	value, err := apiobject.Written(roots[0])
	if err != nil {
		t.Fatal(err)
	}
	return apiobject.MapAt(value), roots[0]
}

func merge(into, patch apiobject.Map) {
	for key, value := range patch {
		switch {
		case value == nil:
			delete(into, key)
		case apiobject.MapAt(value) != nil && apiobject.MapAt(into, key) != nil:
			merge(apiobject.MapAt(into, key), apiobject.MapAt(value))
		default:
			into[key] = value
		}
	}
}

// readVariants judges the variants of a file, and returns them by the index of their section.
func readVariants(t *testing.T, archive *txtar.Archive) map[int][]variant {
	variants := map[int][]variant{}
	var object, crd apiobject.Map
	validator, _ := validate.New(validate.Options{KubeVersion: *kubeVersion})
	for i, section := range archive.Files {
		switch section.Name {
		case "crd":
			var root *yaml.Node
			crd, root = parse(t, string(section.Data))
			validator = validator.For(validate.Cluster{CRDs: []*yaml.Node{root}})
		case "object":
			object, _ = parse(t, string(section.Data))
		default:
			var path yamlpath.Path
			if text := strings.TrimPrefix(section.Name, "at "); text != "." {
				path = yamlpath.Of(strings.Split(text, ".")...)
			}
			for line := range strings.Lines(string(section.Data)) {
				if strings.HasPrefix(line, "{") {
					v := variant{patch: line, object: apiobject.Clone(object), crd: crd}
					patch, _ := parse(t, line)
					merge(apiobject.MapAt(apiobject.At(v.object, path)), patch)
					v.judge(t, validator, path)
					variants[i] = append(variants[i], v)
				}
			}
		}
	}
	return variants
}

func (v *variant) judge(t *testing.T, validator *validate.Validator, path yamlpath.Path) {
	_, root := parse(t, string(apiobject.JSON(v.object)))
	var rep diag.Reporter
	err := validator.Objects([]*yaml.Node{root}, &rep)
	v.refused = err != nil
	for _, d := range conclude(new(source.Set), &rep, err) {
		message := strings.TrimPrefix(d.Message, apiobject.Describe(v.object)+": ")
		if len(path) > 0 {
			message = strings.NewReplacer("spec.template.spec.containers.[name=app].", "", "spec.template.spec.", "").Replace(message)
		}
		if d.Hint != "" {
			message += " (" + d.Hint + ")"
		}
		v.said += fmt.Sprintf("\t%s\n", message)
	}
}

func ruleFiles(t *testing.T, visit func(t *testing.T, name string, archive *txtar.Archive)) {
	archives.RunMatching(t, "testdata/rules/*.txtar", visit)
}

func TestRules(t *testing.T) {
	ruleFiles(t, func(t *testing.T, name string, archive *txtar.Archive) {
		want := string(txtar.Format(archive))
		for i, variants := range readVariants(t, archive) {
			var text strings.Builder
			for _, v := range variants {
				text.WriteString(v.patch + v.said)
			}
			archive.Files[i].Data = []byte(text.String())
		}
		archives.Compare(t, name, want, archive, *update)
	})
}
