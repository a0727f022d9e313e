package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Images applies entries, in order, to the image of every container and to the
// fields that specs lead to.
func Images(entries []settings.Image, specs []settings.FieldSpec) Transformer {
	return func(m *resmap.ResMap) error {
		run := imageRun{m: m, specs: specs, byKey: map[string][]int{}, seen: map[string]bool{}}
		for i, entry := range entries {
			if entry.TagSuffix.Value != "" && entry.NewTag.Value+entry.Digest.Value != "" {
				m.Report.Warn(diag.IgnoredSetting, entry.TagSuffix.At, "tagSuffix is not added beside newTag or digest").Hint("make it part of newTag")
			}
			rule := newImageRule(entry)
			run.rules, run.byKey[rule.key] = append(run.rules, rule), append(run.byKey[rule.key], i)
		}
		for slot, r := range m.All() {
			if r.Id().Kind == "CustomResourceDefinition" || len(entries) == 0 {
				continue
			}
			if err := run.object(slot); err != nil {
				return err
			}
		}
		run.warnUnmatched()
		return nil
	}
}

type imageRun struct {
	m     *resmap.ResMap
	specs []settings.FieldSpec
	rules []*imageRule
	// byKey holds the numbers of the rules under their imageKey, and under anyImage those that have none.
	byKey map[string][]int
	// seen holds every image met, to suggest from.
	seen map[string]bool
}

// object lists an object's images, and walks it again only for the rules that match one of them.
func (run *imageRun) object(slot int) error {
	for applied := -1; ; {
		r, next := run.m.At(slot), len(run.rules)
		root, err := run.editImages(r, r.Node(), func(image *yaml.Node, _ bool) *yaml.Node {
			run.seen[secret.Shown(image)] = true
			next = min(next, run.nextMatch(applied, image.Value))
			return image
		})
		step := resource.Step{Action: "images", At: run.rules[min(next, len(run.rules)-1)].At}
		if err == nil && next < len(run.rules) {
			rule := run.rules[next]
			if rule.invalid != nil {
				return rule.invalid
			}
			rule.used = true
			root, err = run.editImages(r, root, rule.editor(r, run.m.Report))
		}
		if err != nil {
			return failedOn(r, step, err)
		}
		run.m.Set(slot, step, r.Overwritten(root, run.m.Report))
		if applied = next; applied >= len(run.rules)-1 {
			return nil
		}
	}
}

// nextMatch returns the number of the first rule after a given one that is meant for an image, or the number of rules.
func (run *imageRun) nextMatch(after int, image string) int {
	first := len(run.rules)
	for _, key := range []string{imageKey(image), anyImage} {
		for _, i := range run.byKey[key] {
			if i > after && i < first && (run.rules[i].matches(image) || run.rules[i].overlooks(image)) {
				first = i
			}
		}
	}
	return first
}

// editImages makes kustomize's two passes: over every list of containers, and
// then by the field specs, which reach most of the same fields again.
func (run *imageRun) editImages(r *resource.Resource, root *yaml.Node, edit func(image *yaml.Node, secondPass bool) *yaml.Node) (*yaml.Node, error) {
	secondPass := false
	field := func(image *yaml.Node) (*yaml.Node, error) {
		if err := expectScalar(image); err != nil {
			return nil, err
		}
		edited := edit(image, secondPass)
		if edited == image {
			return image, nil
		}
		return edited, run.m.Report.Accrue(source.Of(edited), growth.Own(edited))
	}
	root, err := editContainerImages(root, field)
	if err != nil {
		return nil, err
	}
	secondPass = true
	return (&fieldspec.Edit{Field: field}).ApplyAll(root, kindsOf(r.Id()), run.specs)
}

func editContainerImages(root *yaml.Node, edit func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	inContainer := func(_, container *yaml.Node) (*yaml.Node, error) {
		if !node.IsMap(container) && !node.IsNull(container) {
			return nil, diag.Errorf(source.Of(container), "expected a container, found %s", node.Describe(container))
		}
		i := node.Index(container, "image")
		if i < 0 {
			return container, nil
		}
		image, err := edit(container.Content[i])
		if err != nil {
			return nil, err
		}
		return node.WithChild(container, i, image), nil
	}
	var walk func(key, n *yaml.Node) (*yaml.Node, error)
	walk = func(key, n *yaml.Node) (*yaml.Node, error) {
		if len(n.Content) == 0 {
			return n, nil
		}
		n, err := node.Rewrite(n, walk)
		if err == nil && key != nil && (key.Value == "containers" || key.Value == "initContainers") && node.IsList(n) {
			return node.Rewrite(n, inContainer)
		}
		return n, err
	}
	return walk(nil, root)
}

func (run *imageRun) warnUnmatched() {
	var names []string
	for _, rule := range run.rules {
		if rule.used || slices.Contains(run.m.Report.Muted, diag.UnmatchedImage) {
			continue
		}
		if names == nil {
			for image := range run.seen {
				name, _, _ := splitImage(image)
				names = append(names, name)
			}
			slices.Sort(names)
		}
		hint := diag.DidYouMean(rule.Name.Value, names)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "/"+rule.Name.Value) }); i >= 0 {
			hint = "the name must be whole, as in " + names[i]
		}
		run.m.Report.Warn(diag.UnmatchedImage, rule.Name.At.Or(rule.At), "no container uses %q", rule.Name.Value).Hint(hint)
	}
}
