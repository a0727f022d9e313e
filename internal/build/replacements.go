package build

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/transformers"
)

func (l *loading) replacements(ctx context.Context, entries []settings.ReplacementEntry) (transformers.Transformer, error) {
	var all []settings.Replacement
	var errs []error
	for _, entry := range entries {
		switch {
		case entry.Path.Value == "" && entry.Targets == nil:
			errs = append(errs, diag.Errorf(entry.At, "a replacement needs targets"))
		case entry.Path.Value == "":
			all = append(all, entry.Replacement)
		case entry.Source != nil || len(entry.Targets) > 0:
			errs = append(errs, diag.Errorf(entry.Path.At, "a replacement takes either a path, or a source and targets"))
		default:
			more, err := l.replacementsFile(ctx, entry.Path)
			all = append(all, more...)
			errs = append(errs, err)
		}
	}
	l.copies = l.copies.with(all)
	l.written.addReplacements(all)
	return transformers.Replacements(all), errors.Join(errs...)
}

func (l *loading) replacementsFile(ctx context.Context, path settings.Text) (all []settings.Replacement, err error) {
	root, err := l.dir.Tree(ctx, path, l.report)
	switch {
	case err != nil:
		return nil, err
	case node.IsMap(root):
		root = node.List(source.Of(root), root)
	case !node.IsList(root):
		return nil, diag.Errorf(source.Of(root).Or(path.At),
			"expected a replacement or a list of them in %s, found %s", path.Value, node.Describe(root))
	}
	err = settings.Into(&all, root, settings.AsReplacements, l.report)
	return all, err
}
