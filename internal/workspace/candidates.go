package workspace

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
)

// candidate is some files of units that may be where one cluster starts.
type candidate struct {
	// dir is the folder that they have in common, and entries is that folder or else the files.
	dir     string
	entries []string
	files   []*unitFile

	// isBootstrapped tells a folder that flux bootstrap has set up, and isConventional one that is named as a cluster's.
	isBootstrapped, isConventional bool
	// isKustomization tells that dir has one, which includes the files.
	isKustomization bool

	// namedBy holds the others with a unit whose path holds dir. seemsNested tells that there are any.
	namedBy     []*candidate
	seemsNested bool
	// reads holds the files that its units read, once it is rendered.
	reads map[string]bool
	// hidesUnits tells that it has a unit that is not rendered, and could lead to other candidates.
	hidesUnits bool
}

// drop takes out some files.
func (c *candidate) drop(isDropped func(path string) bool) {
	before := len(c.files)
	c.files = slices.DeleteFunc(c.files, func(file *unitFile) bool { return isDropped(file.path) })
	if len(c.files) < before {
		c.entries = pathsOf(c.files)
	}
}

func pathsOf(files []*unitFile) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.path)
	}
	return paths
}

// bootstrapName is the name of the Kustomization that flux bootstrap writes, of its namespace and of its folder.
const bootstrapName = "flux-system"

// candidates puts each file of units into the folder of its cluster, into each kustomization that leads to it, or else into its own folder.
func (f *finder) candidates(ctx context.Context) []*candidate {
	files := slices.DeleteFunc(slices.Clone(f.indexUnits(ctx)), func(file *unitFile) bool {
		return !file.mayStartCluster() || f.Scope.Excludes(file.path)
	})
	byDir := map[string]*candidate{}
	for _, file := range files {
		if dir := f.bootstrappedBy(file); dir != "" {
			byDir[dir] = &candidate{dir: dir, entries: []string{dir}, isBootstrapped: true}
		}
	}
	bootstrapped := slices.Collect(maps.Keys(byDir))

	var others []*unitFile
	for _, file := range files {
		if c := innermost(byDir, file.path); c != nil && c.isBootstrapped {
			c.files = append(c.files, file)
		} else if bootstrapped == nil || !isFlux(file) || isWithinAny(parentsOf(bootstrapped), file.path) {
			others = append(others, file)
		}
	}
	includers := f.includersOf(ctx, others)
	for _, file := range others {
		f.place(file, includers[file.path], byDir)
	}

	var all []*candidate
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		c := byDir[dir]
		if c.entries == nil {
			c.entries = f.entriesOf(c)
		}
		all = append(all, c)
	}
	return all
}

// bootstrappedBy returns the folder that a file makes Flux keep in sync with a cluster, the file itself included, or "".
func (f *finder) bootstrappedBy(file *unitFile) string {
	for _, unit := range file.units {
		isBootstrap := unit.id.Name == bootstrapName || filepath.Base(file.path) == "gotk-sync.yaml"
		if !isBootstrap || unit.id.Kind != "Kustomization" {
			continue
		}
		if dir := f.Files.View(f.checkout, "").Path(unit.paths[0]); snapshot.Holds(dir, file.path) {
			return dir
		}
	}
	return ""
}

func isFlux(file *unitFile) bool {
	return slices.ContainsFunc(file.units, func(u writtenUnit) bool { return u.id.Kind == "Kustomization" })
}

// parentsOf leaves out a parent that is shared with more than clusters, as the top of a repository is.
func parentsOf(dirs []string) (parents []string) {
	for _, dir := range dirs {
		if parent := filepath.Dir(dir); filepath.Base(parent) == clustersName {
			parents = append(parents, parent)
		}
	}
	return parents
}

// clustersName is the folder in which teams keep a folder for each cluster.
const clustersName = "clusters"

func innermost(byDir map[string]*candidate, path string) *candidate {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if byDir[dir] != nil {
			return byDir[dir]
		}
	}
	return nil
}

// includersOf returns, by path, the kustomizations that read each of some files, and that no other includes.
func (f *finder) includersOf(ctx context.Context, files []*unitFile) map[string][]string {
	if len(files) == 0 {
		return nil
	}
	found, _ := f.search(ctx, f.searchTop()) // The search for kustomizations names what cannot be read.
	dirs := slices.DeleteFunc(slices.Clone(found.Dirs), f.Scope.Excludes)
	includers := map[string][]string{}
	for _, file := range files {
		includers[file.path] = nil
	}
	for _, top := range topsOf(dirs, f.LoadAll(ctx, dirs)) {
		for _, path := range cmp.Or(f.Load(ctx, top).Log, new(reads.Log)).AllFiles() {
			if earlier, isWanted := includers[path]; isWanted {
				includers[path] = append(earlier, top)
			}
		}
	}
	return includers
}

func (f *finder) place(file *unitFile, includers []string, byDir map[string]*candidate) {
	add := func(dir string, isKustomization bool) {
		if conventional := f.conventionalFolder(dir); conventional != "" && (isFlux(file) || conventional == dir) {
			dir = conventional
			isKustomization = discover.HasKustomization(f.Files, dir)
		}
		c := byDir[dir]
		if c == nil {
			c = &candidate{dir: dir, isKustomization: isKustomization, isConventional: f.conventionalFolder(dir) == dir && isFlux(file)}
			byDir[dir] = c
		}
		if !slices.Contains(c.files, file) && (c.isKustomization == isKustomization || isKustomization) {
			c.isKustomization = c.isKustomization || isKustomization
			c.files = append(c.files, file)
		}
	}
	for _, dir := range includers {
		add(dir, true)
	}
	if includers == nil {
		add(filepath.Dir(file.path), false)
	}
}

// conventionalFolder returns the nearest folder at or above dir that is named as a cluster's, or "":
// one in a folder called clusters, or one that has a folder flux-system.
func (f *finder) conventionalFolder(dir string) string {
	for ; dir != f.checkout && snapshot.Holds(f.checkout, dir); dir = filepath.Dir(dir) {
		if filepath.Base(filepath.Dir(dir)) == clustersName || f.Files.Exists(filepath.Join(dir, bootstrapName), "gotk-sync.yaml") {
			return dir
		}
	}
	return ""
}

// entriesOf prefers the folder to the files, since a cluster's settings and sources lie beside its units.
// It takes the files if the folder holds more than objects, or may hold other clusters.
func (f *finder) entriesOf(c *candidate) []string {
	if c.isKustomization || c.isConventional {
		return []string{c.dir}
	}
	children, _ := f.Files.ReadDir(f.Files.Resolve(c.dir)) // The files were found in it.
	isWhole := c.dir != f.checkout && !discover.HasKustomization(f.Files, c.dir)
	manifests := pathsOf(c.files)
	for _, child := range children {
		path := filepath.Join(c.dir, child.Name())
		switch {
		case strings.HasPrefix(child.Name(), ".") || slices.Contains(manifests, path):
		case child.IsDir():
			isWhole = false
		case !discover.IsYAML(path):
		case c.dir != f.checkout && f.holdsObjects(path):
			manifests = append(manifests, path)
		default:
			isWhole = false
		}
	}
	if isWhole && len(manifests) > 1 {
		return []string{c.dir}
	}
	slices.Sort(manifests)
	return manifests
}

func (f *finder) holdsObjects(path string) bool {
	if slices.Contains(settings.FileNames(), filepath.Base(path)) {
		return false
	}
	data, err := f.Files.ReadFile(path)
	return err == nil && f.parseGiven(File{Name: f.Files.Name(path), Data: data}).err == nil
}
