package kply

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
)

// newValidator reads the schema files, once for any number of builds. Its error is an *Error.
func newValidator(options Options) (*validate.Validator, error) {
	reader := newManifestReader(Manifests{})
	documents, err := reader.schemaDocuments(options.Schemas)
	if err != nil {
		return nil, diag.Resolve(reader.files, err)
	}
	validator, err := validate.New(validate.Options{
		Schemas: documents, KubeVersion: options.KubeVersion, RequireSchemas: options.RequireSchemas, Corrected: options.Corrected,
	})
	return validator, diag.Resolve(reader.files, err)
}

func (r *manifestReader) schemaDocuments(files []InputFile) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	var errs []error
	for _, file := range files {
		f, err := r.decode(file)
		if err == nil {
			var more []*yaml.Node
			more, err = apiobject.Documents(f, &r.rep)
			documents = append(documents, more...)
		}
		errs = append(errs, err)
	}
	for _, root := range documents {
		if err := growth.Pay(root, validate.DataCost, source.Of(root), &r.rep); err != nil {
			return nil, err
		}
	}
	return documents, errors.Join(errs...)
}
