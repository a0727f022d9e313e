package edit

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// AddResources lists the files and folders that patterns match, and URLs, under
// resources. Unless verify is set, it lists the patterns as they are.
func (f *File) AddResources(patterns []string, verify bool) (err error) {
	if verify {
		patterns, err = locate(patterns)
		if err != nil {
			return err
		}
	}
	f.addPaths(f.othersThanItself(patterns), "resources", "bases")
	return nil
}

// AddBases lists the paths of a comma-separated list under resources.
func (f *File) AddBases(list string) error {
	bases := strings.Split(list, ",")
	listed := itemsByKey(f.root, valueOf, "resources", "bases")
	for _, base := range bases {
		if !exists(base) {
			return diag.Errorf(source.Pos{}, "%q does not exist", redact.Text(base)).
				Hint(`"edit add resource" takes patterns and URLs`)
		}
		if item := listed[base]; item != nil {
			return diag.Errorf(source.Of(item), "%q is already listed", base)
		}
		listed[base] = newText(base)
	}
	f.addPaths(bases, "resources", "bases")
	return nil
}

// AddComponents lists the folders that patterns match, and URLs, under components.
func (f *File) AddComponents(patterns []string) error {
	paths, err := locate(patterns)
	f.addPaths(f.othersThanItself(paths), "components")
	return err
}

// AddGenerators lists the paths that patterns match under generators.
func (f *File) AddGenerators(patterns []string) error { return f.addMatches(patterns, "generators") }

// AddTransformers lists the paths that patterns match under transformers.
func (f *File) AddTransformers(patterns []string) error {
	return f.addMatches(patterns, "transformers")
}

// AddConfigurations lists the paths that patterns match under configurations.
func (f *File) AddConfigurations(patterns []string) error {
	return f.addMatches(patterns, "configurations")
}

func (f *File) addMatches(patterns []string, field string) error {
	paths, err := f.match(patterns...)
	f.addPaths(paths, field)
	return err
}

// RemoveResources removes the resources that patterns match.
func (f *File) RemoveResources(patterns []string) error {
	return f.removePaths(patterns, "resources", "bases")
}

// RemoveTransformers removes the transformers that patterns match.
func (f *File) RemoveTransformers(patterns []string) error {
	return f.removePaths(patterns, "transformers")
}

// RemoveComponents removes the components that patterns match.
func (f *File) RemoveComponents(patterns []string) error {
	return f.removePaths(patterns, "components")
}

// addPaths appends to a list that a build reads from the named fields, one after the other.
func (f *File) addPaths(paths []string, names ...string) {
	last := names[0]
	for _, name := range names {
		if len(itemsOf(f.root, name)) > 0 {
			last = name
		}
	}
	var added []string
	listed := itemsByKey(f.root, valueOf, names...)
	for _, entry := range paths {
		if item := listed[entry]; item != nil {
			f.note(item, "%q is already listed", redact.Text(entry))
		} else {
			added = append(added, entry)
			listed[entry] = newText(entry)
		}
	}
	f.root = withTexts(f.root, last, added...)
}

func (f *File) removePaths(patterns []string, names ...string) error {
	left := itemsByKey(f.root, valueOf, names...)
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return badPattern(pattern)
		}
		before := len(left)
		if strings.ContainsAny(pattern, `*?[\`) {
			maps.DeleteFunc(left, func(entry string, _ *yaml.Node) bool {
				matches, _ := path.Match(pattern, entry) // The pattern has been checked.
				return matches
			})
		} else {
			delete(left, pattern)
		}
		if len(left) == before {
			f.note(keyOf(f.root, names[0]), "%q matches nothing under %s", redact.Text(pattern), names[0])
		}
	}
	f.root = withOnly(f.root, left, valueOf, names...)
	return nil
}

func (f *File) othersThanItself(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(entry string) bool { return entry == f.name })
}

// match expands patterns, and notes those that match nothing.
func (f *File) match(patterns ...string) ([]string, error) {
	var all []string
	for _, pattern := range patterns {
		paths, err := glob(pattern)
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			f.note(nil, "%q matches no file", redact.Text(pattern))
		}
		all = append(all, paths...)
	}
	return all, nil
}

// locate expands patterns, each of which must match something or be a URL.
// kustomize clones a repository to check it; here a URL is taken on trust.
func locate(patterns []string) ([]string, error) {
	var all []string
	for _, pattern := range patterns {
		paths, err := glob(pattern)
		_, isRepo := remoteurl.ParseRepo(pattern)
		switch {
		case len(paths) > 0:
			all = append(all, paths...)
		case isRepo || remoteurl.IsFile(pattern) || isFolder(pattern):
			all = append(all, pattern)
		case err != nil:
			return nil, err
		default:
			return nil, fmt.Errorf("%q matches no file or folder, and is not a URL", redact.Text(pattern))
		}
	}
	return all, nil
}

// glob leaves out hidden files, as a shell does.
func glob(pattern string) ([]string, error) {
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, badPattern(pattern)
	}
	var paths []string
	for _, match := range matches {
		if isHidden(pattern) || !isHidden(match) {
			paths = append(paths, filepath.ToSlash(match))
		}
	}
	return paths, nil
}

func badPattern(pattern string) error {
	return diag.Errorf(source.Pos{}, "%q is not a valid pattern", redact.Text(pattern)).
		Hint(`write a [ that is part of a name as [[]`)
}

func isHidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
