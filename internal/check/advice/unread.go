package advice

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// UnreadManifests warns of the files of objects that lie beside a kustomization of
// the logs, and that none of them reads. isChecked tells which paths to look at,
// and load what the kustomization of a folder reads.
func UnreadManifests(ctx context.Context, files *snapshot.Snapshot, load func(dir string) *reads.Log, logs []*reads.Log,
	isChecked func(path string) bool,
) []diag.Diagnostic {
	s := unreadSearch{files: files, load: load, used: map[string]bool{}, loaded: map[string]bool{}, rep: new(diag.Reporter)}
	var dirs []string
	for _, log := range logs {
		dirs = append(dirs, s.add(log)...)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if isChecked(dir) && ctx.Err() == nil {
			s.search(ctx, dir, isChecked)
		}
	}
	return s.rep.Diagnostics(&s.texts, nil)
}

type unreadSearch struct {
	files *snapshot.Snapshot
	load  func(dir string) *reads.Log
	texts source.Set
	// used holds the files that were read, and the folders on all of which something depends.
	used map[string]bool
	// loaded holds the folders whose kustomization is accounted for.
	loaded map[string]bool
	rep    *diag.Reporter
}

// add takes note of all that a log has read, and returns its folders.
func (s *unreadSearch) add(log *reads.Log) (dirs []string) {
	if log == nil {
		return nil
	}
	for each := range log.All() {
		for _, path := range slices.Concat(each.Files, each.Paths) {
			s.used[path] = true
		}
		if each.Dir != "" {
			s.loaded[each.Dir] = true
			dirs = append(dirs, each.Dir)
		}
	}
	return dirs
}

func (s *unreadSearch) search(ctx context.Context, dir string, isChecked func(path string) bool) {
	entries, _ := s.files.ReadDir(s.files.Resolve(dir)) // The search for kustomizations names what cannot be listed.
	var mentioned map[string]bool
	for _, entry := range entries {
		path := snapshot.Join(dir, entry.Name())
		if !entry.Type().IsRegular() || s.used[path] || !mayBeManifest(entry.Name()) || !isChecked(path) {
			continue
		}
		if !discover.HasKustomization(s.files, dir) || s.isUsedFromAbove(path) {
			continue
		}
		if mentioned == nil {
			mentioned = s.mentionsIn(dir, entries)
		}
		if mentioned[entry.Name()] {
			continue
		}
		if r := s.firstObject(ctx, path); r != nil {
			s.rep.Warn(diag.UnreadManifest, source.Of(r.Node()), "it holds %s %q", r.Id().Kind, r.Id().Name)
		}
	}
}

func mayBeManifest(name string) bool {
	isAside := func(word string) bool {
		asides := []string{"example", "examples", "demo", "sample", "template", "tmpl", "tpl", "dist", "expected", "want", "test"}
		return slices.Contains(asides, word)
	}
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) && !strings.HasPrefix(name, ".") &&
		!slices.Contains(settings.FileNames(), name) && !slices.ContainsFunc(words(strings.ReplaceAll(name, "-", " ")), isAside)
}

// isUsedFromAbove asks the kustomizations in the folders above a file, which may
// name it though they are outside the roots, or are Components that no build has.
func (s *unreadSearch) isUsedFromAbove(path string) bool {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if !s.loaded[dir] && discover.HasKustomization(s.files, dir) {
			s.add(s.load(dir))
		}
		s.loaded[dir] = true
		if s.used[path] || s.used[dir] || dir == s.files.Boundary(dir) || dir == filepath.Dir(dir) {
			return s.used[path] || s.used[dir]
		}
	}
}

// mentionsIn returns the file names in the texts of a folder. A file that a comment,
// a README, a script or a plugin's configuration names is left out on purpose.
func (s *unreadSearch) mentionsIn(dir string, entries []fs.DirEntry) map[string]bool {
	const maxSize = 64 << 10
	mentioned := map[string]bool{}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || s.files.Resolve(filepath.Join(dir, entry.Name())).Size() > maxSize {
			continue
		}
		text := string(s.read(filepath.Join(dir, entry.Name())))
		for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c != '.' && c != '_' && !isLabelRune(c) }) {
			word = strings.TrimRight(word, ".")
			if word != entry.Name() && strings.Contains(word, ".") {
				mentioned[word] = true
			}
		}
	}
	return mentioned
}

func (s *unreadSearch) read(path string) []byte {
	data, _ := s.files.ReadFile(path) // What cannot be read gets no advice.
	return data
}

// firstObject returns nil unless a file holds an object that is meant for a cluster.
func (s *unreadSearch) firstObject(ctx context.Context, path string) *resource.Resource {
	f, err := yamlread.Decode(&s.texts, s.files.Name(path), s.read(path))
	if err != nil {
		return nil
	}
	objects, _ := manifest.Read(f, s.rep.Spending(budget.From(ctx))) // Nor does what is no manifest.
	for _, r := range objects {
		id := r.Id()
		isForCluster := id.APIVersion != "" && !isForTool(id) && !isAppliedByHand(id) && !manifest.IsLocalConfig(r)
		if isForCluster && node.Get(r.Node(), "metadata", "name") != nil {
			return r
		}
	}
	return nil
}

// isAppliedByHand knows the kinds that people keep beside a kustomization to fill in or run themselves.
func isAppliedByHand(id resource.ResId) bool {
	return slices.Contains([]string{"Secret", "Pod", "Job", "PipelineRun", "TaskRun"}, id.Kind)
}

// isForTool knows the programs whose settings look like objects.
func isForTool(id resource.ResId) bool {
	return id.APIVersion == "builtin" || slices.Contains([]string{
		"kustomize.config.k8s.io", "skaffold", "kpt.dev", "backstage.io", "kind.x-k8s.io", "k3d.io", "eksctl.io",
		"cli.kyverno.io", "chainsaw.kyverno.io", "kuttl.dev", "viaduct.ai",
	}, id.Group())
}
