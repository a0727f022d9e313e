package kply

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/secret"
)

// validate checks the objects against the built-in schemas, their own CRDs and those in files.
func (r *Result) validate(schemas []InputFile) error {
	reader := manifestReader{files: r.files, rep: *r.objects.Report.Fork()}
	var documents []*yaml.Node
	var errs []error
	for _, file := range schemas {
		f, err := reader.decode(file)
		if err == nil {
			var more []*yaml.Node
			more, err = apiobject.Documents(f, &reader.rep)
			documents = append(documents, more...)
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	roots, _ := r.nodes()
	for _, root := range slices.Concat(roots, documents) {
		if err := growth.Pay(root, 0.75, source.Of(root), r.objects.Report); err != nil {
			return err
		}
		secret.WithholdNames(root, r.objects.Report)
	}
	return validate.Objects(roots, documents, r.objects.Report)
}
