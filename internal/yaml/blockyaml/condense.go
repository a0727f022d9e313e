package blockyaml

import (
	"slices"
	"unsafe"

	"go.yaml.in/yaml/v3"
)

// A Condenser keeps one large value of a document from staying in memory as
// nodes. As the value is read, its parts are handed to Condense, innermost
// first, and their nodes are used again.
type Condenser struct {
	// Keys lead from the root to the value. Only the first such value is condensed.
	Keys []string
	// Condense returns what is to stand for a block map or list that is the value
	// of a key, or nil to decline the text. It must keep none of the nodes that were
	// read, nor their strings. parents are the maps and lists around the value, from
	// the root on, as yet without their Content. The result also serves for the same
	// text under the same kinds of parents, in this document and in later ones.
	Condense func(value *yaml.Node, parents []*yaml.Node) *yaml.Node

	nodes slab[yaml.Node]
	links slab[*yaml.Node]
	// texts holds the scalars that are not substrings of the text.
	texts []byte
	// known holds the parts that have been read, by how their texts begin.
	known map[string]*knownPart
	// counted is how many nodes the values would have had, and paid how many of those Pay was told of.
	counted, paid int
}

const (
	// partSize is how many nodes make a part.
	partSize = 24
	// spareNodes is room for the parts that are open at one time, in most values.
	spareNodes = 1024
)

// ReadCondensed is Read with the help of c, which may serve one Reader at a time.
// It declines a text that has a scalar or brackets under c.Keys.
func (r *Reader) ReadCondensed(text string, above int, c *Condenser) (root *yaml.Node, ok bool) {
	r.condenser = c
	defer func() { r.condenser = nil }()
	return r.Read(text, above)
}

// condensedEntry is entry for the key of a map, while there is a Condenser.
func (r *Reader) condensedEntry(column int, key *yaml.Node) *yaml.Node {
	if r.condensing {
		return r.part(column, key)
	}
	if len(r.parents) != len(r.keys)+1 {
		return r.entry(column, key) // It is in a list.
	}
	c := r.condenser
	r.keys = append(r.keys, key.Value)
	defer func() { r.keys = r.keys[:len(r.keys)-1] }()
	if !slices.Equal(r.keys, c.Keys) {
		return r.entry(column, key)
	}

	c.nodes.reserve(spareNodes)
	c.links.reserve(spareNodes)
	r.swapSlabs(c)
	before := r.taken()
	value := r.condensed(r.entry(column, key), before)
	r.payForCounted()
	r.swapSlabs(c)
	r.condenser = nil
	return value
}

func (r *Reader) swapSlabs(c *Condenser) {
	r.nodes, c.nodes, r.links, c.links = c.nodes, r.nodes, c.links, r.links
	r.condensing = !r.condensing
}

// part reads the value of a key inside the one to condense.
func (r *Reader) part(column int, key *yaml.Node) *yaml.Node {
	if r.at(r.pos+1) != '\n' {
		return r.entry(column, key)
	}
	if known := r.skipKnown(column); known != nil {
		return known
	}
	start := r.mark()
	before := r.taken()
	counted := r.condenser.counted
	value := r.entry(column, key)
	if !isBlock(value) || r.nodes.taken()-before.nodes < partSize {
		return value
	}
	value = r.condensed(value, before)
	r.remember(start, column, value, r.condenser.counted-counted)
	return value
}

func isBlock(n *yaml.Node) bool {
	return (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && n.Style == 0
}

// taken is how much of a Condenser's memory is in use.
type taken struct{ nodes, links, texts int }

func (r *Reader) taken() taken {
	return taken{r.nodes.taken(), r.links.taken(), len(r.condenser.texts)}
}

// condensed returns what stands for a value, and frees all that was taken to read it.
func (r *Reader) condensed(value *yaml.Node, before taken) *yaml.Node {
	c := r.condenser
	var result *yaml.Node
	if isBlock(value) && !r.declined {
		result = c.Condense(value, r.parents)
	}
	r.nodes.takeBack(before.nodes)
	r.links.takeBack(before.links)
	c.texts = c.texts[:before.texts]
	if result == nil {
		r.decline()
		return new(yaml.Node)
	}
	return result
}

// count notes nodes of the value to condense. They are paid for as if they
// stayed, since a later step may want them, and so that the price depends on the text alone.
func (r *Reader) count(nodes int) {
	c := r.condenser
	c.counted += nodes
	if c.counted-c.paid >= maxBlock {
		r.payForCounted()
	}
}

func (r *Reader) payForCounted() {
	c := r.condenser
	r.pay(c.counted - c.paid)
	c.paid = c.counted
}

// buffered returns the scalar that is in the buffer.
func (r *Reader) buffered() string {
	if !r.condensing {
		return string(r.buffer)
	}
	// These bytes are not written again until the node that has them is cleared.
	c := r.condenser
	c.texts = append(c.texts, r.buffer...)
	text := c.texts[len(c.texts)-len(r.buffer):]
	return unsafe.String(unsafe.SliceData(text), len(text))
}
