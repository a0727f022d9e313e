package jsonpatch

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
)

// A roundTrip takes one object to JSON form (tojson.go) and back (fromjson.go).
//
// Nearly every node can be in JSON form and in its final form at once: a patch
// reads no styles, so the string "yes" gets its quotes on the way there. But
// 1000000 ends as 1e+06, which a test operation must not see yet. So toJSON
// finishes all that it can, and fromJSON enters only the collections that are
// unfinished. A large object is thus walked once, and mostly not copied.
type roundTrip struct {
	rep *diag.Reporter
	// unfinished holds the maps and lists that fromJSON has to enter: those that
	// the patch wrote or brought, and those with a value such as that 1000000
	// somewhere inside. Every collection above one of them is there too.
	unfinished nodeSet
	// warnings holds what there is to say of each scalar whose value toJSON changed.
	// It is said only if the patch leaves that scalar in the object.
	warnings map[*yaml.Node]*diag.Reporter
}

func newRoundTrip(rep *diag.Reporter) *roundTrip {
	return &roundTrip{rep: rep, unfinished: nodeSet{}, warnings: map[*yaml.Node]*diag.Reporter{}}
}

// A nodeSet holds nodes by their address.
type nodeSet map[*yaml.Node]bool

// addCollections adds every map and list of a tree.
func (s nodeSet) addCollections(n *yaml.Node) {
	if node.IsScalar(n) {
		return
	}
	s[n] = true
	for _, child := range n.Content {
		s.addCollections(child)
	}
}

// styledCollection returns a map or list with its final tag and style. {} and []
// get the flow style, which they keep when they are filled later.
func styledCollection(n *yaml.Node) *yaml.Node {
	tag := node.TagMap
	style := yaml.Style(0)
	if node.IsList(n) {
		tag = node.TagList
	}
	if len(n.Content) == 0 {
		style = yaml.FlowStyle
	}
	return restyled(n, tag, style)
}
