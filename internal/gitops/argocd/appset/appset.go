// Package appset makes the Applications of an Argo CD ApplicationSet.
//
// Generators give rows of parameters, and each row fills the template once.
// Rows are Go values of the types that Argo CD gives them, since templates can
// tell those apart. Applications stay trees, with the positions of the template.
package appset

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// The limits of one ApplicationSet.
const (
	// maxRows bounds the rows of any one generator, and the Applications.
	maxRows = gitops.MaxUnits
	// maxRowsMade bounds the rows of all generators, those that a selector drops included.
	maxRowsMade = 20 * maxRows
)

const finalizer = "resources-finalizer.argocd.argoproj.io"

type setSpec struct {
	At                source.Pos `key:"-"`
	GoTemplate        bool
	GoTemplateOptions []settings.Text
	Generators        []*yaml.Node
	Template          *yaml.Node
	TemplatePatch     settings.Text
	SyncPolicy        struct{ PreserveResourcesOnDeletion bool }
}

// set is one expansion of an ApplicationSet.
type set struct {
	setSpec
	run       *gitops.Run
	argo      *instance.Instance
	templates *templates
	rowsMade  int
	// What the second generator of a matrix reads, it reads once.
	clusters []instance.Cluster
	searches map[searchKey]searchResult

	// secrets holds the texts that rows may have from Secrets: the addresses of clusters, and Flux's variables.
	secrets []*yaml.Node

	newGlobbing, hiddenFolders func() bool
}

// Generate returns the Applications of the ApplicationSet that run renders.
func Generate(ctx context.Context, run *gitops.Run, argo *instance.Instance) (*resmap.ResMap, error) {
	spec, err := gitops.Spec[setSpec](run.Definition, run.Report)
	if err != nil {
		return nil, err
	}
	if spec.Template == nil || spec.Generators == nil {
		return nil, diag.Errorf(spec.At, "expected generators and a template")
	}
	s := &set{setSpec: spec, run: run, argo: argo, searches: map[searchKey]searchResult{}}
	s.secrets = run.SecretsIn(node.Get(run.Definition.Node(), "spec", "generators"))
	s.newGlobbing = sync.OnceValue(func() bool { return argo.Flag("applicationsetcontroller.enable.new.git.file.globbing") })
	s.hiddenFolders = sync.OnceValue(func() bool { return argo.Flag("reposerver.include.hidden.directories") })
	s.templates, err = newTemplates(ctx, spec, run.Report)
	if err != nil {
		return nil, err
	}
	applications := run.NewObjects()
	made := map[string]source.Pos{}
	var errs []error
	for _, entry := range spec.Generators {
		kinds, err := kindsIn(entry)
		errs = append(errs, err)
		for _, kind := range kinds {
			template := s.templateOf(node.Get(entry, kind))
			rows, err := s.generate(ctx, entry, kind, nil, 0)
			if err == nil {
				err = s.addApplications(applications, template, rows, made)
			}
			if err != nil {
				s.recordSources(ctx, node.Get(template, "spec"))
			}
			errs = append(errs, err)
		}
	}
	return applications, errors.Join(errs...)
}

// recordSources says where the Applications that could not be made would read.
func (s *set) recordSources(ctx context.Context, spec *yaml.Node) {
	for _, each := range slices.Concat(node.Items(node.Get(spec, "sources")), []*yaml.Node{node.Get(spec, "source")}) {
		s.run.MayReadIn(ctx, node.Text(each, "repoURL"), node.Text(each, "targetRevision"), node.Text(each, "path"))
	}
}

// templateOf returns the set's template, with all that a generator's own fills in put over it.
func (s *set) templateOf(generator *yaml.Node) *yaml.Node {
	own := node.Pruned(node.Get(generator, "template"), "valuesObject", func(n *yaml.Node) bool {
		return node.IsEmpty(n) || node.IsScalar(n) && n.Value == "" || n.Tag == node.TagBool && strings.EqualFold(n.Value, "false")
	})
	if !node.IsMap(own) {
		return s.Template
	}
	merged := node.MergePatch(s.Template, own)
	if values := node.Get(own, "spec", "source", "helm", "valuesObject"); values != nil {
		merged = node.WithPath(merged, values, "spec", "source", "helm", "valuesObject")
	}
	return merged
}

// addApplications stops at the first fault, which most rows would share. made holds the row of each name.
func (s *set) addApplications(to *resmap.ResMap, template *yaml.Node, rows []row, made map[string]source.Pos) error {
	unfilled := &unfilled{set: s, rows: rows, said: map[source.Pos]bool{}}
	for _, r := range rows {
		one, err := s.application(template, r)
		if err != nil {
			return diag.Also(err, r.at, "the parameters come from here")
		}
		name := one.At(0).Id().Name
		at := source.Of(node.Get(one.At(0).Node(), "metadata", "name")).Or(source.Of(template))
		first, taken := made[name]
		switch {
		case name == "":
			return diag.Errorf(at, "the Application has no name").Also(r.at, "the parameters come from here")
		case taken:
			return diag.Errorf(at, "two Applications are named %s", name).
				Also(first, "the first comes from here").
				Also(r.at, "the second comes from here")
		case len(made) == maxRows:
			return diag.Errorf(s.At, "the generators make more than %d Applications", maxRows)
		}
		made[name] = r.at
		unfilled.advise(one.At(0).Node(), r)
		if err := to.AppendAll(resource.Step{Action: "generators", At: r.at}, one); err != nil {
			return err
		}
	}
	return nil
}

// application returns a ResMap of one, since the patch may yet change its name.
func (s *set) application(template *yaml.Node, r row) (*resmap.ResMap, error) {
	at := source.Of(template)
	filled, err := s.templates.expandTree(template, "", r.parameters)
	if err != nil {
		return nil, err
	}
	// With no parameters, Argo CD skips the step that adds this too.
	if node.IsEmpty(node.Get(filled, "metadata", "finalizers")) && !s.SyncPolicy.PreserveResourcesOnDeletion && len(r.parameters) > 0 {
		filled = node.WithPath(filled, node.List(s.At, node.String(s.At, finalizer)), "metadata", "finalizers")
	}
	object, err := s.asApplication(filled)
	if err != nil {
		return nil, err
	}
	one := s.run.NewObjects()
	if err := one.Append(resource.Step{Action: "template", At: at, From: r.at}, object); err != nil || s.TemplatePatch.Value == "" {
		return one, err
	}
	patch, err := s.patch(r)
	if err != nil || patch == nil {
		return one, err
	}
	filled, err = withPatch(object.Node(), patch)
	if err != nil {
		return nil, err
	}
	patched, err := s.asApplication(filled)
	if err == nil {
		one.Set(0, resource.Step{Action: "templatePatch", At: s.TemplatePatch.At, From: r.at, Patch: patch},
			one.At(0).WithNode(patched.Node()))
	}
	return one, err
}

// typedFields are those of a template that are often given a parameter, though they cannot hold a string.
type typedFields struct {
	Metadata struct {
		Name                string
		Labels, Annotations settings.Pairs
		Finalizers          []string
	}
	Spec struct {
		SyncPolicy struct {
			Automated struct{ Enabled, Prune, SelfHeal, AllowEmpty bool }
		}
	}
}

// asApplication keeps of a filled template what an Application takes from it.
func (s *set) asApplication(filled *yaml.Node) (*resource.Resource, error) {
	if _, err := gitops.Decode[typedFields](filled, s.run.Report); err != nil {
		return nil, err
	}
	at := source.Of(s.Template)
	metadata := node.Map(source.Of(node.Get(filled, "metadata")).Or(at))
	for key, value := range node.Entries(node.Get(filled, "metadata")) {
		if slices.Contains([]string{"name", "labels", "annotations", "finalizers"}, key.Value) && !node.IsEmpty(value) {
			metadata.Content = append(metadata.Content, key, value)
		}
	}
	namespaceAt := source.Of(node.Get(s.run.Definition.Node(), "metadata", "namespace")).Or(at)
	root := node.Map(at)
	root = node.With(root, "apiVersion", node.String(at, instance.Group+"/v1alpha1"))
	root = node.With(root, "kind", node.String(at, "Application"))
	root = node.With(root, "metadata", node.With(metadata, "namespace", node.String(namespaceAt, s.argo.UnitNamespace)))
	if spec := node.Get(filled, "spec"); spec != nil {
		root = node.With(root, "spec", instance.Pruned(spec, s.run.Report))
	}
	return new(resource.Resource).WithNode(s.withSecretsMarked(root)), nil
}

// withSecretsMarked puts back the marks that values lose as parameters.
func (s *set) withSecretsMarked(n *yaml.Node) *yaml.Node {
	return secret.Carried(node.List(source.Pos{}, s.secrets...), n)
}

// parse reads the YAML in a string.
func (s *set) parse(text settings.Text) (*yaml.Node, error) {
	root, err := yamlread.InlineSettings(text.Node(), s.run.Files().File(text.At), s.run.Report)
	if err != nil {
		return nil, diag.At(text.At, err)
	}
	return yamlread.AsYAML11(root, s.run.Report)
}
