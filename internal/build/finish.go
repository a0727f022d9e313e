package build

import (
	"cmp"
	"errors"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

const managedByKey = "app.kubernetes.io/managed-by"

// finish does the steps that belong to the root alone, on a copy of its layer.
func (b *Builder) finish(root *layer, l *loaded, rep *diag.Reporter) (*resmap.ResMap, error) {
	m := root.objects.Fork(rep)
	k := l.k
	for _, step := range []transformers.Transformer{
		b.programTransformers,
		transformers.Hash,
		transformers.References(root.specs.NameReference),
		root.copies.warnUnhashed,
		transformers.Vars(root.vars, root.specs.VarReference),
		checkNewerKinds,
		dropLocalConfig,
		l.checkSelectorless,
		b.sorter(k.SortOptions),
		b.managedBy(k),
		cleanUp(metadataOf(k)),
	} {
		if err := cmp.Or(step(m), m.Err()); err != nil {
			return nil, err
		}
	}
	warnClusterScoped(m)
	return m, nil
}

// dropLocalConfig removes the objects that were only there for the build, and
// checks that edits have left the rest whole.
func dropLocalConfig(m *resmap.ResMap) error {
	var errs []error
	for slot, r := range m.All() {
		errs = append(errs, r.Check(), checkPreviousNames(r))
		if manifest.IsLocalConfig(r) {
			m.Set(slot, resource.Step{Action: "local-config", At: source.Of(manifest.LocalConfig(r))}, nil)
		} else {
			manifest.WarnUnnamed(r, m.Report)
		}
	}
	return errors.Join(append(errs, m.CheckUnique())...)
}

// checkPreviousNames refuses what makes kustomize crash.
func checkPreviousNames(r *resource.Resource) error {
	for id := range r.PreviousIds() {
		if strings.Contains(id.Name, ",") {
			return diag.Errorf(source.Of(r.Node()), "%s cannot be renamed or moved, because its name has a comma", id.Kind)
		}
	}
	return nil
}

func (b *Builder) sorter(options *settings.SortOptions) transformers.Transformer {
	return func(m *resmap.ResMap) error {
		switch {
		case options == nil && b.options.KeepOrder:
		case options == nil || options.Order.Value == "legacy" && options.LegacySortOptions == nil:
			m.Sort(settings.DefaultKindRanking())
		case options.Order.Value == "legacy":
			kinds := options.LegacySortOptions
			m.Sort(settings.KindRanking{First: settings.Values(kinds.OrderFirst), Last: settings.Values(kinds.OrderLast)})
		case options.Order.Value != "fifo":
			return diag.Errorf(options.Order.At.Or(options.At), "expected order legacy or fifo, found %q", options.Order.Value)
		case options.LegacySortOptions != nil:
			return diag.Errorf(options.Order.At, "legacySortOptions goes only with order legacy")
		}
		return nil
	}
}

func (b *Builder) managedBy(k *settings.Kustomization) transformers.Transformer {
	var label settings.Pairs
	if b.options.ManagedByLabel || k.Wants("managedByLabel") {
		manager := "kustomize-" + b.options.Loader.Kustomize.Tag()
		label = settings.Pairs{{Key: settings.Text{Value: managedByKey, At: k.At}, Value: settings.Text{Value: manager, At: k.At}}}
	}
	return transformers.Labels(label, []settings.FieldSpec{{Path: "metadata/labels", Create: true}})
}

func cleanUp(wanted metadata) transformers.Transformer {
	var drop []string
	if !wanted.origins {
		drop = append(drop, resmap.OriginKey)
	}
	if !wanted.transformations {
		drop = append(drop, transformationsKey)
	}
	return func(m *resmap.ResMap) error {
		var errs []error
		for slot, r := range m.All() {
			finished, err := r.Finished(m.Report, drop...)
			errs = append(errs, err)
			if err == nil {
				m.Set(slot, resource.Step{Action: "annotation clean-up"}, finished)
			}
		}
		return errors.Join(errs...)
	}
}
