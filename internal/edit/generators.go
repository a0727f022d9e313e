// No message here repeats a literal: it could be a Secret's.

package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/transformers"
)

// Generators names the field that lists generated ConfigMaps, or Secrets.
type Generators string

// The kinds of Generators.
const (
	ConfigMaps Generators = "configMapGenerator"
	Secrets    Generators = "secretGenerator"
)

// Generated names an entry of Generators. No namespace is the same as "default".
type Generated struct {
	In              Generators
	Name, Namespace string
}

// Sources is what to add to a generated object.
type Sources struct {
	// Literals holds KEY=VALUE, and Files [KEY=]PATTERN.
	Literals, Files []string
	EnvFile         string
	Behavior        string
	// Type is that of a Secret that is not listed yet.
	Type                  string
	DisableNameSuffixHash bool
}

func (g Generated) is(entry *yaml.Node) bool {
	return nameOf(entry) == g.Name && cmp.Or(textOf(entry, "namespace"), "default") == cmp.Or(g.Namespace, "default")
}

// AddGenerated adds sources to a generated object, which it lists if it is new.
func (f *File) AddGenerated(g Generated, s Sources) error {
	files, err := f.matchFiles(s.Files)
	switch {
	case err != nil:
		return err
	case s.EnvFile == "" && len(files)+len(s.Literals) == 0:
		return errors.New("expected --from-literal, --from-env-file, or a --from-file that matches a file")
	case s.EnvFile != "" && len(files)+len(s.Literals) > 0:
		return errors.New("--from-env-file cannot be used with --from-file or --from-literal")
	case !slices.Contains([]string{"", "create", "merge", "replace"}, s.Behavior):
		return fmt.Errorf("expected --behavior create, merge or replace, found %q", s.Behavior)
	}
	entries := itemsOf(f.root, string(g.In))
	i := slices.IndexFunc(entries, g.is)
	var entry *yaml.Node
	if i >= 0 {
		entry = entries[i]
	} else {
		entry = withText(withText(withText(newMap(), "name", g.Name), "namespace", g.Namespace), "type", s.Type)
	}
	if s.Behavior != "" {
		entry = withText(entry, "behavior", s.Behavior)
	}
	entry = withTexts(withTexts(entry, "literals", s.Literals...), "files", files...)
	if s.EnvFile != "" {
		entry = withTexts(entry, "envs", s.EnvFile)
	}
	if s.DisableNameSuffixHash {
		entry = f.withOnlyUnhashed(entry)
	}
	f.root = withItem(f.root, string(g.In), i, entry)
	if i < 0 {
		i = len(entries)
	}
	return f.checkGenerated(g.In, i)
}

// checkGenerated refuses entry i of a field if a build could not generate it. It does not fetch URLs.
func (f *File) checkGenerated(in Generators, i int) error {
	k, err := f.settings()
	if err != nil {
		return err
	}
	var g settings.Generator
	if in == Secrets {
		g = k.SecretGenerator[i].Generator
	} else {
		g = k.ConfigMapGenerator[i]
	}
	isRemote := func(entry settings.Text) bool {
		_, path, _ := strings.Cut(entry.Value, "=")
		return remoteurl.IsFile(entry.Value) || remoteurl.IsFile(path)
	}
	g.Files = slices.DeleteFunc(g.Files, isRemote)
	g.Envs = slices.DeleteFunc(g.Envs, isRemote)
	pairs, err := f.dir.Pairs(f.ctx, g, new(diag.Reporter))
	if err == nil {
		_, err = transformers.ConfigMap(g, pairs, new(diag.Reporter)) // A Secret is refused for the same reasons.
	}
	return diag.At(g.At, err)
}

// withOnlyUnhashed makes disableNameSuffixHash the one option of a generator.
func (f *File) withOnlyUnhashed(entry *yaml.Node) *yaml.Node {
	const option = "disableNameSuffixHash"
	options := withoutKeys(field(entry, "options"), func(key *yaml.Node) bool {
		dropped := !strings.EqualFold(key.Value, option)
		if dropped {
			f.note(key, "--%s removes the option %s, as it does in kustomize", option, key.Value)
		}
		return dropped
	})
	if !isSet(options, option) {
		options = with(options, option, newTrue())
	}
	return with(entry, "options", options)
}

// matchFiles expands the patterns of [KEY=]PATTERN arguments.
func (f *File) matchFiles(args []string) ([]string, error) {
	var all []string
	for _, arg := range args {
		key, pattern, keyed := strings.Cut(arg, "=")
		if !keyed || strings.Contains(pattern, "=") {
			pattern = key
			key = ""
		}
		if key == "" {
			paths, err := f.match(pattern)
			if err != nil {
				return nil, err
			}
			all = append(all, paths...)
			continue
		}
		// The pattern is not shown: this is how a literal looks after the wrong flag.
		paths, err := glob(pattern)
		if err != nil || len(paths) != 1 {
			return nil, fmt.Errorf("expected the path for the key %q to match one file, found %d", key, len(paths))
		}
		all = append(all, key+"="+paths[0])
	}
	return all, nil
}

// SetGenerated gives new values to literals that a generated object has, and
// moves it to a namespace unless that is empty.
func (f *File) SetGenerated(g Generated, literals []string, namespace string) error {
	if len(literals) == 0 && namespace == "" {
		return errors.New("expected --from-literal or --new-namespace")
	}
	entries := itemsOf(f.root, string(g.In))
	i := slices.IndexFunc(entries, g.is)
	if i < 0 {
		return f.notListed(g, itemsByKey(f.root, nameOf, string(g.In)))
	}
	entry := entries[i]
	if len(literals) > 0 {
		items, err := withLiterals(entry, literals)
		if err != nil {
			return err
		}
		entry = withItems(entry, "literals", items)
	}
	if namespace != "" {
		entry = withText(entry, "namespace", namespace)
	}
	f.root = withItem(f.root, string(g.In), i, entry)
	return f.checkGenerated(g.In, i)
}

// withLiterals returns the literals of entry with new values, and the last of any that repeat a key.
func withLiterals(entry *yaml.Node, literals []string) ([]*yaml.Node, error) {
	for _, item := range itemsOf(entry, "literals") {
		if _, err := settableKey(node.Text(item)); err != nil {
			return nil, diag.At(source.Of(item), err)
		}
	}
	literalKey := func(item *yaml.Node) string {
		key, _, _ := strings.Cut(item.Value, "=")
		return key
	}
	items := lastOfEach(itemsOf(entry, "literals"), literalKey)
	indexes := map[string]int{}
	for i, item := range items {
		indexes[literalKey(item)] = i
	}
	for _, literal := range literals {
		key, err := settableKey(literal)
		if err != nil {
			return nil, err
		}
		switch i, ok := indexes[key]; {
		case !ok:
			return nil, diag.Errorf(source.Of(entry), "%q has no literal with the key %q", nameOf(entry), key).
				Hint(`"edit add" adds keys`).Hint(diag.DidYouMean(key, slices.Sorted(maps.Keys(indexes))))
		case items[i].Value != literal:
			items[i] = node.String(source.Of(items[i]), literal)
		}
	}
	return items, nil
}

func settableKey(literal string) (string, error) {
	if strings.Count(literal, "=") != 1 {
		return "", diag.Errorf(source.Pos{}, `expected a literal of the form KEY=VALUE, with one "="`).
			Hint(`like kustomize, "edit set" takes no value that holds "=", in an argument or in the file`)
	}
	key, _, _ := strings.Cut(literal, "=")
	return key, nil
}

// RemoveGenerated removes the objects whose names g.Name lists with commas. One at least must be there.
func (f *File) RemoveGenerated(g Generated) error {
	named := itemsByKey(f.root, nameOf, string(g.In))
	unwanted := map[string]bool{}
	found := map[string]bool{}
	for name := range strings.SplitSeq(g.Name, ",") {
		unwanted[name] = true
	}
	var missing []error
	rest := withoutItems(f.root, string(g.In), func(entry *yaml.Node) bool {
		name := nameOf(entry)
		goes := unwanted[name] && Generated{g.In, name, g.Namespace}.is(entry)
		found[name] = found[name] || goes
		return goes
	})
	for name := range strings.SplitSeq(g.Name, ",") {
		if !found[name] {
			missing = append(missing, f.notListed(Generated{g.In, name, g.Namespace}, named))
		}
	}
	if rest == f.root {
		return errors.Join(missing...)
	}
	f.root = rest
	for _, err := range missing {
		f.note(nil, "%v", err)
	}
	return nil
}

func (f *File) notListed(g Generated, named map[string]*yaml.Node) error {
	problem := diag.Errorf(f.place(string(g.In)), "%s has no %q in the namespace %q", g.In, g.Name, cmp.Or(g.Namespace, "default"))
	if entry := named[g.Name]; entry != nil {
		return problem.Also(source.Of(entry), "this one is in another namespace").Hint("name that with --namespace")
	}
	return problem.Suggest(func() string { return diag.DidYouMean(g.Name, slices.Sorted(maps.Keys(named))) })
}
