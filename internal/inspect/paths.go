package inspect

import (
	"cmp"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// pathLinks lead from the paths in a file, and in the kustomizations and units that use it, to what they name.
func (in *Inspector) pathLinks(file string, users []user) (links []link) {
	paths := []string{in.files.Abs(file)}
	for _, u := range users {
		if u.Inputs != nil {
			paths = append(paths, u.Inputs.AllFiles()...)
		}
		if u.Unit != nil && u.Inputs != nil {
			links = append(links, in.unitPathLinks(u)...)
		}
	}
	slices.Sort(paths)
	for _, each := range slices.Compact(paths) {
		if isKustomization(each) {
			links = append(links, in.kustomizationLinks(each)...)
		}
	}
	return links
}

func isKustomization(file string) bool {
	return slices.Contains(settings.FileNames(), filepath.Base(file))
}

// kustomizationLinks reads the file itself, so that they are there while it does not build.
func (in *Inspector) kustomizationLinks(file string) (links []link) {
	var texts source.Set
	k := in.readKustomization(file, &texts)
	if k == nil {
		return nil
	}
	lines := Lines(in.files, file)
	for _, written := range k.Paths() {
		at := texts.Locate(written.At)
		// The entry may have a key before its path.
		rest := []rune(lineAt(lines, at.Line))
		before, _, _ := strings.Cut(string(rest[min(max(at.Column-1, 0), len(rest)):]), written.Value)
		use := Span{Location: at, Length: utf8.RuneCountInString(before + written.Value)}
		links = append(links, in.linksTo(in.files.ResolveFrom(filepath.Dir(file), written.Value), use)...)
	}
	return links
}

// readKustomization returns nil for one that is faulty, which check reports.
func (in *Inspector) readKustomization(file string, texts *source.Set) *settings.Kustomization {
	data, err := in.files.ReadFile(file)
	if err != nil {
		return nil
	}
	text, err := yamlread.Decode(texts, in.files.Name(file), data)
	if err != nil {
		return nil
	}
	report := &diag.Reporter{Kustomize: version.NewestKustomize}
	root, err := yamlread.Settings(text, report)
	if err != nil {
		return nil
	}
	k, _ := settings.DecodeAs(root, settings.AsFluxKustomization, report)
	return k
}

// unitPathLinks finds each path of a unit among those that it has read, whichever source they are in.
func (in *Inspector) unitPathLinks(u user) (links []link) {
	used := u.Inputs.Touched()
	for log := range u.Inputs.All() {
		used = append(used, log.Dir)
	}
	// A source that is put together from copies has folders of its own, and only its files lead back.
	for _, file := range u.Inputs.AllFiles() {
		used = append(used, filepath.Dir(file))
	}
	slices.SortFunc(used, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })

	pathKeys := []string{"path", "chart", "components", "valueFiles", "valuesFiles", "libs"}
	for f := range field.Under("spec", node.Get(u.Unit.Definition.Node(), "spec")) {
		if !node.IsScalar(f.Value) || !slices.Contains(pathKeys, f.Key) {
			continue
		}
		end := endOfPath(f.Value.Value)
		i := slices.IndexFunc(used, func(each string) bool {
			return each != "" && strings.HasSuffix(filepath.ToSlash(each), end) && in.files.Resolve(each).Err == nil
		})
		if i >= 0 {
			use := Span{Location: in.locate(source.Of(f.Value)), Length: utf8.RuneCountInString(f.Value.Value)}
			links = append(links, in.linksTo(in.files.Resolve(used[i]), use)...)
		}
	}
	return links
}

// endOfPath drops the start that depends on where a path is written: steps up, or Argo CD's $name for another source.
func endOfPath(written string) string {
	if strings.HasPrefix(written, "$") {
		_, written, _ = strings.Cut(written, "/")
	}
	return strings.TrimSuffix(path.Clean("/"+written), "/")
}

// linksTo leads to a file, or to the files that stand for a folder: its kustomization, its chart, or else its manifests.
func (in *Inspector) linksTo(found snapshot.Entry, use Span) (links []link) {
	for _, file := range in.filesAt(found) {
		start := source.Location{File: in.files.Name(file), Line: 1, Column: 1}
		links = append(links, link{use: extent{Span: use}, declaration: linesFrom(start, math.MaxInt)})
	}
	return links
}

func (in *Inspector) filesAt(found snapshot.Entry) []string {
	if found.IsFile() {
		return []string{found.Path}
	}
	if !found.IsDir() {
		return nil
	}
	for _, name := range append(settings.FileNames(), chartfiles.Metadata) {
		if file := in.files.ResolveFrom(found.Path, name); file.IsFile() {
			return []string{file.Path}
		}
	}
	inside, _ := discover.Search(in.files, found.Path) // check names what cannot be read.
	return inside.Manifests
}
