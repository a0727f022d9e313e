// Package project reads kply.yaml, in which a repository keeps the defaults of its commands.
//
// A pull request can edit the file, so it has no key that lets kply run a program or use
// the network, and the paths in it stay inside the repository.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// FileName is the name of the file.
const FileName = "kply.yaml"

const formatVersion = 1

// Project is what the file says. Its paths and patterns are absolute. The zero Project stands for no file.
type Project struct {
	// Dir is the folder of the file.
	Dir string
	// Roots are the folders in which to look for kustomizations.
	Roots []string
	// IsRead tells that the file has the form of settings, even if some of them are faulty.
	IsRead bool
	// ListsEntries tells that the file has the key entries, so that kply does not look for clusters.
	ListsEntries bool
	Exclude      []string
	Entries      []Entry
	// Plugins tells, by name, the plugins of Argo CD that only run a tool.
	Plugins map[string]string

	Schemas          []string
	KubeVersion      string
	FeatureGates     map[string]bool
	RequireSchemas   bool
	LoadAnywhere     bool
	LoadRootOnly     bool
	KustomizeVersion string
	Ignore           []Ignore
	Hide             []Hide
	Outside          Outside
}

// Entry is where a cluster starts, with what Flux or Argo CD has there and the repository does not.
type Entry struct {
	Name string
	// Paths holds the one path of most entries, or the several of a list.
	Paths         []string
	Sources, Vars map[string]string
	Given         []string
	FluxVersion   string
	FeatureGates  map[string]bool
	ArgoCDVersion string
	Values        []string
	// Missing holds an error for each of the Sources that cannot be read. Only those who use the entry need have them.
	Missing map[string]error
}

// Ignore drops the findings of a code in the files that a pattern covers, or with none everywhere.
type Ignore struct {
	Code diag.Code
	Path string
}

// file and entry are the format.
type (
	file struct {
		Version                 settings.Int
		Roots, Exclude, Schemas []settings.Text
		Entries                 *yaml.Node
		Plugins                 settings.Pairs
		KubeVersion             settings.Text
		FeatureGates            *yaml.Node
		RequireSchemas          bool
		LoadRestrictor          settings.Text
		KustomizeVersion        settings.Text
		Hide                    []hideRule
		External                []external
		Providers               []provider
		Ignore                  []struct {
			At         source.Pos `key:"-"`
			Code, Path settings.Text
		}
	}
	entry struct {
		Path          settings.OneOrMore
		FluxVersion   settings.Text
		FeatureGates  *yaml.Node
		ArgocdVersion settings.Text
		Sources, Vars settings.Pairs
		Given, Values []settings.Text
	}
)

// Find reads the file in the working folder, or in the nearest folder above it in the
// repository that has one. With an error, it also returns as much as it could read.
func Find(files *snapshot.Snapshot) (Project, error) {
	if !files.IsDisk() {
		return Project{}, nil
	}
	dir := files.Nearest(files.Home(), FileName)
	if dir == "" {
		return Project{}, nil
	}
	r := reader{Project: Project{Dir: dir}, files: files.AssumeRepository(dir)}
	// What is only a warning in a kustomization is an error here.
	_, err := r.report.Conclude(&r.texts, diag.Policy{Strict: true}, r.read())
	return r.Project, err
}

// File returns the absolute path of the file.
func (p Project) File() string { return filepath.Join(p.Dir, FileName) }

type reader struct {
	Project
	files  *snapshot.Snapshot
	texts  source.Set
	report diag.Reporter
	errs   []error
}

func (r *reader) read() error {
	name := r.files.Name(r.File())
	data, err := r.files.ReadFile(r.File())
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	text, err := yamlread.Decode(&r.texts, name, data)
	if err != nil {
		return err
	}
	root, err := yamlread.Settings(text, &r.report)
	if err != nil {
		return err
	}
	// The version comes first, since another may have other keys.
	var f file
	err = settings.Into(&f, root, settings.AsKustomization, &r.report)
	switch at := source.Of(node.Get(root, "version")).Or(text.Pos(1, 0)); {
	case f.Version.Value > formatVersion:
		return diag.Errorf(at, "this is version %d of the format, and this kply knows only %d", f.Version.Value, formatVersion).
			Hint("use a newer kply")
	case f.Version.Value != formatVersion:
		return diag.Errorf(at, "expected version: %d", formatVersion)
	case err != nil:
		return err
	}
	r.take(f)
	return errors.Join(r.errs...)
}

func (r *reader) take(f file) {
	r.IsRead = true
	r.Roots = r.expand(f.Roots, true)
	if f.Roots == nil {
		r.Roots = []string{r.Dir}
	}
	for _, pattern := range f.Exclude {
		r.Exclude = append(r.Exclude, r.pattern(pattern))
	}
	r.ListsEntries = f.Entries != nil
	for key, value := range node.Entries(f.Entries) {
		r.takeEntry(key, value)
	}
	r.takeOutside(f.External, f.Providers)
	r.takePlugins(f.Plugins)
	r.Schemas = r.expand(f.Schemas, false)
	r.KubeVersion = f.KubeVersion.Value
	r.FeatureGates = r.gates(f.FeatureGates)
	r.RequireSchemas = f.RequireSchemas
	if _, err := apischema.ParseRelease(r.KubeVersion); err != nil {
		r.errs = append(r.errs, diag.At(f.KubeVersion.At, err))
	}
	r.KustomizeVersion = f.KustomizeVersion.Value
	if _, err := version.ParseKustomize(r.KustomizeVersion); err != nil {
		r.errs = append(r.errs, diag.At(f.KustomizeVersion.At, err))
		r.KustomizeVersion = ""
	}
	r.LoadAnywhere = r.oneOf(f.LoadRestrictor, "LoadRestrictionsRootOnly", "LoadRestrictionsNone") == "LoadRestrictionsNone"
	r.LoadRootOnly = f.LoadRestrictor.Value == "LoadRestrictionsRootOnly"
	for _, rule := range f.Hide {
		r.takeHide(rule)
	}
	for _, rule := range f.Ignore {
		ignore := Ignore{Code: diag.Code(rule.Code.Value)}
		if rule.Path.Value != "" {
			ignore.Path = r.pattern(rule.Path)
		}
		r.Ignore = append(r.Ignore, ignore)
		r.errs = append(r.errs, diag.At(rule.Code.At.Or(rule.At), diag.CheckCode(ignore.Code)))
	}
}

func (r *reader) takeEntry(key, value *yaml.Node) {
	var e entry
	switch err := settings.Into(&e, value, settings.AsKustomization, &r.report); {
	case err != nil:
		r.errs = append(r.errs, err)
	case len(e.Path) == 0:
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "the entry %s has no path", key.Value))
	case slices.ContainsFunc(r.Entries, func(other Entry) bool { return other.Name == key.Value }):
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "there are two entries named %s", key.Value))
	}
	taken := Entry{
		Name: key.Value, Paths: r.entryPaths(e.Path), Given: r.expand(e.Given, false), Values: r.expand(e.Values, false),
		FluxVersion: e.FluxVersion.Value, ArgoCDVersion: e.ArgocdVersion.Value,
		Sources: map[string]string{}, Vars: map[string]string{}, Missing: map[string]error{},
		FeatureGates: r.gates(e.FeatureGates),
	}
	r.errs = append(r.errs, diag.At(e.FluxVersion.At, flux.CheckVersion(taken.FluxVersion)))
	r.errs = append(r.errs, diag.At(e.ArgocdVersion.At, argocd.CheckVersion(taken.ArgoCDVersion)))
	for _, pair := range e.Sources {
		dir, err := r.resolve(pair.Value)
		if err == nil && !dir.IsDir() {
			err = diag.Errorf(pair.Value.At, "%s is not a folder", pair.Value.Value).
				Hint("check the repository out there, or give its folder with --source")
		}
		taken.Sources[pair.Key.Value] = dir.Path
		if err != nil {
			taken.Missing[pair.Key.Value] = diag.Resolve(&r.texts, err)
		}
	}
	for _, pair := range e.Vars {
		taken.Vars[pair.Key.Value] = pair.Value.Value
	}
	r.Entries = append(r.Entries, taken)
}

func (r *reader) takePlugins(written settings.Pairs) {
	for _, pair := range written {
		if err := argocd.CheckPluginTool(pair.Value.Value); err != nil {
			r.errs = append(r.errs, diag.At(pair.Value.At, err))
			continue
		}
		if r.Plugins == nil {
			r.Plugins = map[string]string{}
		}
		r.Plugins[pair.Key.Value] = pair.Value.Value
	}
}

func (r *reader) gates(written *yaml.Node) map[string]bool {
	if node.IsNull(written) {
		return nil
	}
	if !node.IsMap(written) {
		r.errs = append(r.errs,
			diag.Errorf(source.Of(written), "expected a map such as {HPAScaleToZero: true}, found %s", node.Describe(written)))
	}
	gates := map[string]bool{}
	for key, value := range node.Entries(written) {
		var isOn bool
		r.errs = append(r.errs, settings.Into(&isOn, value, settings.AsKustomization, &r.report))
		r.errs = append(r.errs, diag.At(source.Of(key), validate.CheckGate(key.Value)))
		gates[key.Value] = isOn
	}
	return gates
}

func (r *reader) entryPaths(written []settings.Text) (paths []string) {
	for _, path := range written {
		found, err := r.resolve(path)
		switch {
		case err != nil:
			r.errs = append(r.errs, err)
			continue
		case path.Value == "":
			r.errs = append(r.errs, diag.Errorf(path.At, "expected a path"))
			continue
		case snapshot.IsMissing(found.Err):
			r.errs = append(r.errs, diag.Errorf(path.At, "%s does not exist", path.Value))
		}
		paths = append(paths, snapshot.Join(r.Dir, path.Value))
	}
	return paths
}

// resolve fails only for a path that leaves the repository.
func (r *reader) resolve(written settings.Text) (snapshot.Entry, error) {
	found := r.files.ResolveFrom(r.Dir, written.Value)
	if errors.Is(found.Err, snapshot.ErrOutside) {
		return found, r.outside(written)
	}
	return found, nil
}

func (r *reader) pattern(written settings.Text) string {
	if err := matchcost.CheckGlob(written.Value); err != nil {
		r.errs = append(r.errs, diag.At(written.At, err))
		// The settings of an earlier revision are used even if they have faults, so it gives way to one that covers nothing.
		return glob.Join(r.Dir, FileName+"/nothing")
	}
	if written.Value == "" || !doublestar.ValidatePattern(written.Value) {
		r.errs = append(r.errs, diag.Errorf(written.At, "expected a path or a pattern, found %q", written.Value))
	}
	return glob.Join(r.Dir, written.Value)
}

// expand returns what some patterns match. One that matches nothing is a mistake that would hide things.
func (r *reader) expand(patterns []settings.Text, onlyFolders bool) (paths []string) {
	for _, pattern := range patterns {
		r.pattern(pattern)
		matches, err := r.match(pattern, onlyFolders)
		switch {
		case errors.Is(err, snapshot.ErrOutside):
			r.errs = append(r.errs, err)
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, matchcost.ErrTooCostly):
			r.errs = append(r.errs, diag.Errorf(pattern.At, "cannot tell what %.200s matches: %w", pattern.Value, err))
		case len(matches) == 0:
			r.errs = append(r.errs, diag.Errorf(pattern.At, "%s matches nothing", pattern.Value))
		}
		paths = append(paths, matches...)
	}
	return paths
}

func (r *reader) match(pattern settings.Text, onlyFolders bool) (paths []string, err error) {
	base, rest := doublestar.SplitPattern(path.Clean(filepath.ToSlash(pattern.Value)))
	if rest == "." || rest == ".." || rest == "" {
		base = path.Join(base, rest)
		rest = "."
	}
	start := r.files.ResolveFrom(r.Dir, base)
	if !strings.ContainsAny(rest, `*?[{\`) {
		// The folder above a path that is allowed may not be.
		start = r.files.ResolveFrom(r.Dir, path.Join(base, rest))
		rest = "."
	}
	if errors.Is(start.Err, snapshot.ErrOutside) {
		return nil, r.outside(pattern)
	}

	names := []string{"."}
	if start.Err != nil {
		return nil, start.Err
	}
	if rest != "." {
		names, err = matchcost.Glob(r.files.FS(start.Path), rest, func(files fs.FS, pattern string) ([]string, error) {
			return doublestar.Glob(files, pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		})
	}
	for _, name := range names {
		found := r.files.ResolveFrom(r.Dir, filepath.Join(start.Path, name))
		if errors.Is(found.Err, snapshot.ErrOutside) {
			return nil, r.outside(pattern)
		}
		if found.IsDir() || !onlyFolders {
			paths = append(paths, found.Path)
		}
	}
	if errors.Is(err, snapshot.ErrOutside) {
		return nil, r.outside(pattern)
	}
	return paths, err
}

func (r *reader) outside(written settings.Text) error {
	return diag.Errorf(written.At, "cannot read %s: %w", written.Value, snapshot.ErrOutside).
		Hint("a pull request could have written this path, so only a flag can allow it")
}

func (r *reader) oneOf(text settings.Text, first, second string) string {
	if text.Value != "" && text.Value != first && text.Value != second {
		r.errs = append(r.errs, diag.Errorf(text.At, "expected %s or %s, found %q", first, second, text.Value))
	}
	return text.Value
}
