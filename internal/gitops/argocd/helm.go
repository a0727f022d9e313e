package argocd

import (
	"github.com/kply/kply/internal/helm/values"

	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

type helmOptions struct {
	ReleaseName, Namespace, KubeVersion string
	Version                             settings.Text
	APIVersions                         []string `key:"apiVersions"`

	ValueFiles              []settings.Text
	IgnoreMissingValueFiles bool
	Values                  settings.Text
	ValuesObject            *yaml.Node
	Parameters              []parameter
	FileParameters          []struct{ Name, Path settings.Text }

	SkipCrds, SkipTests, SkipSchemaValidation, PassCredentials bool
}

type parameter struct {
	Name, Value settings.Text
	ForceString bool
}

func (o helmOptions) isEmpty() bool {
	return o.ReleaseName+o.Namespace+o.KubeVersion+o.Version.Value+o.Values.Value == "" && o.ValuesObject == nil &&
		len(o.APIVersions)+len(o.ValueFiles)+len(o.Parameters)+len(o.FileParameters) == 0 &&
		!cmp.Or(o.IgnoreMissingValueFiles, o.SkipCrds, o.SkipTests, o.SkipSchemaValidation, o.PassCredentials)
}

// helm renders the chart in the folder, or the published one.
func (s *openSource) helm(ctx context.Context) ([]*resmap.ResMap, error) {
	var o helmOptions
	if s.Helm != nil {
		o = *s.Helm
	}
	if o.Version.Value != "" && o.Version.Value != "v3" {
		return nil, diag.Errorf(o.Version.At, "Argo CD takes no helm.version but v3").
			Hint("remove it; the version of a chart goes under targetRevision")
	}
	found, chartErr := s.findChart(ctx)
	// The values are read even without the chart, so that all which the unit reads is known.
	supplied, valuesErr := s.values(ctx, o)
	if err := errors.Join(chartErr, valuesErr); err != nil {
		return nil, err
	}
	release := helm.Release{
		At: s.Chart.At.Or(s.Path.At), Chart: found.Source, Values: supplied,
		Name: cmp.Or(o.ReleaseName, s.run.Id.Name), Namespace: cmp.Or(o.Namespace, s.Destination.Namespace.Value),
		IncludeCRDs: !o.SkipCrds, SkipTests: o.SkipTests, SkipSchemas: o.SkipSchemaValidation,
	}
	rendered, err := s.run.RenderChart(ctx, s.installer(o.KubeVersion, o.APIVersions), release)
	if err != nil {
		return nil, err
	}
	documents := slices.DeleteFunc(slices.Concat(rendered.CRDs, rendered.Objects), node.IsEmpty)
	for i, document := range documents {
		// Charts are mostly not the user's to mend, so their warnings are dropped.
		documents[i], err = yamlread.AsYAML11(document, s.run.Report.Fork())
		if err != nil {
			return nil, err
		}
	}
	return s.separately(resource.Step{Action: "helm", At: release.At}, documents)
}

// installer takes what the source names in place of its cluster's own.
func (s *openSource) installer(kubeVersion string, apiVersions []string) gitops.Installer {
	return gitops.Installer{
		Helm: s.helmVersion, Destination: s.cluster, KubeVersion: withoutSuffix(kubeVersion), APIVersions: strings.Join(apiVersions, " "),
	}
}

// withoutSuffix reduces a version such as v1.29.1+k3s1 to its numbers.
func withoutSuffix(kubeVersion string) string {
	if i := strings.IndexAny(kubeVersion, "+-"); i > 0 {
		return kubeVersion[:i]
	}
	return kubeVersion
}

func (s *openSource) findChart(ctx context.Context) (_ *chart.Chart, err error) {
	finder := chart.Finder{Run: s.run, Shelf: &s.charts, PlainHTTP: s.argo.AllowsPlainHTTP}
	if s.folder != nil {
		return finder.InTree(ctx, s.repository.Tree, s.Path)
	}
	wanted := chart.Published{Repo: s.RepoURL, Name: s.Chart, Version: s.TargetRevision.Value}
	switch {
	case wanted.Repo.Value == "" || wanted.Version == "":
		return nil, diag.Errorf(s.Chart.At, "expected a repoURL and a targetRevision beside a chart")
	case !strings.Contains(wanted.Repo.Value, "://"):
		wanted.Repo.Value = "oci://" + wanted.Repo.Value
	case strings.HasPrefix(wanted.Repo.Value, "oci://"):
		// With the scheme, Argo CD takes the URL for that of the chart itself.
		wanted = chart.InRegistry(s.RepoURL, wanted.Version)
	}
	wanted.Rules = versions.ArgoCD
	wanted.PlainHTTP = s.argo.AllowsPlainHTTP(s.RepoURL.Value)
	s.published, err = finder.Published(ctx, wanted)
	return s.published, err
}

// values merges, from the weakest on: the files, the inline values, the parameters, and the parameters from files.
func (s *openSource) values(ctx context.Context, o helmOptions) (values.Map, error) {
	merged, filesErr := s.readValueFiles(ctx, o)
	inline, inlineErr := s.inlineValues(o)
	merged = merged.Overlaid(inline)
	return merged, errors.Join(filesErr, inlineErr, s.setParameters(ctx, merged, o))
}

func (s *openSource) inlineValues(o helmOptions) (values.Map, error) {
	if o.ValuesObject == nil {
		inline, err := s.run.ValuesIn(o.Values)
		if err != nil && o.Values.At.IsSecret() { // The parser's words could quote a value.
			return nil, diag.Errorf(o.Values.At, "values is not a YAML map")
		}
		return inline, err
	}
	if o.Values.Value != "" {
		s.run.Report.Warn(diag.IgnoredSetting, o.Values.At, "valuesObject takes the place of values")
	}
	return gitops.ValuesOf(o.ValuesObject)
}

func (s *openSource) setParameters(ctx context.Context, into values.Map, o helmOptions) error {
	var errs []error
	set := func(name, value settings.Text, syntax values.Syntax) {
		setting := values.Setting{Path: name.Value, Text: value.Value, Syntax: syntax, At: value.At.Or(name.At), KeyAt: name.At}
		if err := into.Set(setting); err != nil {
			errs = append(errs, diag.Errorf(name.At, "cannot set this parameter: %w", err))
		}
	}
	// helm takes those of --set-string after all of --set. Of two with one name, Argo CD passes on the later.
	for _, syntax := range []values.Syntax{values.Typed, values.Strings} {
		for i, p := range o.Parameters {
			isReplaced := func(later parameter) bool {
				return later.Name.Value == p.Name.Value && later.ForceString == p.ForceString
			}
			if p.ForceString != (syntax == values.Strings) || slices.ContainsFunc(o.Parameters[i+1:], isReplaced) {
				continue
			}
			value, err := s.substitute(ctx, p.Value)
			errs = append(errs, err)
			value.Value = escapeCommas(value.Value)
			set(p.Name, value, syntax)
		}
	}
	for _, p := range o.FileParameters {
		data, err := s.readFileParameter(ctx, p.Path)
		errs = append(errs, err, checkOneFile(p.Name))
		set(p.Name, settings.Text{Value: string(data), At: p.Path.At}, values.Literal)
	}
	return errors.Join(errs...)
}

// escapeCommas leaves alone a list in braces, and a comma that has a backslash already.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

// checkOneFile refuses the name of a file parameter in which helm would find the path of another file.
func checkOneFile(name settings.Text) error {
	if strings.ContainsAny(strings.NewReplacer(`\\`, "", `\,`, "").Replace(name.Value), ",=") {
		return gitops.Lackf(name.At, "helm would read this parameter as more than one").Hint("give each file a parameter of its own")
	}
	return nil
}
