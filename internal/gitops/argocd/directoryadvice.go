package argocd

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// listing is what came of the files of a plain folder.
type listing struct {
	options directoryOptions
	// read, excluded and notIncluded hold the names of files. subfolders is what was passed over.
	read, excluded, notIncluded, subfolders []string
	objects                                 int
}

// advise reports, for check, the settings that keep the wrong files in or out.
func (s *openSource) advise(l listing) {
	block := node.Get(s.written, "directory")
	warn := func(at source.Pos, message string) *diag.Problem {
		return s.run.Advice.Warn(diag.IgnoredSetting, at, "%s", message)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(l.read, func(name string) bool { return slices.Contains(names, name) })
	}
	const remove = "remove the directory block"
	switch {
	case block != nil && has("Chart.yaml"):
		warn(source.Of(block), "with a directory block, Argo CD reads this chart as plain files").Hint(remove)
	case block != nil && has(settings.FileNames()...):
		warn(source.Of(block), "with a directory block, Argo CD does not build this kustomization").Hint(remove)
	case l.options.Include.Value != "" && l.read == nil && l.notIncluded != nil:
		warn(l.options.Include.At, "include matches no file").
			Hint(cmp.Or(s.nearMiss(l.options.Include, l.notIncluded, true), "it is one pattern, for whole paths from the folder"))
	case l.objects == 0 && s.holdsManifests(l.subfolders):
		warn(s.Path.At, "this folder gives no objects, and its subfolders are not read").Hint("name one of them, or set directory.recurse")
	}
	// A pattern that matches nothing may be there for the day when it does.
	if hint := s.nearMiss(l.options.Exclude, l.read, l.excluded == nil); hint != "" {
		warn(l.options.Exclude.At, "exclude does not match the files that it seems to be for").Hint(hint)
	}
}

// nearMiss returns a hint if a pattern would match one of some files, were patterns what they are in other tools.
func (s *openSource) nearMiss(pattern settings.Text, files []string, matchesNone bool) string {
	if pattern.Value == "" {
		return ""
	}
	compile := func(text string) func(string) bool {
		matcher := s.matcher(settings.Text{Value: text, At: pattern.At}, false, new(diag.Reporter))
		return func(name string) bool {
			matches, _ := matcher(name) // One that costs too much gets no hint.
			return matches
		}
	}
	matches := compile(pattern.Value)
	matchesInBraces := compile("{" + strings.NewReplacer(", ", ",", "{", "", "}", "").Replace(pattern.Value) + "}")
	for _, file := range files {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if matches(dir) || matches(dir+"/") {
				return "it must match files, and not their folder: write " + dir + "/*"
			}
		}
		switch {
		case matches("./"+file) || matches("/"+file) || matches(path.Join(s.Path.Value, file)) && matchesNone:
			return "paths start in the Application's folder, with no ./ before them: write " + file
		case matchesNone && matches(path.Base(file)):
			return "it must match the whole path: write " + file
		case matchesInBraces(file):
			return "write several patterns as {a,b}, with no blanks"
		}
	}
	return ""
}

// holdsManifests looks only at the top of each folder.
func (s *openSource) holdsManifests(folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		entries, _ := s.folder.Entries(folder) // What cannot be read shows none.
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return directoryOptions{}.reads(entry.Name()) })
	})
}
