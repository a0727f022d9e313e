package project

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

type reader struct {
	Project
	files  *snapshot.Snapshot
	texts  source.Set
	report diag.Reporter
	errs   []error
}

func (r *reader) read() error {
	name := r.files.Name(r.File())
	data, err := r.files.ReadFile(r.File())
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	text, err := yamlread.Decode(&r.texts, name, data)
	if err != nil {
		return err
	}
	root, err := yamlread.Settings(text, &r.report)
	if err != nil {
		return err
	}
	// The version comes first, since another may have other keys.
	var f file
	err = settings.Into(&f, root, settings.AsKustomization, &r.report)
	switch at := source.Of(node.Get(root, "version")).Or(text.Pos(1, 0)); {
	case f.Version.Value > formatVersion:
		return diag.Errorf(at, "this is version %d of the format, and this kply knows only %d", f.Version.Value, formatVersion).
			Hint("use a newer kply")
	case f.Version.Value != formatVersion:
		return diag.Errorf(at, "expected version: %d", formatVersion)
	case err != nil:
		return err
	}
	r.take(f)
	return errors.Join(r.errs...)
}

func (r *reader) take(f file) {
	r.IsRead = true
	r.Roots = r.expand(f.Roots, true)
	if f.Roots == nil {
		r.Roots = []string{r.Dir}
	}
	for _, pattern := range f.Exclude {
		r.Exclude = append(r.Exclude, r.pattern(pattern))
	}
	r.ListsEntries = f.Entries != nil
	for key, value := range node.Entries(f.Entries) {
		r.takeEntry(key, value)
	}
	r.takeOutside(f.External, f.Providers)
	r.takePlugins(f.Plugins)
	r.Schemas = r.expand(f.Schemas, false)
	r.KubeVersion = f.KubeVersion.Value
	r.FeatureGates = r.gates(f.FeatureGates)
	r.RequireSchemas = f.RequireSchemas
	if _, err := apischema.ParseRelease(r.KubeVersion); err != nil {
		r.errs = append(r.errs, diag.At(f.KubeVersion.At, err))
	}
	r.KustomizeVersion = f.KustomizeVersion.Value
	if _, err := version.ParseKustomize(r.KustomizeVersion); err != nil {
		r.errs = append(r.errs, diag.At(f.KustomizeVersion.At, err))
		r.KustomizeVersion = ""
	}
	r.LoadAnywhere = r.oneOf(f.LoadRestrictor, "LoadRestrictionsRootOnly", "LoadRestrictionsNone") == "LoadRestrictionsNone"
	r.LoadRootOnly = f.LoadRestrictor.Value == "LoadRestrictionsRootOnly"
	for _, rule := range f.Hide {
		r.takeHide(rule)
	}
	for _, rule := range f.Ignore {
		ignore := Ignore{Code: diag.Code(rule.Code.Value)}
		if rule.Path.Value != "" {
			ignore.Path = r.pattern(rule.Path)
		}
		r.Ignore = append(r.Ignore, ignore)
		r.errs = append(r.errs, diag.At(rule.Code.At.Or(rule.At), diag.CheckCode(ignore.Code)))
	}
}

func (r *reader) takeEntry(key, value *yaml.Node) {
	var e entry
	switch err := settings.Into(&e, value, settings.AsKustomization, &r.report); {
	case err != nil:
		r.errs = append(r.errs, err)
	case len(e.Path) == 0:
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "the entry %s has no path", key.Value))
	case slices.ContainsFunc(r.Entries, func(other Entry) bool { return other.Name == key.Value }):
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "there are two entries named %s", key.Value))
	}
	taken := Entry{
		Name: key.Value, Paths: r.entryPaths(e.Path), Given: r.expand(e.Given, false), Values: r.expand(e.Values, false),
		FluxVersion: e.FluxVersion.Value, ArgoCDVersion: e.ArgocdVersion.Value,
		Sources: map[string]string{}, Vars: map[string]string{}, Missing: map[string]error{},
		FeatureGates: r.gates(e.FeatureGates),
	}
	r.errs = append(r.errs, diag.At(e.FluxVersion.At, flux.CheckVersion(taken.FluxVersion)))
	r.errs = append(r.errs, diag.At(e.ArgocdVersion.At, argocd.CheckVersion(taken.ArgoCDVersion)))
	for _, pair := range e.Sources {
		dir, err := r.resolve(pair.Value)
		if err == nil && !dir.IsDir() {
			err = diag.Errorf(pair.Value.At, "%s is not a folder", pair.Value.Value).
				Hint("check the repository out there, or give its folder with --source")
		}
		taken.Sources[pair.Key.Value] = dir.Path
		if err != nil {
			taken.Missing[pair.Key.Value] = diag.Resolve(&r.texts, err)
		}
	}
	for _, pair := range e.Vars {
		taken.Vars[pair.Key.Value] = pair.Value.Value
	}
	r.Entries = append(r.Entries, taken)
}

func (r *reader) takePlugins(written settings.Pairs) {
	for _, pair := range written {
		if err := argocd.CheckPluginTool(pair.Value.Value); err != nil {
			r.errs = append(r.errs, diag.At(pair.Value.At, err))
			continue
		}
		if r.Plugins == nil {
			r.Plugins = map[string]string{}
		}
		r.Plugins[pair.Key.Value] = pair.Value.Value
	}
}

func (r *reader) gates(written *yaml.Node) map[string]bool {
	if node.IsNull(written) {
		return nil
	}
	if !node.IsMap(written) {
		r.errs = append(r.errs,
			diag.Errorf(source.Of(written), "expected a map such as {HPAScaleToZero: true}, found %s", node.Describe(written)))
	}
	gates := map[string]bool{}
	for key, value := range node.Entries(written) {
		var isOn bool
		r.errs = append(r.errs, settings.Into(&isOn, value, settings.AsKustomization, &r.report))
		r.errs = append(r.errs, diag.At(source.Of(key), validate.CheckGate(key.Value)))
		gates[key.Value] = isOn
	}
	return gates
}

func (r *reader) oneOf(text settings.Text, first, second string) string {
	if text.Value != "" && text.Value != first && text.Value != second {
		r.errs = append(r.errs, diag.Errorf(text.At, "expected %s or %s, found %q", first, second, text.Value))
	}
	return text.Value
}
