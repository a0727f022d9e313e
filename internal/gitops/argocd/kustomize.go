package argocd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/editargs"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
)

type kustomizeOptions struct {
	NamePrefix, NameSuffix, Namespace settings.Text
	Images                            []settings.Text
	// Replicas is not decoded, since a count may be a number or a string.
	Replicas []*yaml.Node
	Patches  []settings.Patch

	CommonLabels                                                   settings.Pairs
	ForceCommonLabels, LabelWithoutSelector, LabelIncludeTemplates bool
	CommonAnnotations                                              settings.Pairs
	ForceCommonAnnotations, CommonAnnotationsEnvsubst              bool

	Components              []settings.Text
	IgnoreMissingComponents bool

	Version, KubeVersion settings.Text
	APIVersions          []string `key:"apiVersions"`
}

func (o kustomizeOptions) isEmpty() bool {
	return o.NamePrefix.Value+o.NameSuffix.Value+o.Namespace.Value+o.Version.Value+o.KubeVersion.Value == "" &&
		!o.IgnoreMissingComponents &&
		len(o.Images)+len(o.Replicas)+len(o.Patches)+len(o.CommonLabels)+len(o.CommonAnnotations)+len(o.Components)+len(o.APIVersions) == 0
}

// kustomize builds the folder. Argo CD adds no overlay: it edits the kustomization that is there.
func (s *openSource) kustomize(ctx context.Context) (*resmap.ResMap, error) {
	var o kustomizeOptions
	if s.Kustomize != nil {
		o = *s.Kustomize
	}
	flags, err := s.buildOptions(o)
	if err != nil {
		return nil, err
	}
	if flags.Helm {
		flags.Installer = s.installer(o.KubeVersion.Value, o.APIVersions)
	}
	folder, err := s.run.OpenToBuild(ctx, s.repository.Tree, s.Path, flags)
	if err != nil {
		return nil, err
	}
	shared, fileName, err := folder.Kustomization(ctx, s.run.Report)
	if err != nil {
		return nil, diag.At(s.Path.At, err)
	}
	k := *shared
	k.NamePrefix = cmp.Or(o.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(o.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(o.Namespace, k.Namespace)
	k.Patches = slices.Concat(k.Patches, o.Patches)
	err = errors.Join(s.setImages(ctx, &k, o), setReplicas(&k, o), s.addLabels(ctx, &k, o), s.addAnnotations(ctx, &k, o),
		s.addComponents(ctx, &k, o))
	if err != nil {
		return nil, err
	}
	objects, err := folder.Build(ctx, fileName, &k)
	return objects, s.blameFlags(err, flags)
}

// blameFlags tells, of each program that was off in a build, whether kply or Argo CD has it off.
func (s *openSource) blameFlags(err error, flags gitops.BuildOptions) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var errs []error
		for _, each := range joined.Unwrap() {
			errs = append(errs, s.blameFlags(each, flags))
		}
		return errors.Join(errs...)
	}
	flag, allowed := "--enable-helm", flags.Helm
	if errors.Is(err, function.ErrOff) {
		flag, allowed = "--enable-alpha-plugins", flags.Plugins
	} else if !errors.Is(err, build.ErrHelmOff) {
		return err
	}
	switch {
	case allowed:
		return gitops.Lackf(s.Path.At, "in the kustomization, %v", err).Hint("give " + flag)
	case !s.argo.At.Known() && errors.Is(err, build.ErrHelmOff):
		return gitops.Lackf(s.Path.At, "in the kustomization, %v", err).
			Hint("give with --given an argocd-cm that has " + flag + " in kustomize.buildOptions")
	case !s.argo.At.Known():
		return gitops.Lackf(s.Path.At, "in the kustomization, %v", err).
			Hint("give " + flag + ", and with --given an argocd-cm that has it in kustomize.buildOptions")
	}
	return diag.Errorf(s.Path.At, "in the kustomization, %v", err).Also(s.argo.At, "kustomize.buildOptions has no "+flag+" here")
}

func (s *openSource) setImages(ctx context.Context, k *settings.Kustomization, o kustomizeOptions) error {
	if len(o.Images) == 0 {
		return nil
	}
	var entries []settings.Image
	for _, written := range o.Images {
		arg, err := s.substitute(ctx, written)
		if err != nil {
			return err
		}
		wanted, err := editargs.ParseImage(arg.Value)
		if err != nil {
			return diag.At(arg.At, err)
		}
		var own settings.Image
		if i := slices.IndexFunc(k.Images, func(own settings.Image) bool { return own.Name.Value == wanted.Name }); i >= 0 {
			own = k.Images[i]
		}
		part := func(value string, own settings.Text) settings.Text {
			switch value {
			case "":
				return settings.Text{}
			case editargs.Keep:
				return own
			}
			return settings.Text{Value: value, At: arg.At}
		}
		entries = append(entries, settings.Image{
			At: arg.At, Name: settings.Text{Value: wanted.Name, At: arg.At},
			NewName: part(wanted.NewName, own.NewName), NewTag: part(wanted.NewTag, own.NewTag), Digest: part(wanted.Digest, own.Digest),
		})
	}
	k.Images = setByName(k.Images, entries, func(i settings.Image) string { return i.Name.Value })
	return nil
}

func setReplicas(k *settings.Kustomization, o kustomizeOptions) error {
	if len(o.Replicas) == 0 {
		return nil
	}
	var entries []settings.Replicas
	for _, entry := range o.Replicas {
		name, count := node.Get(entry, "name"), node.Get(entry, "count")
		number, err := strconv.ParseInt(node.Text(count), 10, 32)
		if err != nil || node.Text(name) == "" {
			return diag.Errorf(source.Of(entry), "expected a name, and a count that is a whole number")
		}
		entries = append(entries, settings.Replicas{
			At:    source.Of(entry),
			Name:  settings.Text{Value: name.Value, At: source.Of(name)},
			Count: settings.Int{Value: number, At: source.Of(count)},
		})
	}
	k.Replicas = setByName(k.Replicas, entries, func(r settings.Replicas) string { return r.Name.Value })
	return nil
}

// setByName returns a list as "edit set" leaves it: sorted by name, with the last that was set of each, or else the file's first.
func setByName[T any](own, set []T, name func(T) string) []T {
	slices.Reverse(set)
	all := slices.Concat(set, own)
	slices.SortStableFunc(all, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	return slices.CompactFunc(all, func(a, b T) bool { return name(a) == name(b) })
}

func (s *openSource) addLabels(ctx context.Context, k *settings.Kustomization, o kustomizeOptions) error {
	if len(o.CommonLabels) == 0 {
		return nil
	}
	labels, err := s.asArguments(ctx, o.CommonLabels, true)
	at := source.Of(node.Get(s.written, "kustomize", "commonLabels"))
	switch {
	case err != nil:
		return err
	case !o.LabelWithoutSelector && o.LabelIncludeTemplates:
		return diag.Errorf(source.Of(node.Get(s.written, "kustomize", "labelIncludeTemplates")),
			"labelIncludeTemplates needs labelWithoutSelector")
	case !o.LabelWithoutSelector:
		return addPairs(&k.CommonLabels, labels, o.ForceCommonLabels, "forceCommonLabels")
	}
	k.Labels = slices.Clone(k.Labels)
	i := slices.IndexFunc(k.Labels, func(l settings.Labels) bool {
		return !l.IncludeSelectors && l.IncludeTemplates == o.LabelIncludeTemplates
	})
	if i < 0 {
		i = len(k.Labels)
		k.Labels = append(k.Labels, settings.Labels{At: at, IncludeTemplates: o.LabelIncludeTemplates})
	}
	return addPairs(&k.Labels[i].Pairs, labels, o.ForceCommonLabels, "forceCommonLabels")
}

func (s *openSource) addAnnotations(ctx context.Context, k *settings.Kustomization, o kustomizeOptions) error {
	if len(o.CommonAnnotations) == 0 {
		return nil
	}
	annotations, err := s.asArguments(ctx, o.CommonAnnotations, o.CommonAnnotationsEnvsubst)
	if err != nil {
		return err
	}
	return addPairs(&k.CommonAnnotations, annotations, o.ForceCommonAnnotations, "forceCommonAnnotations")
}

// asArguments returns pairs as they come out of kustomize's command line.
func (s *openSource) asArguments(ctx context.Context, written settings.Pairs, substitute bool) (settings.Pairs, error) {
	pairs := slices.Clone(written)
	for i := range pairs {
		pair := &pairs[i]
		if substitute {
			var err error
			pair.Value, err = s.substitute(ctx, pair.Value)
			if err != nil {
				return nil, err
			}
		}
		var ok bool
		pair.Key.Value, pair.Value.Value, ok = editargs.ParsePair(pair.Key.Value + ":" + pair.Value.Value)
		if !ok {
			return nil, diag.Errorf(pair.Key.At, "expected the key of a label or an annotation")
		}
	}
	return pairs, nil
}

func addPairs(own *settings.Pairs, added settings.Pairs, force bool, forceOption string) error {
	for _, pair := range added {
		if there, taken := own.Get(pair.Key.Value); taken && !force {
			return diag.Errorf(pair.Key.At, "the kustomization already has the key %q", pair.Key.Value).
				Also(there.At, "it is set here").Hint("set " + forceOption + " to overwrite it")
		}
	}
	*own = added.Over(*own)
	return nil
}

func (s *openSource) addComponents(ctx context.Context, k *settings.Kustomization, o kustomizeOptions) error {
	k.Components = slices.Clip(k.Components)
	for _, component := range o.Components {
		if _, err := s.folder.Stat(component.Value); err != nil && o.IgnoreMissingComponents {
			continue
		}
		names, err := s.matchComponents(ctx, component)
		if err != nil {
			return err
		}
		for _, name := range names {
			if !slices.Contains(settings.Values(k.Components), name) {
				k.Components = append(k.Components, settings.Text{Value: name, At: component.At})
			}
		}
	}
	return nil
}

// matchComponents expands a pattern, as "edit add component" does. One that matches nothing is left for the build to refuse.
func (s *openSource) matchComponents(ctx context.Context, pattern settings.Text) (names []string, err error) {
	if isPattern(pattern.Value) {
		root, err := s.run.Open(ctx, s.repository.Tree, settings.Text{At: pattern.At})
		if err != nil {
			return nil, err
		}
		matches, err := matchcost.Glob(root.FS(), path.Join(s.Path.Value, pattern.Value), fs.Glob)
		if errors.Is(err, matchcost.ErrTooCostly) {
			return nil, diag.At(pattern.At, err)
		}
		for _, match := range matches {
			if name, err := filepath.Rel(s.Path.Value, match); err == nil && !strings.HasPrefix(path.Base(match), ".") {
				names = append(names, filepath.ToSlash(name))
			}
		}
	}
	if names == nil {
		return []string{pattern.Value}, nil
	}
	return names, nil
}
