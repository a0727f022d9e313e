package admission_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/admission"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

var (
	update      = flag.Bool("update", false, "rewrite the expected diagnostics in testdata")
	kubeVersion = flag.String("kube-version", "1.34", "the release of the API server that the cases are held to")
)

// A file of testdata is a series of sections:
//
//	cluster   what the cluster holds
//	object    an object to vary
//	at PATH   variants of that object
//
// Each line of variants is a merge patch for the map at PATH. Below it and indented stand its diagnostics,
// which -update writes. A real server must give each the same verdict: see TestServerAgreesOnAdmission.
type variant struct {
	patch  string
	object []byte
	found  []diag.Diagnostic
}

func parse(t *testing.T, texts *source.Set, name string, text []byte) []*yaml.Node {
	t.Helper()
	roots, err := apiobject.Documents(texts.Add(name, string(text)), new(diag.Reporter))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return roots
}

// merge applies a patch to the map under some keys. It keeps the places of both.
func merge(root, patch *yaml.Node, keys []string) *yaml.Node {
	if len(keys) == 0 {
		return node.MergePatch(root, patch)
	}
	return node.With(root, keys[0], merge(node.Get(root, keys[0]), patch, keys[1:]))
}

// readVariants judges the variants of a file, and returns them by the index of their section.
func readVariants(t *testing.T, archive *txtar.Archive) map[int][]variant {
	variants := map[int][]variant{}
	texts := new(source.Set)
	var cluster []*yaml.Node
	var object *yaml.Node
	for i, section := range archive.Files {
		switch section.Name {
		case "cluster":
			cluster = parse(t, texts, "cluster", section.Data)
		case "object":
			object = parse(t, texts, "object", section.Data)[0]
		default:
			keys := strings.FieldsFunc(strings.TrimPrefix(section.Name, "at "), func(r rune) bool { return r == '.' })
			for line := range strings.Lines(string(section.Data)) {
				if strings.HasPrefix(line, "{") {
					root := merge(object, parse(t, texts, "variant", []byte(line))[0], keys)
					variants[i] = append(variants[i], judge(t, texts, cluster, root, line))
				}
			}
		}
	}
	return variants
}

func judge(t *testing.T, texts *source.Set, cluster []*yaml.Node, root *yaml.Node, patch string) variant {
	validator, err := validate.New(validate.Options{KubeVersion: *kubeVersion})
	if err != nil {
		t.Fatal(err)
	}
	validator = validator.For(validate.Cluster{CRDs: cluster})
	if err := validator.Objects([]*yaml.Node{root}, new(diag.Reporter)); err != nil {
		t.Fatalf("%s is not valid: %v", patch, err)
	}
	objects := []admission.Object{{Root: root, Ref: objectid.Of(root)}}
	for _, each := range cluster {
		objects = append(objects, admission.Object{Root: each, Ref: objectid.Of(each)})
	}
	var rep diag.Reporter
	err = admission.NewCluster(objects, validator).Examine(objects[:1], &rep)
	printed, _ := apiobject.Printed(root, new(diag.Reporter))
	return variant{patch: patch, object: apiobject.JSON(printed.Data), found: rep.Diagnostics(texts, err)}
}

func TestCases(t *testing.T) {
	archives.RunMatching(t, "testdata/*.txtar", func(t *testing.T, name string, archive *txtar.Archive) {
		want := string(txtar.Format(archive))
		for i, variants := range readVariants(t, archive) {
			var text strings.Builder
			for _, v := range variants {
				text.WriteString(v.patch)
				for _, d := range v.found {
					fmt.Fprintf(&text, "\t%s\n", d)
				}
			}
			archive.Files[i].Data = []byte(text.String())
		}
		archives.Compare(t, name, want, archive, *update)
	})
}
