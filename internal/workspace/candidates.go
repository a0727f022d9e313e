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
	"github.com/kply/kply/internal/support/parallel"
)

// candidate is some files of units that may be where one cluster starts.
type candidate struct {
	// dir is the folder that they have in common, and entries is that folder or else the files.
	dir     string
	entries []string
	files   []*unitFile

	// isBootstrapped tells a folder that flux bootstrap or a FluxInstance has set up, and isConventional one that is named as a cluster's.
	isBootstrapped, isConventional bool
	// isKustomization means that dir has one, which includes the files.
	isKustomization bool

	// namedBy holds the others with a unit whose path holds dir. seemsNested tells that there are any.
	namedBy     []*candidate
	seemsNested bool
	// reads holds the files that its units read, once it is rendered.
	reads map[string]bool
	// hidesUnits means that it has a unit that is not rendered, and could lead to other candidates.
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

// fluxInstance is the kind by which the Flux Operator does what flux bootstrap does.
const fluxInstance = "FluxInstance"

// candidates puts each file of units into the folder of its cluster, into each kustomization that leads to it, or else into its own folder.
func (f *finder) candidates(ctx context.Context) []*candidate {
	files := slices.DeleteFunc(slices.Clone(f.indexUnits(ctx)), func(file *unitFile) bool {
		return !file.mayStartCluster() || f.Scope.Excludes(file.path)
	})
	byDir := map[string]*candidate{}
	for _, file := range files {
		dir := f.bootstrappedBy(ctx, file)
		if dir != "" {
			byDir[dir] = &candidate{dir: dir, entries: []string{dir}, isBootstrapped: true}
		}
	}
	bootstrapped := slices.Collect(maps.Keys(byDir))
	var others []*unitFile
	for _, file := range files {
		c := innermost(byDir, file.path)
		if c != nil {
			c.files = append(c.files, file)
		} else {
			others = append(others, file)
		}
	}
	readers := f.readersOf(ctx, others)
	families := f.families(readers, bootstrapped)
	others = f.withoutSpareUnits(others, readers)
	for _, file := range others {
		for _, start := range startsOf(file, readers[file.path]) {
			// Beside bootstrapped folders, Flux's units start a cluster only in a folder that is named as one.
			if bootstrapped == nil || !isFlux(file) || f.conventionalFolder(start.dir) != "" {
				f.place(file, start, families, byDir)
			}
		}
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

// withoutSpareUnits drops the files of Flux's units that lie about beside folders which are named as clusters':
// no kustomization lists them, and they lead to none of those folders. Teams keep retired applications so.
func (f *finder) withoutSpareUnits(files []*unitFile, readers map[string][]reader) []*unitFile {
	clusters := map[string]bool{}
	var unlisted []*unitFile
	for _, file := range files {
		folder := f.conventionalFolder(filepath.Dir(file.path))
		switch {
		case !isFlux(file):
		case folder != "":
			clusters[folder] = true
		case readers[file.path] == nil:
			unlisted = append(unlisted, file)
		}
	}
	if len(clusters) == 0 {
		return files
	}

	leadsToCluster := func(dir string) bool {
		for cluster := range clusters {
			if snapshot.Holds(dir, cluster) || snapshot.Holds(cluster, dir) {
				return true
			}
		}
		return false
	}
	spare := map[*unitFile]bool{}
	for _, file := range unlisted {
		spare[file] = !slices.ContainsFunc(f.foldersNamedIn(file), leadsToCluster)
	}
	return slices.DeleteFunc(files, func(file *unitFile) bool { return spare[file] })
}

// bootstrappedBy returns the folder that a file makes Flux keep in sync with a cluster, the file itself included, or "".
func (f *finder) bootstrappedBy(ctx context.Context, file *unitFile) string {
	for _, unit := range file.units {
		isBootstrap := unit.id.Name == bootstrapName || filepath.Base(file.path) == "gotk-sync.yaml"
		syncs := isBootstrap && unit.id.Kind == "Kustomization" || unit.id.Kind == fluxInstance && unit.paths != nil
		if !syncs {
			continue
		}
		dir := f.Files.View(f.checkout, "").Path(unit.paths[0])
		if snapshot.Holds(dir, file.path) || f.kustomizationReads(ctx, dir, file.path) {
			return dir
		}
	}
	return ""
}

func (f *finder) kustomizationReads(ctx context.Context, dir, path string) bool {
	if !discover.HasKustomization(f.Files, dir) {
		return false
	}
	log := f.loadAsFlux(ctx, dir)[0].Log
	return log != nil && slices.Contains(log.AllFiles(), path)
}

func isFlux(file *unitFile) bool {
	return slices.ContainsFunc(file.units, func(u writtenUnit) bool { return u.id.Kind == "Kustomization" || u.id.Kind == "ResourceSet" })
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

// reader is a kustomization that reads a file of units.
type reader struct {
	dir string
	// isTop means that no other includes it.
	isTop bool
}

// readersOf returns, by path, the kustomizations that read each of some files.
func (f *finder) readersOf(ctx context.Context, files []*unitFile) map[string][]reader {
	if len(files) == 0 {
		return nil
	}
	found, _ := f.search(ctx, f.searchTop()) // The search for kustomizations names what cannot be read.
	dirs := slices.DeleteFunc(slices.Clone(found.Dirs), f.Scope.Excludes)
	inputs := f.loadAsFlux(ctx, dirs...)
	tops := topsOf(dirs, inputs)
	readers := map[string][]reader{}
	for _, file := range files {
		readers[file.path] = nil
	}
	for i, dir := range dirs {
		_, isTop := slices.BinarySearch(tops, dir)
		for _, path := range cmp.Or(inputs[i].Log, new(reads.Log)).AllFiles() {
			earlier, isWanted := readers[path]
			if isWanted {
				readers[path] = append(earlier, reader{dir: dir, isTop: isTop})
			}
		}
	}
	return readers
}

// loadAsFlux is LoadAll for a controller that lets a kustomization read files outside its folder.
func (f *finder) loadAsFlux(ctx context.Context, dirs ...string) []Inputs {
	inputs := f.LoadAll(ctx, dirs)
	if f.restriction != ownFolder {
		return inputs
	}
	builder := f.newBuilder(f.config.Build, wholeRepository, f.remotes.Resolver)
	parallel.Each(len(dirs), func(i int) {
		if inputs[i].Err != nil {
			inputs[i].Log, inputs[i].Err = builder.Load(ctx, dirs[i])
		}
	})
	return inputs
}

// families returns the folders that are named as a cluster's but hold several, or one with its base:
// those with a bootstrapped folder in them, or two kustomizations side by side that read the same units.
func (f *finder) families(readers map[string][]reader, bootstrapped []string) map[string]bool {
	families := map[string]bool{}
	for _, dir := range bootstrapped {
		folder := f.conventionalFolder(dir)
		families[folder] = families[folder] || folder != dir
	}
	for _, all := range readers {
		first := map[string]string{}
		for _, r := range all {
			folder := f.conventionalFolder(r.dir)
			other, isSecond := first[folder]
			if !isSecond {
				first[folder] = r.dir
			} else if folder != "" && !snapshot.Holds(other, r.dir) {
				families[folder] = true
			}
		}
	}
	return families
}

// start is a folder from which a file of units is reached.
type start struct {
	dir             string
	isKustomization bool
}

// startsOf returns the top kustomizations that read a file, or with no reader its own folder.
func startsOf(file *unitFile, readers []reader) (starts []start) {
	if readers == nil {
		return []start{{dir: filepath.Dir(file.path)}}
	}
	for _, r := range readers {
		if r.isTop {
			starts = append(starts, start{dir: r.dir, isKustomization: true})
		}
	}
	return starts
}

// place adds a file to the candidate of a start.
func (f *finder) place(file *unitFile, s start, families map[string]bool, byDir map[string]*candidate) {
	conventional := f.conventionalFolder(s.dir)
	if conventional != "" && !families[conventional] && (isFlux(file) || conventional == s.dir) {
		s = start{dir: conventional, isKustomization: discover.HasKustomization(f.Files, conventional)}
	}
	c := byDir[s.dir]
	if c == nil {
		c = &candidate{dir: s.dir, isKustomization: s.isKustomization, isConventional: conventional != "" && isFlux(file)}
		byDir[s.dir] = c
	}
	// A file that lies beside a kustomization without being read is no part of it.
	if slices.Contains(c.files, file) || c.isKustomization && !s.isKustomization {
		return
	}
	c.isKustomization = s.isKustomization
	c.files = append(c.files, file)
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
