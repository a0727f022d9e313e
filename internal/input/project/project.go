// Package project reads kply.yaml, in which a repository keeps the defaults of its commands.
//
// A pull request can edit the file, so it has no key that lets kply run a program or use the network.
package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// FileName is the name of the file.
const FileName = "kply.yaml"

// version is that of the format.
const version = 1

// Project is what the file says. Paths are relative to the working folder, and
// patterns are absolute. The zero Project stands for no file.
type Project struct {
	// Dir is the folder of the file.
	Dir string
	// Roots are the folders in which to look for kustomizations: the matches of RootPatterns, or else Dir.
	Roots, RootPatterns []string
	Exclude             []string
	Entries             []Entry

	Schemas        []string
	KubeVersion    string
	RequireSchemas bool
	LoadAnywhere   bool
	Ignore         []Ignore
}

// EntryNames returns the names of the entries, in order.
func (p Project) EntryNames() (names []string) {
	for _, entry := range p.Entries {
		names = append(names, entry.Name)
	}
	return names
}

// Entry is where a cluster starts, with what Flux or Argo CD has there and the repository does not.
type Entry struct {
	Name, Path    string
	Sources, Vars map[string]string
	Given         []string
	FluxVersion   string
	// Missing holds an error for each of the Sources that is no folder. Only those who use the entry need have them.
	Missing map[string]error
	// FormerPath is set by AddDeletedEntries, if the cluster has moved from a folder that is gone.
	FormerPath string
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
		KubeVersion             settings.Text
		RequireSchemas          bool
		LoadRestrictor          settings.Text
		Ignore                  []struct {
			At         source.Pos `key:"-"`
			Code, Path settings.Text
		}
	}
	entry struct {
		Path, FluxVersion settings.Text
		Sources, Vars     settings.Pairs
		Given             []settings.Text
	}
)

// Find reads the file in the working folder, or in the nearest folder above that has one.
func Find(ctx context.Context) (Project, error) {
	home, err := diskpath.Real(".")
	if err != nil {
		return Project{}, err
	}
	for dir, way := home, "."; ; dir, way = filepath.Dir(dir), filepath.Join(way, "..") {
		if _, err := os.Lstat(filepath.Join(way, FileName)); !errors.Is(err, fs.ErrNotExist) {
			r := reader{absolute: dir, Project: Project{Dir: way}}
			files := new(source.Set)
			// What is only a warning in a kustomization is an error here.
			_, err := r.report.Conclude(files, diag.Policy{Strict: true}, r.read(ctx, files))
			return r.Project, err
		}
		if dir == filepath.Dir(dir) {
			return Project{}, nil
		}
	}
}

type reader struct {
	Project
	// absolute is Dir as an absolute path.
	absolute string
	files    *source.Set
	report   diag.Reporter
	errs     []error
}

func (r *reader) read(ctx context.Context, files *source.Set) error {
	data, err := budget.From(ctx).ReadFile(filepath.Join(r.Dir, FileName))
	if err != nil {
		return err
	}
	return r.parse(files, data)
}

func (r *reader) parse(files *source.Set, data []byte) error {
	r.files = files
	text, err := yamlread.Decode(files, filepath.Join(r.Dir, FileName), data)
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
	case f.Version.Value > version:
		return diag.Errorf(at, "this is version %d of the format, and this kply knows only %d", f.Version.Value, version).Hint("use a newer kply")
	case f.Version.Value != version:
		return diag.Errorf(at, "expected version: %d", version)
	case err != nil:
		return err
	}
	r.take(f)
	return errors.Join(r.errs...)
}

func (r *reader) take(f file) {
	if r.Roots = r.expand(f.Roots, true); f.Roots == nil {
		r.Roots = []string{r.Dir}
	}
	for _, pattern := range f.Roots {
		if matchcost.CheckGlob(pattern.Value) == nil { // Those of an earlier revision are used even if it has faults.
			r.RootPatterns = append(r.RootPatterns, glob.Join(r.absolute, pattern.Value))
		}
	}
	for _, pattern := range f.Exclude {
		r.Exclude = append(r.Exclude, r.pattern(pattern))
	}
	for key, value := range node.Entries(f.Entries) {
		r.takeEntry(key, value)
	}
	r.Schemas, r.KubeVersion, r.RequireSchemas = r.expand(f.Schemas, false), f.KubeVersion.Value, f.RequireSchemas
	if _, err := apischema.ParseRelease(r.KubeVersion); err != nil {
		r.errs = append(r.errs, diag.At(f.KubeVersion.At, err))
	}
	r.LoadAnywhere = r.oneOf(f.LoadRestrictor, "LoadRestrictionsRootOnly", "LoadRestrictionsNone") == "LoadRestrictionsNone"
	for _, rule := range f.Ignore {
		ignore := Ignore{Code: diag.Code(rule.Code.Value)}
		if rule.Path.Value != "" {
			ignore.Path = r.pattern(rule.Path)
		}
		r.Ignore, r.errs = append(r.Ignore, ignore), append(r.errs, diag.At(rule.Code.At.Or(rule.At), diag.CheckCode(ignore.Code)))
	}
}

func (r *reader) takeEntry(key, value *yaml.Node) {
	var e entry
	switch err := settings.Into(&e, value, settings.AsKustomization, &r.report); {
	case err != nil:
		r.errs = append(r.errs, err)
	case e.Path.Value == "":
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "the entry %s has no path", key.Value))
	case slices.ContainsFunc(r.Entries, func(other Entry) bool { return other.Name == key.Value }):
		r.errs = append(r.errs, diag.Errorf(source.Of(key), "there are two entries named %s", key.Value))
	}
	taken := Entry{
		Name: key.Value, Path: r.path(e.Path.Value), Given: r.expand(e.Given, false), FluxVersion: r.oneOf(e.FluxVersion, "2.8", "2.9"),
		Sources: map[string]string{}, Vars: map[string]string{}, Missing: map[string]error{},
	}
	if _, err := os.Stat(taken.Path); errors.Is(err, fs.ErrNotExist) {
		r.errs = append(r.errs, diag.Errorf(e.Path.At, "%s does not exist", e.Path.Value))
	}
	for _, pair := range e.Sources {
		dir := r.path(pair.Value.Value)
		taken.Sources[pair.Key.Value] = dir
		if !diskpath.IsDir(dir) {
			taken.Missing[pair.Key.Value] = diag.Resolve(r.files, diag.Errorf(pair.Value.At, "%s is not a folder", pair.Value.Value).
				Hint("check the repository out there, or give its folder with --source"))
		}
	}
	for _, pair := range e.Vars {
		taken.Vars[pair.Key.Value] = pair.Value.Value
	}
	r.Entries = append(r.Entries, taken)
}

func (r *reader) path(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(r.Dir, written)
}

func (r *reader) pattern(written settings.Text) string {
	if err := matchcost.CheckGlob(written.Value); err != nil {
		r.errs = append(r.errs, diag.At(written.At, err))
	} else if written.Value == "" || !doublestar.ValidatePattern(written.Value) {
		r.errs = append(r.errs, diag.Errorf(written.At, "expected a path or a pattern, found %q", written.Value))
	}
	return glob.Join(r.absolute, written.Value)
}

// expand returns what some patterns match. One that matches nothing is a mistake that would hide things.
func (r *reader) expand(patterns []settings.Text, onlyFolders bool) (paths []string) {
	for _, pattern := range patterns {
		r.pattern(pattern)
		matches, err := search(r.path(pattern.Value))
		matches = slices.DeleteFunc(matches, func(match string) bool { return onlyFolders && !diskpath.IsDir(match) })
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, matchcost.ErrTooCostly) {
			r.errs = append(r.errs, diag.Errorf(pattern.At, "cannot tell what %.200s matches: %w", pattern.Value, err))
		} else if len(matches) == 0 {
			r.errs = append(r.errs, diag.Errorf(pattern.At, "%s matches nothing", pattern.Value))
		}
		paths = append(paths, matches...)
	}
	return paths
}

// search returns the paths on disk that a pattern matches.
func search(pattern string) ([]string, error) {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	if rest == "" || rest == "." || rest == ".." {
		return doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors())
	}
	matches, err := matchcost.Glob(os.DirFS(base), rest, func(files fs.FS, pattern string) ([]string, error) {
		return doublestar.Glob(files, pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	})
	for i, match := range matches {
		matches[i] = filepath.Join(base, match)
	}
	return matches, err
}

func (r *reader) oneOf(text settings.Text, first, second string) string {
	if text.Value != "" && text.Value != first && text.Value != second {
		r.errs = append(r.errs, diag.Errorf(text.At, "expected %s or %s, found %q", first, second, text.Value))
	}
	return text.Value
}
