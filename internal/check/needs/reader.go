package needs

import (
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/workspace/project"
	"github.com/kply/kply/resource"
)

// Cluster is what a Graph is made from.
type Cluster struct {
	// Rendered is nil for a folder, beside which the cluster may have anything.
	Rendered *workspace.Rendered
	// Targets holds the units and the entry, or the folder.
	Targets []*workspace.Target
	Outside project.Outside
	// Texts is what the positions in the objects point into.
	Texts *source.Set
	// Earlier may be a Graph of the same Workspace. That saves work, and does not change the result.
	Earlier *Graph
}

// Reader makes a Graph, one Target at a time. It is safe for concurrent use.
type Reader struct {
	Cluster
	graph  *Graph
	makers makers
	// references holds those of each qualified kind, apart from the podReferences.
	references    memo.Map[string, []reference]
	podReferences []reference

	read   []sync.Once
	joined func() *Graph
}

// NewReader returns one that has looked only at the ids of the objects.
func NewReader(cluster Cluster) *Reader {
	g := &Graph{isFolder: cluster.Rendered == nil, texts: cluster.Texts, providers: cluster.Outside.Providers}
	r := &Reader{Cluster: cluster, graph: g, makers: newMakers(g.providers), podReferences: podReferences()}
	r.read = make([]sync.Once, len(cluster.Targets))
	r.joined = sync.OnceValue(r.join)
	g.cycles = sync.OnceValue(g.findCycles)
	r.listUnits()
	r.listKinds()
	if r.Earlier != nil && !g.readsLike(r.Earlier) {
		r.Earlier = nil
	}
	return r
}

func (r *Reader) listUnits() {
	g := r.graph
	for i, target := range r.Targets {
		g.units = append(g.units, &unit{Target: target, index: i})
	}
	if !g.isFolder {
		for _, target := range r.Rendered.Unseen {
			g.units = append(g.units, &unit{Target: target, index: -1})
		}
	}
	g.unitsById = map[gitops.Id]*unit{}
	for _, u := range g.units {
		if u.Unit != nil {
			written := u.Unit.Definition.Id()
			g.unitsById[gitops.Id{Kind: written.Kind, Namespace: written.Namespace, Name: written.Name}] = u
			g.unitsById[u.Unit.Id] = u
		}
	}
	g.isPartial = !slices.ContainsFunc(g.units, func(u *unit) bool { return u.Unit != nil && u.isRendered() })
}

// listKinds finds those that the cluster has, or that its objects may make.
func (r *Reader) listKinds() {
	kinds := map[string]string{}
	add := func(kind string) { kinds[strings.ToLower(kind)] = kind }
	isSeen := map[[2]string]bool{}
	for _, object := range r.allObjects() {
		id := object.Id()
		if isSeen[[2]string{id.APIVersion, id.Kind}] {
			continue
		}
		isSeen[[2]string{id.APIVersion, id.Kind}] = true
		add(id.Kind)
		for _, m := range r.makers.of(id.Kind, qualifiedKindOf(id.Group(), id.Kind)) {
			add(m.makes)
		}
		if id.Kind == "StatefulSet" {
			add(claim)
		}
	}
	// These come last, so that no object's misspelt kind takes their place.
	for _, external := range slices.Concat(inEveryCluster(), r.Outside.External) {
		add(external.Kind)
	}
	r.graph.kinds = kinds
}

func (r *Reader) allObjects() []*resource.Resource {
	if r.graph.isFolder {
		return r.Targets[0].Resources()
	}
	return r.Rendered.Objects()
}

// Read reads the Target with an index, unless that is done. No caller has to, since Graph reads the rest.
// But reading takes half the time just after another look at the objects, when they are in the processor's cache.
func (r *Reader) Read(i int) {
	r.read[i].Do(func() { r.readUnit(r.graph.units[i]) })
}

func (r *Reader) readUnit(u *unit) {
	if u.Kind == workspace.Folder {
		u.objects = r.graph.objectsOf(u, asWritten(u.Resources()))
	} else {
		u.objects = r.graph.objectsOf(u, r.Rendered.Applied(u.Target))
	}
	u.providing = u.objects
	var initial []*Object
	if u.Kind == workspace.Entry {
		// What a unit renders too is there before that unit runs.
		initial = r.graph.objectsOf(u, r.Rendered.Initial())
		u.providing = initial
	}
	if u.takeOver(r.Earlier) {
		return
	}
	for _, o := range slices.Concat(u.objects, initial) {
		o.readHistory()
	}
	for _, o := range u.providing {
		o.readProvisions(r.makers)
	}
	for _, o := range u.objects {
		if !o.NotApplied.Holds() {
			o.readNeeds(r)
		}
	}
}

// Graph returns the Graph of all Targets.
func (r *Reader) Graph() *Graph { return r.joined() }

func (r *Reader) join() *Graph {
	parallel.Each(len(r.Targets), r.Read)
	r.Earlier = nil

	g := r.graph
	var providing []*Object
	for _, u := range g.units {
		g.objects = append(g.objects, u.objects...)
		providing = append(providing, u.providing...)
	}
	g.objects = slices.DeleteFunc(g.objects, func(o *Object) bool { return o.NotApplied.Holds() })
	// A unit of an entry may have two definitions.
	for _, o := range slices.Concat(g.objects, providing) {
		if o.defines != nil && o.defines.definition == nil {
			o.defines.definition = o
		}
	}

	g.index = newIndex(len(providing))
	for _, o := range providing {
		for _, p := range o.provisions {
			g.provide(p)
		}
	}
	g.provideFromOutside(r.Outside.External)
	g.findGaps(providing)
	for _, o := range g.objects {
		for _, need := range o.needs {
			g.meet(need)
		}
	}
	return g
}
