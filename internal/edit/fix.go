package edit

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Fix moves what deprecated fields hold to their successors, vars aside, and
// fills in apiVersion and kind. It returns a line for each thing that it did.
func (f *File) Fix() ([]string, error) {
	if err := f.checkLabelsDiffer(); err != nil {
		return nil, err
	}
	var done []string
	did := func(what string, root *yaml.Node) {
		if root != f.root {
			f.root = root
			done = append(done, what)
		}
	}
	fold := func(from, to string, items []*yaml.Node) { did(from+" -> "+to, folded(f.root, from, to, items)) }

	did("added kind", withDefault(f.root, "kind", settings.KindKustomization))
	did("added apiVersion", withDefault(f.root, "apiVersion", versionFor(textOf(f.root, "kind"))))
	fold("bases", "resources", itemsOf(f.root, "bases"))
	fold("imageTags", "images", itemsOf(f.root, "imageTags"))
	fold("patchesJson6902", "patches", itemsOf(f.root, "patchesJson6902"))
	fold("patchesStrategicMerge", "patches", mapped(itemsOf(f.root, "patchesStrategicMerge"), asPatch))
	fold("commonLabels", "labels", asLabels(pairsOf(f.root, "commonLabels")))
	oldCharts := itemsOf(f.root, "helmChartInflationGenerator")
	fold("helmChartInflationGenerator", "helmCharts", mapped(oldCharts, asChart))
	did("added helmGlobals", withHelmGlobals(f.root, oldCharts))
	for _, name := range [...]string{string(ConfigMaps), string(Secrets)} {
		did("env -> envs in "+name, withItems(f.root, name, mapped(itemsOf(f.root, name), withoutEnv)))
	}
	if len(itemsOf(f.root, "vars")) > 0 {
		f.note(keyOf(f.root, "vars"), "vars are left as they are: rewrite them as replacements by hand")
	}
	return done, nil
}

func (f *File) checkLabelsDiffer() error {
	common := pairsOf(f.root, "commonLabels")
	indexes := pairIndexes(common)
	var errs []error
	for _, entry := range itemsOf(f.root, "labels") {
		for key := range node.Entries(pairsOf(entry, "pairs")) {
			if i := indexes[keyText(key)]; i > 0 {
				errs = append(errs, diag.Errorf(source.Of(common.Content[i-1]),
					"label %q is under both commonLabels and labels", key.Value).
					Also(source.Of(key), "the other is here").Hint("remove one of them"))
			}
		}
	}
	return errors.Join(errs...)
}

func mapped(items []*yaml.Node, convert func(*yaml.Node) *yaml.Node) []*yaml.Node {
	converted := make([]*yaml.Node, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func versionFor(kind string) string {
	if kind == settings.KindComponent {
		return settings.VersionComponent
	}
	return settings.VersionKustomization
}

// withDefault fills in a string field that is empty. A new key goes to the top, below apiVersion.
func withDefault(root *yaml.Node, name, text string) *yaml.Node {
	if keyOf(root, name) != nil {
		return withText(root, name, cmp.Or(textOf(root, name), text))
	}
	at := 0
	if indexOf(root, "apiVersion") == 0 {
		at = 2
	}
	return node.WithContent(root, slices.Insert(slices.Clone(root.Content), at, newText(name), newText(text)))
}

// asPatch converts an entry of patchesStrategicMerge, which is a path or the patch itself.
func asPatch(entry *yaml.Node) *yaml.Node {
	name := "patch"
	if info, err := os.Stat(node.Text(entry)); err == nil && !info.IsDir() {
		name = "path"
	}
	return node.Map(source.Of(entry), newText(name), entry)
}

func asLabels(common *yaml.Node) []*yaml.Node {
	if len(common.Content) == 0 {
		return nil
	}
	return []*yaml.Node{with(with(newMap(), "pairs", common), "includeSelectors", newTrue())}
}

// asChart converts an entry of helmChartInflationGenerator.
func asChart(entry *yaml.Node) *yaml.Node {
	for _, name := range [...][2]string{
		{"chartName", "name"}, {"chartVersion", "version"}, {"chartRepoUrl", "repo"},
		{"values", "valuesFile"}, {"valuesLocal", "valuesInline"},
	} {
		entry = renamed(entry, name[0], name[1])
	}
	// The first two go to helmGlobals. A build ignores the others.
	for _, name := range [...]string{"chartHome", "helmHome", "chartRepoName", "helmBin", "releaseNamespace", "extraArgs"} {
		entry = without(entry, name)
	}
	return entry
}

// withHelmGlobals takes the folders that old charts name, unless helmGlobals is there.
func withHelmGlobals(root *yaml.Node, oldCharts []*yaml.Node) *yaml.Node {
	globals := newMap()
	for _, chart := range oldCharts {
		globals = withText(globals, "chartHome", cmp.Or(textOf(chart, "chartHome"), textOf(globals, "chartHome")))
		globals = withText(globals, "configHome", cmp.Or(textOf(chart, "helmHome"), textOf(globals, "configHome")))
	}
	if len(globals.Content) == 0 || !node.IsNull(field(root, "helmGlobals")) {
		return root
	}
	return with(root, "helmGlobals", globals)
}

func withoutEnv(generator *yaml.Node) *yaml.Node {
	if textOf(generator, "env") == "" {
		return generator
	}
	return folded(generator, "env", "envs", []*yaml.Node{field(generator, "env")})
}
