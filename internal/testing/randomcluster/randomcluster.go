// Package randomcluster makes up small repositories for Flux and Argo CD, and random edits of them.
//
// A repository is first made as a model of units, folders and objects. An edit alters the model,
// which is then written out again, so that most edits leave a cluster that renders.
package randomcluster

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing/fstest"
)

const (
	// Entry is the folder that the cluster starts from.
	Entry = "cluster"
	// URL is what the units call the repository. It must be a remote of the checkout.
	URL = "https://git.example/fleet.git"
	// Folder is the kustomization of NewFolder.
	Folder = "apps/plain"
	// BaseObject is the ConfigMap that the base has at first. Its value is at data.key.
	BaseObject = "ConfigMap/object1"
)

// Change is a repository before and after one edit.
type Change struct {
	// Edit says in a few words what was done.
	Edit          string
	Before, After State
}

// State is a repository at one time.
type State struct {
	Files fstest.MapFS
	// Elsewhere holds the names of the units that send their objects to another cluster.
	Elsewhere []string
}

// Paths returns, sorted, the files that the change adds, alters or deletes.
func (c Change) Paths() []string {
	either := maps.Clone(c.Before.Files)
	maps.Copy(either, c.After.Files)
	maps.DeleteFunc(either, func(name string, _ *fstest.MapFile) bool {
		before, after := c.Before.Files[name], c.After.Files[name]
		return before != nil && after != nil && bytes.Equal(before.Data, after.Data)
	})
	return slices.Sorted(maps.Keys(either))
}

// New returns the change to a whole cluster for a seed.
func New(seed uint64) Change {
	r := newRepository(seed)
	r.kinds = pick(r, [][]unitKind{
		{kustomization},
		{kustomization},
		{application, application, applicationSet},
		{kustomization, kustomization, application, applicationSet},
	})
	if r.kinds[0] == kustomization && r.chance(40) {
		r.isBootstrapped = true
	}
	if r.chance(50) {
		r.entry.objects = append(r.entry.objects, r.newVariables())
	}
	for range 2 {
		r.addEnvironment()
		r.addTenant()
	}
	for range 3 + r.IntN(5) {
		r.addUnit()
	}
	if r.chance(25) {
		r.addIgnoreRule()
	}
	return r.change(seed, slices.Concat(folderEdits(), clusterEdits()))
}

// NewFolder returns a change that keeps to Folder and its base. The entry has one unit,
// a Kustomization or an Application, which renders Folder with no settings of its own.
func NewFolder(seed uint64) Change {
	r := newRepository(seed)
	r.isPlain = true
	plain := r.addFolder(Folder)
	plain.hasKustomization = true
	plain.usesBase = r.chance(60)
	r.units = []*unit{{kind: pick(r, []unitKind{kustomization, application}), name: "plain", home: r.entry, folder: plain}}
	if r.chance(30) {
		r.addUnusedImage()
	}
	if r.chance(30) {
		r.addInvalidObject()
	}
	return r.change(seed, folderEdits())
}

// repository is the model, and the source of chance for it.
type repository struct {
	*rand.Rand
	serial int
	// kinds are those that a new unit may have.
	kinds []unitKind
	// isPlain keeps out variables, and objects that leave their namespace to a unit.
	isPlain bool
	// isBootstrapped gives the entry a Kustomization that renders the entry itself.
	isBootstrapped bool

	entry, base *folder
	// folders holds all but the entry.
	folders []*folder
	units   []*unit
	// suppliers holds the ConfigMaps and Secrets of variables, deleted ones too.
	suppliers []*object
	// loose holds the files that are no manifests, by their paths.
	loose map[string]string
}

func newRepository(seed uint64) *repository {
	r := &repository{Rand: rand.New(rand.NewPCG(seed, 0)), entry: &folder{path: Entry}, loose: map[string]string{}}
	r.base = &folder{path: "base", hasKustomization: true, objects: []*object{r.newObject(configMap)}}
	r.base.objects[0].namespace = "shop"
	r.folders = []*folder{r.base}
	return r
}

// change tries edits until one alters a file. The first goes by the seed, so that a few seeds try them all.
func (r *repository) change(seed uint64, edits []edit) Change {
	c := Change{Before: r.state()}
	for e := edits[seed%uint64(len(edits))]; ; e = pick(r, edits) {
		e.apply(r)
		c.Edit = e.name
		c.After = r.state()
		if len(c.Paths()) > 0 {
			return c
		}
	}
}

func (r *repository) state() State {
	s := State{Files: fstest.MapFS{}}
	add := func(path, text string) { s.Files[path] = &fstest.MapFile{Data: []byte(text)} }
	for _, f := range append([]*folder{r.entry}, r.folders...) {
		for name, text := range r.filesOf(f) {
			add(f.path+"/"+name, text)
		}
	}
	for path, text := range r.loose {
		add(path, text)
	}
	if r.isBootstrapped {
		add(Entry+"/flux-system.yaml", bootstrap)
	}
	for _, u := range r.units {
		if u.isSentElsewhere {
			s.Elsewhere = append(s.Elsewhere, u.name)
		}
	}
	return s
}

func (r *repository) chance(percent int) bool { return r.IntN(100) < percent }

func (r *repository) unique(prefix string) string {
	r.serial++
	return fmt.Sprint(prefix, r.serial)
}

// maybe returns a new name, or else nothing.
func (r *repository) maybe(percent int, prefix string) string {
	if !r.chance(percent) {
		return ""
	}
	return r.unique(prefix)
}

// pick returns one of the choices, or the zero value if there is none.
func pick[T any](r *repository, choices []T) (picked T) {
	if len(choices) == 0 {
		return picked
	}
	return choices[r.IntN(len(choices))]
}

// without returns a copy of a list that lacks an item.
func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(each T) bool { return each == item })
}
