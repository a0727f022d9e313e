// Package randomtree makes up trees of overlays, for tests that compare kply
// with kustomize. Names come from a small pool, so that objects meet: they
// refer to each other, collide and get patched. Most trees build.
package randomtree

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing/fstest"
)

// Root is the folder of a tree to build.
const Root = "root"

// New returns the tree for a seed.
func New(seed uint64) fstest.MapFS { return newTree(seed, false) }

// NewRecent returns a tree that also has what kustomize 5.8.2 treats otherwise than 5.8.1.
func NewRecent(seed uint64) fstest.MapFS { return newTree(seed, true) }

func newTree(seed uint64, isRecent bool) fstest.MapFS {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: fstest.MapFS{}, isRecent: isRecent}
	g.hasMetadata, g.aboutLabels = g.chance(12), g.chance(25)
	g.kustomization(Root, 1+g.IntN(2), nil)
	return g.files
}

type generator struct {
	*rand.Rand
	files       fstest.MapFS
	serial      int
	hasMetadata bool
	// aboutLabels crowds the tree with edits of a few labels in objects that have selectors.
	aboutLabels bool
	isRecent    bool
}

// object is one that a kustomization can name: by its first name, in its first namespace.
type object struct{ apiVersion, kind, name, namespace string }

// folder is a kustomization in the making.
type folder struct {
	*generator
	dir     string
	out     strings.Builder
	objects []object
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) maybe(percent int, text string) string {
	if g.chance(percent) {
		return text
	}
	return ""
}

// recently is maybe for what only a recent tree has.
func (g *generator) recently(percent int, text string) string {
	if !g.isRecent {
		return ""
	}
	return g.maybe(percent, text)
}

func (g *generator) unique(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *generator) name() string { return g.pick("web", "web", "db", "cfg") }

func (g *generator) namespace() string { return g.pick("", "", "", "blue", "green", "default") }

// file writes a file beside the kustomization, and returns its name.
func (f *folder) file(prefix, content string) string {
	name := f.unique(prefix) + ".yaml"
	f.files[path.Join(f.dir, name)] = &fstest.MapFile{Data: []byte(content)}
	return name
}

func (f *folder) add(format string, args ...any) { fmt.Fprintf(&f.out, format+"\n", args...) }

// list writes a key with some entries, each of which may be empty for none.
func (f *folder) list(key string, percent, most int, entry func() string) {
	if !f.chance(percent) {
		return
	}
	f.add("%s:", key)
	for range 1 + f.IntN(most) {
		if text := entry(); text != "" {
			f.add("- %s", indent(text, 2))
		}
	}
}

func indent(text string, by int) string {
	return strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+strings.Repeat(" ", by))
}

// kustomization writes a folder, and returns the objects that it gives. With a
// parent's objects it is a Component.
func (g *generator) kustomization(dir string, depth int, parent []object) []object {
	f := &folder{generator: g, dir: dir, objects: parent}
	if parent != nil {
		f.add("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component")
	}
	f.resources(depth, parent == nil)
	f.generators()
	if depth > 0 && len(f.objects) > 0 {
		f.list("components", 25, 2, func() string {
			component := f.unique("component")
			f.objects = g.kustomization(component, depth-1, f.objects)
			return "../" + component
		})
	}
	f.patches()
	f.transformers()
	if dir == Root {
		f.rootOptions()
	}
	g.files[path.Join(dir, "kustomization.yaml")] = &fstest.MapFile{Data: []byte(f.out.String())}
	return f.objects
}

func (f *folder) resources(depth int, isBase bool) {
	f.add("resources:%s", " ["+strings.Join(append(f.bases(depth, isBase), f.manifests(depth == 0 && isBase)...), ", ")+"]")
}

func (f *folder) bases(depth int, isBase bool) []string {
	if depth == 0 || !isBase {
		return nil
	}
	base := f.unique("base" + f.recently(2, ".."))
	f.objects = f.kustomization(base, depth-1, nil)
	if !f.chance(30) {
		return []string{"../" + base}
	}
	// The same base twice, told apart by name or by namespace.
	var twins []string
	for _, side := range []string{"left", "right"} {
		twin := f.unique(side)
		change := f.pick("namePrefix: "+side+"-", "nameSuffix: -"+side, "namePrefix: "+side+"-\nnamespace: "+side)
		f.files[path.Join(twin, "kustomization.yaml")] = &fstest.MapFile{Data: []byte("resources: [../" + base + "]\n" + change + "\n")}
		twins = append(twins, "../"+twin)
	}
	// A name now means two objects, so only selectors can be used on them.
	for i := range f.objects {
		f.objects[i].namespace = ambiguous
	}
	return twins
}

// ambiguous stands for the namespace of an object that no id picks alone.
const ambiguous = "?"

func (f *folder) manifests(many bool) []string {
	count := f.IntN(3)
	if many {
		count = 4 + f.IntN(7)
	}
	var documents []string
	namespace := f.namespace()
	for range count {
		if f.chance(15) {
			namespace = f.namespace()
		}
		if o, text := f.manifest(namespace); f.claim(o) {
			documents = append(documents, text)
		}
	}
	if len(documents) > 0 && f.chance(12) {
		list := "apiVersion: v1\nkind: " + f.pick("List", "List", "ThingList") + "\nitems:\n"
		for i, document := range documents {
			documents[i] = "- " + indent(document, 2) + "\n"
		}
		documents = []string{list + strings.Join(documents, "")}
	}
	return []string{f.file("objects", strings.Join(documents, "---\n"))}
}

// claim adds an object, unless one of its kind and name is there.
func (f *folder) claim(o object) bool {
	for _, other := range f.objects {
		if other.kind == o.kind && other.name == o.name {
			return false
		}
	}
	f.objects = append(f.objects[:len(f.objects):len(f.objects)], o)
	return true
}

// existing returns an object of one of some kinds, or of any kind. If single, its id picks it alone.
func (f *folder) existing(single bool, kinds ...string) (object, bool) {
	for _, i := range f.Perm(len(f.objects)) {
		o := f.objects[i]
		if (!single || o.namespace != ambiguous) && (kinds == nil || strings.Contains(" "+strings.Join(kinds, " ")+" ", " "+o.kind+" ")) {
			return o, true
		}
	}
	return object{}, false
}

func (f *folder) rootOptions() {
	if f.hasMetadata {
		f.add("buildMetadata: [%s]",
			f.pick("originAnnotations", "transformerAnnotations", "managedByLabel", "originAnnotations, transformerAnnotations"))
	}
	if f.chance(15) {
		f.add("sortOptions: %s", f.pick("{order: fifo}", "{order: legacy}",
			"{order: legacy, legacySortOptions: {orderFirst: [Service, Widget], orderLast: [ConfigMap]}}"))
	}
}
