package build

import (
	"context"
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/yaml/node"
)

// loadFieldSpecs reads the files of configurations and crds.
func (l *loading) loadFieldSpecs(ctx context.Context) error {
	var errs []error
	add := func(into **settings.FieldSpecs, specs *settings.FieldSpecs, err error) {
		if err == nil {
			*into, err = fieldspec.Merge(*into, specs)
		}
		errs = append(errs, err)
	}
	var custom *settings.FieldSpecs
	for _, name := range l.k.Configurations {
		var specs settings.FieldSpecs
		root, err := decodeFile(ctx, l, name, settings.AsFieldSpecs, &specs)
		for _, list := range node.Entries(root) {
			l.written.addFieldSpecs(list)
		}
		add(&custom, fieldspec.Sorted(specs), err)
	}
	for _, name := range l.k.CRDs {
		definitions, err := l.dir.Definitions(ctx, name, l.report)
		specs, specsErr := fieldspec.FromDefinitions(definitions)
		add(&l.crdSpecs, specs, errors.Join(err, specsErr))
	}
	l.specs = fieldspec.DefaultsOf(l.report.Kustomize)
	add(&l.specs, custom, nil)
	return errors.Join(errs...)
}

// decodeFile fills value, and returns the tree of the file.
func decodeFile[T any](ctx context.Context, l *loading, name settings.Text, dialect settings.Dialect, value *T) (*yaml.Node, error) {
	root, err := l.dir.Tree(ctx, name, l.report)
	if err == nil {
		err = settings.Into(value, root, dialect, l.report)
	}
	return root, err
}
