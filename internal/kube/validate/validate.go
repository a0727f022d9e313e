// Package validate checks objects offline, against the schemas of their kinds.
//
// It errs on the side of silence: whatever it reports, the API server refuses
// under strict validation. No message quotes a value.
package validate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Objects checks the objects of a build as they will be printed: against the
// documents of schema files (see apiobject.Documents), the CRDs among them and
// the built-in schemas. Kinds that none of these describe are counted in a note.
func Objects(roots, schemaDocuments []*yaml.Node, rep *diag.Reporter) error {
	var catalog apischema.Catalog
	schemas, err := apiobject.Unwrap(schemaDocuments)
	if err := errors.Join(err, catalog.Add(schemas)); err != nil {
		return err
	}
	objects := make([]apiobject.Object, len(roots))
	for i, root := range roots {
		if objects[i], err = apiobject.Printed(root, rep); err != nil {
			return err
		}
	}
	catalog.AddCRDs(objects)

	var errs []error
	unknown := map[string]int{}
	for _, object := range objects {
		kind := catalog.KindOf(object.Data)
		if err := Kind(object, &catalog); err != nil {
			errs = append(errs, err)
			continue
		}
		if kind.Guessed {
			unknown[kind.APIVersion+" "+kind.Kind]++
		}
		errs = append(errs, Object(object, kind, Rules))
	}
	if len(unknown) > 0 {
		rep.Warn(diag.NoSchema, source.Pos{}, "no schema for %s", tally(unknown))
	}
	return errors.Join(errs...)
}

// Kind reports an object that has no API version, or whose kind is a built-in one misspelt.
func Kind(object apiobject.Object, catalog *apischema.Catalog) error {
	ref := apiobject.RefOf(object.Data)
	if ref.APIVersion == "" {
		return diag.Errorf(object.At(nil), "%s: missing required field apiVersion", apiobject.Describe(object.Data))
	}
	if !catalog.KindOf(object.Data).Guessed {
		return nil
	}
	// A newer server has more kinds, and their names tend to extend older ones.
	if nearest := diag.Nearest(ref.Kind, catalog.BuiltInKinds(ref.APIVersion)); nearest != "" && len(ref.Kind) <= len(nearest)+2 {
		return diag.Errorf(object.At(yamlpath.Of("kind")), "%s has no kind %s", ref.APIVersion, ref.Kind).
			Hint(fmt.Sprintf("did you mean %q?", nearest))
	}
	return nil
}

func tally(counts map[string]int) string {
	var parts []string
	total := 0
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		total += counts[kind]
		parts = append(parts, fmt.Sprintf("%s (%d)", kind, counts[kind]))
	}
	noun := "objects"
	if total == 1 {
		noun = "object"
	}
	return fmt.Sprintf("%d %s: %s", total, noun, strings.Join(parts, ", "))
}
