package schema

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// A shape is what merging needs of an OpenAPI schema object.
type shape struct {
	// ref names the definition that stands for this shape, and within leads on
	// from there, as the rest of a JSON pointer.
	ref    string
	within []string

	fields []named // sorted
	values *shape  // of the fields that are not listed
	items  *shape

	merged bool
	keys   []string

	scalar Scalar
	// open lets an object in this place bring the schema of its own kind.
	open bool

	// at is set on a user's reference.
	at source.Pos
	// fault is why no list can be merged by this shape. kustomize accepts such
	// a schema until it needs that part.
	fault error
}

type named struct {
	name  string
	shape *shape
}

// The shapes that most fields of the built-in kinds share.
var (
	text    = shape{scalar: String}
	nonText = shape{scalar: NotString}
	opaque  = shape{}
)

func find(table []named, name string) *shape {
	i, found := slices.BinarySearchFunc(table, name, func(e named, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return nil
	}
	return table[i].shape
}

func sortByName(table []named) {
	slices.SortStableFunc(table, func(a, b named) int { return strings.Compare(a.name, b.name) })
}

func (s *Schema) field(of *shape, name string) *shape {
	if of == nil {
		return nil
	}
	if found := find(of.fields, name); found != nil {
		return s.resolve(found)
	}
	return s.resolve(of.values)
}

func (s *Schema) item(of *shape) *shape {
	if of == nil {
		return nil
	}
	return s.resolve(of.items)
}

// maxReferences is more than any chain of references that has an end.
const maxReferences = 100

// resolve follows references. It returns nil if one leads nowhere.
func (s *Schema) resolve(from *shape) *shape {
	for steps := 0; from != nil && from.ref != ""; steps++ {
		if steps == maxReferences {
			endless := &shape{fault: diag.Errorf(from.at, "$ref leads back to itself").Hint("let it end at a definition that has no $ref")}
			endless.values = endless
			return endless
		}
		from = s.follow(from)
	}
	return from
}

// follow takes one step along a reference.
func (s *Schema) follow(ref *shape) *shape {
	to := s.definition(ref.ref)
	for rest := ref.within; to != nil && len(rest) > 0; rest = rest[1:] {
		switch {
		case rest[0] == "properties" && len(rest) > 1:
			rest = rest[1:]
			to = find(to.fields, rest[0])
		case rest[0] == "items":
			to = to.items
		case rest[0] == "additionalProperties":
			to = to.values
		default:
			return nil
		}
	}
	return to
}
