package manifestfiles

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Decode pays for the text of a file, and adds it to texts.
func Decode(file File, texts *source.Set, rep *diag.Reporter) (*source.File, error) {
	if !rep.Budget().Spend(source.Pos{}, int64(len(file.Data))*budget.PerByte) {
		return nil, rep.Spend(texts.AddUnquoted(file.Name, 0).Pos(1, 1), 0)
	}
	return yamlread.Decode(texts, file.Name, slices.Clone(yamlread.MendedJSON(file.Data)))
}

// SchemaDocuments parses files of CRDs or OpenAPI documents, and pays for using them.
func SchemaDocuments(files []File, texts *source.Set, rep *diag.Reporter) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	var errs []error
	for _, file := range files {
		text, err := Decode(file, texts, rep)
		if err == nil {
			var more []*yaml.Node
			more, err = apiobject.Documents(text, rep)
			documents = append(documents, more...)
		}
		errs = append(errs, err)
	}
	for _, root := range documents {
		if err := growth.Pay(root, validate.DataCost, source.Of(root), rep); err != nil {
			return nil, err
		}
	}
	return documents, errors.Join(errs...)
}
