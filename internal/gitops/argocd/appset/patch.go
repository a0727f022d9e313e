package appset

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// patch returns the templatePatch for a row, or nil if that is empty.
func (s *set) patch(r row) (*yaml.Node, error) {
	text, err := s.templates.expand(s.TemplatePatch, r.parameters)
	if err != nil {
		return nil, err
	}
	patch, err := s.parse(text)
	switch {
	case err != nil || patch == nil:
		return nil, err
	case !node.IsMap(patch):
		return nil, diag.Errorf(source.Of(patch), "expected a map for templatePatch, found %s", node.Describe(patch))
	}
	return s.withSecretsMarked(patch), nil
}

// withPatch makes a strategic merge for an Application. Of its lists only finalizers are joined, and the project stays.
func withPatch(application, patch *yaml.Node) (*yaml.Node, error) {
	target, patch, err := withoutDirectives(application, patch)
	if err != nil {
		return nil, err
	}
	if err := checkValues(target, patch); err != nil {
		return nil, err
	}
	patched := node.MergePatch(target, patch)
	if added := node.Get(patch, "metadata", "finalizers"); node.IsList(added) {
		all := slices.Clone(added.Content)
		for _, own := range node.Items(node.Get(target, "metadata", "finalizers")) {
			if !slices.ContainsFunc(all, func(n *yaml.Node) bool { return n.Value == own.Value }) {
				all = append(all, own)
			}
		}
		patched = node.WithPath(patched, node.WithContent(added, all), "metadata", "finalizers")
	}
	if project := node.Get(application, "spec", "project"); project != nil {
		return node.WithPath(patched, project, "spec", "project"), nil
	}
	if spec := node.Get(patched, "spec"); spec != nil {
		return node.With(patched, "spec", node.Without(spec, "project")), nil
	}
	return patched, nil
}

// withoutDirectives returns a target and a plain merge patch that come to the same: it empties each map that $patch replaces or deletes.
func withoutDirectives(target, patch *yaml.Node) (_, _ *yaml.Node, err error) {
	switch node.Text(patch, "$patch") {
	case "replace":
		return node.Map(source.Of(patch)), node.Without(patch, "$patch"), nil
	case "delete":
		return node.Map(source.Of(patch)), node.Map(source.Of(patch)), nil
	}
	for key, value := range node.Entries(patch) {
		name, _, _ := strings.Cut(key.Value, "/")
		if slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name) {
			return nil, nil, gitops.Lackf(source.Of(key), "kply does not follow this %s in a templatePatch", name).
				Hint("write null to remove a key")
		}
		own := node.Get(target, key.Value)
		own, value, err = withoutDirectives(own, value)
		if err != nil {
			return nil, nil, err
		}
		patch = node.With(patch, key.Value, value)
		if own != nil && node.IsMap(target) {
			target = node.With(target, key.Value, own)
		}
	}
	return target, patch, nil
}

// checkValues refuses what Argo CD does: having no schema of valuesObject, it merges only its top level.
func checkValues(target, patch *yaml.Node) error {
	path := []string{"spec", "source", "helm", "valuesObject"}
	for key, value := range node.Entries(node.Get(patch, path...)) {
		if own := node.Get(node.Get(target, path...), key.Value); own != nil && own.Kind == value.Kind && !node.IsScalar(own) {
			return diag.Errorf(source.Of(key), "Argo CD cannot merge %s under valuesObject", key.Value).
				Also(source.Of(own), "the template has it too").Hint("write all of it in one of the two")
		}
	}
	return nil
}
