// Package needs knows what each object of a cluster provides, what it needs, and when.
//
// A Reader reads the objects into a Graph of Provisions and Needs. What is particular to a kind is in tables: references.go
// has the fields that name other objects, makers.go the objects that make more, and kinds.go what is usual for a kind.
// An editor asks the Graph for the name at a place: see places.go. Check finds its mistakes: evidence.go tells
// a typo from a name that comes from outside, and order.go finds what can never arrive in time.
package needs

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace/project"
)

// Graph joins the Needs of a cluster to its Provisions. It is safe for concurrent use.
type Graph struct {
	units     []*unit
	unitsById map[gitops.Id]*unit
	// objects holds those that have Needs.
	objects    []*Object
	needs      []*Need
	provisions []*Provision

	index
	// kinds holds those that the cluster has or may get, by their names in lower case.
	kinds map[string]string
	gaps  gaps
	// cycles finds them on first use.
	cycles func() []cycle
	// providers holds the kinds that the settings say make others.
	providers []project.Provider
	// outside holds the names that come from outside, and are given as patterns.
	outside []project.External
	// isPartial means that this is a folder, or that no unit is rendered, so that the cluster has much that is not in sight.
	isPartial bool
	isFolder  bool
	texts     *source.Set
}

// Need is a name in an object, for something that it expects the cluster to have.
type Need struct {
	Of *Object
	// Address has no Group if any will do, no Namespace if any will do, and no Name for a selector.
	gitops.Address
	// At is where the name or the selector is written.
	At source.Pos
	// Providers is empty if nothing provides it.
	Providers []*Provision
	// Parts are the keys, ports or listeners that it asks for.
	Parts []Part

	strength strength
	timing   timing
	// own is set if it is for a part of the object itself, as a probe is for its container.
	own *Provision
	// written is the name or the selector, and holder the map that it stands in.
	written, holder *yaml.Node
	// original is written as it stands at At, before any rename that it has followed.
	original *yaml.Node
	// namespaceAt is known if the reference states a namespace.
	namespaceAt source.Pos
	// isGuess means that only the name of its key says what it names.
	isGuess bool
	// isUnknown means that it holds a variable or a Secret's value, and so is not judged.
	isUnknown bool
}

// strength is how much depends on a Need.
type strength int

const (
	// required is for what the object cannot work without.
	required strength = iota
	// loose is for what sound clusters often lack.
	loose
	// optional is for what the author has said may be absent.
	optional
)

// timing is what has to wait for a Need.
type timing int

const (
	// anyTime is for what keeps nothing waiting.
	anyTime timing = iota
	// toBeAdmitted is for what the API server wants before it takes the object.
	toBeAdmitted
	// toRun is for what must be there before the object is healthy, or a unit starts.
	toRun
	// readyToRun is toRun for what must also be healthy.
	readyToRun
	// toBeReady is for what must be healthy before a unit counts as ready.
	toBeReady
)

// Provision is something that the cluster has, or will have.
type Provision struct {
	// By is the object itself, or the one that makes it. It is nil for what comes from outside.
	By *Object
	// Address has no Namespace if it is found from all of them.
	gitops.Address
	// At is where its name is written, or nowhere.
	At source.Pos
	// Users are the Needs that it meets.
	Users []*Need

	origin origin
	// labels is set for what a selector can pick.
	labels *yaml.Node
	// parts finds its keys, ports or listeners, and is nil if they are not known.
	parts func() partSet
	// usualKeys are some of those that are not known.
	usualKeys []string
	// isHidden means that its name is a Secret's value.
	isHidden bool
}

// origin is how a Provision comes from its object.
type origin int

const (
	// itself is the object, or a part of it.
	itself origin = iota
	// made is what a controller makes of it.
	made
	// madeByUnit is what a unit makes as it starts.
	madeByUnit
)

// meet adds a Need, and joins it to its providers.
func (g *Graph) meet(need *Need) {
	g.needs = append(g.needs, need)
	if need.Kind == "AppProject" && need.timing != toBeReady && !need.namespaceAt.Known() {
		need.Namespace = g.namespaceOfProjects(need.Of)
	}
	if need.own != nil {
		need.Providers = []*Provision{need.own}
	} else {
		need.Providers = g.providersOf(need)
	}
	for _, provision := range need.Providers {
		provision.Users = append(provision.Users, need)
	}
}

func (n *Need) isData() bool { return n.Kind == configMap || n.Kind == secretKind }

func (n *Need) isSelector() bool { return n.Name == "" }
