package argocd

import (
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
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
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
		return nil, diag.Errorf(o.Version.At, "Argo CD takes no helm.version but v3").Hint("remove it; the version of a chart goes under targetRevision")
	}
	release := chart.Release{At: s.Chart.At.Or(s.Path.At), Options: helm.Options{
		Name: cmp.Or(o.ReleaseName, s.run.Id.Name), Namespace: cmp.Or(o.Namespace, s.Destination.Namespace.Value),
		KubeVersion: withoutSuffix(o.KubeVersion), APIVersions: o.APIVersions,
		IncludeCRDs: !o.SkipCrds, SkipTests: o.SkipTests, SkipSchemaValidation: o.SkipSchemaValidation,
	}}
	var chartErr error
	release.Chart, chartErr = s.findChart(ctx)
	// The values are read even without the chart, so that all which the unit reads is known.
	if err := errors.Join(chartErr, s.addValues(ctx, &release.Options, o), s.addParameters(ctx, &release.Options, o)); err != nil {
		return nil, err
	}
	release.HasSecrets = secret.Within(s.written)
	objects, err := release.Render(ctx, s.run)
	if err != nil {
		return nil, err
	}
	inputs := node.List(source.Pos{}, append(s.run.SecretsIn(s.written), s.written)...)
	documents := make([]*yaml.Node, len(objects))
	for i, object := range objects {
		// Warnings would point at no line, and charts are mostly not the user's to mend.
		if documents[i], err = yamlread.AsYAML11(object.Node(), new(diag.Reporter)); err != nil {
			return nil, err
		}
		if release.HasSecrets {
			documents[i] = secret.Carried(inputs, documents[i])
		}
	}
	return s.separately(resource.Step{Action: "helm", At: release.At}, documents)
}

// withoutSuffix reduces a version such as v1.29.1+k3s1 to its numbers.
func withoutSuffix(kubeVersion string) string {
	if i := strings.IndexAny(kubeVersion, "+-"); i > 0 {
		return kubeVersion[:i]
	}
	return kubeVersion
}

func (s *openSource) findChart(ctx context.Context) (_ chart.Chart, err error) {
	finder := chart.Finder{Run: s.run, PlainHTTP: s.argo.AllowsPlainHTTP}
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

func (s *openSource) addValues(ctx context.Context, to *helm.Options, o helmOptions) (err error) {
	if to.Values, err = s.readValueFiles(ctx, o); err != nil {
		return err
	}
	inline := helm.File{Name: "values", Data: []byte(o.Values.Value)}
	if o.ValuesObject != nil {
		if o.Values.Value != "" {
			s.run.Report.Warn(diag.IgnoredSetting, o.Values.At, "valuesObject takes the place of values")
		}
		inline.Name = "valuesObject"
		inline.Data, err = emit.Append(nil, o.ValuesObject, s.run.Report)
	}
	if len(inline.Data) > 0 {
		to.Values = append(to.Values, inline)
	}
	return err
}

func (s *openSource) addParameters(ctx context.Context, to *helm.Options, o helmOptions) error {
	var errs []error
	for i, p := range o.Parameters {
		if slices.ContainsFunc(o.Parameters[i+1:], func(later parameter) bool {
			return later.Name.Value == p.Name.Value && later.ForceString == p.ForceString
		}) {
			continue
		}
		value, err := s.substitute(ctx, p.Value)
		assignment := p.Name.Value + "=" + escapeCommas(value.Value)
		if errs = append(errs, err, checkOneAssignment(p.Name, escapeCommas(value.Value))); p.ForceString {
			to.SetString = append(to.SetString, assignment)
		} else {
			to.Set = append(to.Set, assignment)
		}
	}
	for _, p := range o.FileParameters {
		data, err := s.readFileParameter(ctx, p.Path)
		to.SetFile, errs = append(to.SetFile, helm.File{Name: p.Name.Value, Data: data}), append(errs, err, checkOneAssignment(p.Name, ""))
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

// checkOneAssignment refuses a parameter in which helm would find the start of another.
func checkOneAssignment(name settings.Text, value string) error {
	end := ","
	if strings.HasPrefix(value, "{") {
		end = "}"
	}
	unescaped := strings.NewReplacer(`\\`, "", `\`+end, "", `\,`, "")
	if _, rest, _ := strings.Cut(unescaped.Replace(value), end); strings.Contains(rest, "=") || strings.ContainsAny(unescaped.Replace(name.Value), ",=") {
		return gitops.Lackf(name.At, "helm would read this parameter as more than one").Hint("give each value a parameter of its own, or move it to valuesObject")
	}
	return nil
}
