// Package settings holds the typed content of a kustomization file, and of the
// files and plugin configurations that it names.
//
// Every string keeps its position, and so does every struct with an At field. A
// field's key is its name with a lower-case first letter, unless a key tag says
// otherwise. Settings are shared between builds, and never written once decoded.
package settings

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// The kinds of kustomization, and the apiVersion of each.
const (
	KindKustomization    = "Kustomization"
	KindComponent        = "Component"
	VersionKustomization = "kustomize.config.k8s.io/v1beta1"
	VersionComponent     = "kustomize.config.k8s.io/v1alpha1"
)

// FileNames returns the names that a kustomization file may have.
func FileNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// Kustomization is a kustomization file, or a Component's.
type Kustomization struct {
	At         source.Pos `key:"-"`
	APIVersion Text       `key:"apiVersion"`
	Kind       Text
	Metadata   *Metadata
	OpenAPI    Pairs `key:"openapi"`

	Resources      []Text
	Components     []Text
	CRDs           []Text `key:"crds"`
	Configurations []Text

	ConfigMapGenerator []Generator
	SecretGenerator    []SecretGenerator
	GeneratorOptions   *GeneratorOptions
	HelmGlobals        *HelmGlobals
	HelmCharts         []HelmChart
	Generators         []Text

	PatchesStrategicMerge []Text
	Patches               []Patch
	Namespace             Text
	NamePrefix            Text
	NameSuffix            Text
	Labels                []Labels
	CommonLabels          Pairs
	CommonAnnotations     Pairs
	PatchesJSON6902       []Patch `key:"patchesJson6902"`
	Replicas              []Replicas
	Images                []Image
	Replacements          []ReplacementEntry
	Transformers          []Text
	Validators            []Text
	Vars                  []Var

	SortOptions   *SortOptions
	BuildMetadata []Text

	// Decode moves these to the ends of Resources, Images and HelmCharts.
	Bases                       []Text
	ImageTags                   []Image
	HelmChartInflationGenerator []OldHelmChart
}

// Metadata is the metadata of a kustomization or of a plugin's configuration.
type Metadata struct {
	Name, Namespace     Text
	Labels, Annotations Pairs
}

// SortOptions says how the root kustomization orders its output.
type SortOptions struct {
	At                source.Pos `key:"-"`
	Order             Text
	LegacySortOptions *KindOrder
}

// KindOrder lists the kinds that go first and last.
type KindOrder struct{ OrderFirst, OrderLast []Text }

// IsComponent reports whether k works on its parent's resources.
func (k *Kustomization) IsComponent() bool { return k.Kind.Value == KindComponent }

// Wants reports whether an option is listed under buildMetadata.
func (k *Kustomization) Wants(option string) bool {
	return slices.ContainsFunc(k.BuildMetadata, func(t Text) bool { return t.Value == option })
}

// Decode reads the tree of a kustomization file, which is nil if the file is
// empty, and folds older spellings into the current ones.
func Decode(root *yaml.Node, rep *diag.Reporter) (*Kustomization, error) {
	return DecodeAs(root, AsKustomization, rep)
}

// DecodeAs is Decode for another reader than kustomize.
func DecodeAs(root *yaml.Node, dialect Dialect, rep *diag.Reporter) (*Kustomization, error) {
	k := new(Kustomization)
	if err := Into(k, root, dialect, rep); err != nil {
		return nil, err
	}
	noteDeprecated(root, rep)
	k.warnUnknownOptions(rep)
	k.modernize()
	return k, nil
}

// Check refuses a kustomization that decodes but cannot be built.
func (k *Kustomization) Check() error {
	var errs []error
	if len(k.Resources) == 0 && reflect.DeepEqual(k, &Kustomization{At: k.At, APIVersion: k.APIVersion, Kind: k.Kind}) {
		errs = append(errs, diag.Errorf(k.At, "the kustomization is empty").
			Hint("list what to build under resources, or write resources: [] for nothing"))
	}
	kind, version := KindKustomization, VersionKustomization
	if k.IsComponent() {
		kind, version = KindComponent, VersionComponent
	}
	switch {
	case k.Kind.Value != "" && k.Kind.Value != kind:
		errs = append(errs, diag.Errorf(k.Kind.At, "expected kind %s or %s, found %q", KindKustomization, KindComponent, k.Kind.Value).
			Hint(diag.DidYouMean(k.Kind.Value, []string{KindKustomization, KindComponent})))
	case k.APIVersion.Value != "" && k.APIVersion.Value != version:
		errs = append(errs, diag.Errorf(k.APIVersion.At, "expected apiVersion %s for a %s, found %q", version, kind, k.APIVersion.Value))
	}
	return errors.Join(errs...)
}

func (k *Kustomization) warnUnknownOptions(rep *diag.Reporter) {
	known := []string{"originAnnotations", "transformerAnnotations", "managedByLabel"}
	for _, option := range k.BuildMetadata {
		if !slices.Contains(known, option.Value) {
			rep.Warn(diag.IgnoredSetting, option.At, "buildMetadata has no option %q", option.Value).
				Hint("expected one of " + strings.Join(known, ", ")).Hint(diag.DidYouMean(option.Value, known))
		}
	}
}

func noteDeprecated(root *yaml.Node, rep *diag.Reporter) {
	for key, value := range node.Entries(root) {
		var successor string
		switch key.Value {
		case "bases":
			successor = "resources"
		case "commonLabels":
			successor = "labels"
		case "imageTags":
			successor = "images"
		case "patchesJson6902", "patchesStrategicMerge":
			successor = "patches"
		case "vars":
			successor = "replacements"
		}
		if successor != "" && !node.IsNull(value) {
			rep.Warn(diag.Deprecated, source.Of(key), "%s has been replaced by %s", key.Value, successor)
		}
	}
}

func (k *Kustomization) modernize() {
	k.Resources = append(k.Resources, k.Bases...)
	k.Bases = nil
	k.Images = append(k.Images, k.ImageTags...)
	k.ImageTags = nil
	for i := range k.ConfigMapGenerator {
		k.ConfigMapGenerator[i].modernize()
	}
	for i := range k.SecretGenerator {
		k.SecretGenerator[i].modernize()
	}
	for i := range k.Replacements {
		// Unlike in a plugin's configuration, an empty list counts as a missing one.
		if r := &k.Replacements[i]; len(r.Targets) == 0 {
			r.Targets = nil
		}
	}
	k.modernizeHelm()
}
