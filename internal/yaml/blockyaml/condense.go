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
	// read, nor their strings. parents are the maps and lists around the value, from the root on, as
	// yet without their Content.
	Condense func(value *yaml.Node, parents []*yaml.Node) *yaml.Node

	nodes slab[yaml.Node]
	links slab[*yaml.Node]
	// texts holds the scalars that are not substrings of the text.
	texts []byte
}

const (
	// partSize is how many nodes make a part. Few enough to stay in the processor's cache.
	partSize = 128
	// spareNodes is room for the parts that are open at one time, in most values.
	spareNodes = 4096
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
	c := r.condenser
	if r.condensing {
		return r.part(column, key, partSize)
	}
	if len(r.parents) != len(r.keys)+1 {
		return r.entry(column, key) // It is in a list.
	}
	r.keys = append(r.keys, key.Value)
	defer func() { r.keys = r.keys[:len(r.keys)-1] }()
	if !slices.Equal(r.keys, c.Keys) {
		return r.entry(column, key)
	}

	c.nodes.reserve(spareNodes)
	c.links.reserve(spareNodes)
	r.swapSlabs(c)
	value := r.part(column, key, 0)
	r.pay()
	r.swapSlabs(c)
	r.condenser = nil
	return value
}

func (r *Reader) swapSlabs(c *Condenser) {
	r.nodes, c.nodes, r.links, c.links = c.nodes, r.nodes, c.links, r.links
	r.condensing = !r.condensing
}

// part reads the value of a key, and condenses it if it has at least some nodes.
func (r *Reader) part(column int, key *yaml.Node, least int) *yaml.Node {
	c := r.condenser
	nodes, links, texts := r.nodes.taken(), r.links.taken(), len(c.texts)
	value := r.entry(column, key)
	isBlock := value.Kind != yaml.ScalarNode && value.Style == 0
	if least > 0 && (!isBlock || r.nodes.taken()-nodes < least) {
		return value
	}
	var condensed *yaml.Node
	if isBlock && !r.declined {
		condensed = c.Condense(value, r.parents)
	}
	r.nodes.takeBack(nodes)
	r.links.takeBack(links)
	c.texts = c.texts[:texts]
	if condensed == nil {
		r.decline()
		return new(yaml.Node)
	}
	return condensed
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
