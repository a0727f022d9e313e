package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/pattern"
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
		run := imageRun{m: m, specs: specs, meant: map[string][]int{}, seen: map[string]bool{}}
		var expressions []string
		for _, entry := range entries {
			if entry.TagSuffix.Value != "" && entry.NewTag.Value+entry.Digest.Value != "" {
				m.Report.Warn(diag.IgnoredSetting, entry.TagSuffix.At, "tagSuffix is not added beside newTag or digest").
					Hint("make it part of newTag")
			}
			rule := newImageRule(entry, m.Report.Kustomize)
			run.rules = append(run.rules, rule)
			expressions = append(expressions, rule.expression)
		}
		run.names = pattern.NewSet(expressions)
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
	names *pattern.Set
	// meant holds, in order, the numbers of the rules that are meant for an image.
	meant map[string][]int
	// seen holds every image met, to suggest from.
	seen map[string]bool
}

// object lists an object's images, and walks it again only for the rules that match one of them.
func (run *imageRun) object(slot int) error {
	for applied := -1; ; {
		r := run.m.At(slot)
		next := len(run.rules)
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
		applied = next
		if applied >= len(run.rules)-1 {
			return nil
		}
	}
}

// nextMatch returns the number of the first rule after a given one that is meant for an image, or the number of rules.
func (run *imageRun) nextMatch(after int, image string) int {
	meant, known := run.meant[image]
	if !known {
		for _, i := range run.names.Candidates(image) {
			if run.rules[i].matches(image) || run.rules[i].overlooks(image) {
				meant = append(meant, i)
			}
		}
		slices.Sort(meant)
		run.meant[image] = meant
	}
	if i, _ := slices.BinarySearch(meant, after+1); i < len(meant) {
		return meant[i]
	}
	return len(run.rules)
}

// editImages makes kustomize's two passes: over every list of containers, and
// then by the field specs, which reach most of the same fields again.
func (run *imageRun) editImages(
	r *resource.Resource, root *yaml.Node, edit func(image *yaml.Node, secondPass bool) *yaml.Node,
) (*yaml.Node, error) {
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
		run.m.Report.Warn(diag.UnmatchedImage, rule.Name.At.Or(rule.At), "no container uses %q", rule.Name.Value).
			Suggest(meantImage(rule.Name.Value, names))
	}
}

func meantImage(wanted string, names []string) func() string {
	return func() string {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "/"+wanted) }); i >= 0 {
			return "the name must be whole, as in " + names[i]
		}
		return diag.DidYouMean(wanted, names)
	}
}
