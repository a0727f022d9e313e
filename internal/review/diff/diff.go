// Package diff compares the objects of two builds, and names the source line
// behind each change.
//
// Two builds differ exactly when their printed bytes do.
package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// Side is a finished build whose objects keep their revisions. The zero Side has no objects.
type Side struct {
	Objects []*resource.Resource
	// Documents holds each object as it is printed.
	Documents emit.Stream
	// Removed holds the objects that took part in the build, but are not in its output.
	Removed []*resource.Resource
	Files   *source.Set
	// Charts holds its releases. Tracer, which may be nil, follows a field through those and others.
	Charts []*helm.Rendering
	Tracer *helm.Tracer
	// LooksUp means that its charts can find what the cluster has.
	LooksUp bool
}

func (s *Side) locate(at source.Pos) source.Location { return s.Files.Locate(at) }

// Differ compares builds. It is not safe for concurrent use.
type Differ struct {
	// Corrected is the option that the builds were made with.
	Corrected   bool
	ShowSecrets bool
	// Hides, which may be nil, tells the fields whose changes are only counted.
	Hides func(object objectid.Ref, field yamlpath.Path) bool

	catalog apischema.Catalog
}

// object is one object of a Side.
type object struct {
	*resource.Resource
	side  *Side
	index int
	// history is read on first use.
	history *explain.History
	// data is made on first use.
	data apiobject.Map
}

func (o *object) document() emit.Document { return o.side.Documents[o.index] }

func (o *object) start() source.Location { return o.side.locate(source.Of(o.Outline())) }

// comparison is the work on two Sides.
type comparison struct {
	*Differ
	before, after *Side
	// kinds knows the built-in kinds, and those of changed objects that the new side has a CRD for.
	kinds *apischema.Catalog
	// rehashed holds the entries of the objects whose hashed names differ.
	rehashed map[rename]*Object
	// following holds the Followers of each of them.
	following map[following]bool
	// removed holds the Removed of a side by their original ids, once they are asked for.
	removed      map[*Side]map[identity][]*resource.Resource
	finder       yamlpath.Finder
	hiddenFields int
	// oldLabels holds the labels of the old side's objects, once they are asked for.
	oldLabels map[label]bool
}

// rename has the namespace of the object, or anyNamespace for the first of all that have the names.
type rename struct{ from, to, namespace string }

const anyNamespace = "*"

type following struct {
	leader   *Object
	follower objectid.Ref
}

// Compare gives a Build the objects that differ, in the order of the new side and
// then the removed ones, and tells it whether the others have changed places.
func (d *Differ) Compare(ctx context.Context, build *Build, before, after Side, judge Judge) {
	build.Volatile = d.volatile(ctx, before, after)
	if !judge.AffectsUnchanged && before.Documents.Equal(after.Documents) {
		return
	}
	c := comparison{
		Differ:    d,
		before:    &before,
		after:     &after,
		rehashed:  map[rename]*Object{},
		following: map[following]bool{},
		removed:   map[*Side]map[identity][]*resource.Resource{},
	}
	pairs := pairObjects(&before, &after)
	build.Reordered = isReordered(pairs)
	writtenNames := c.writtenNames(pairs)
	untouched := c.untouched(pairs)
	if !judge.AffectsUnchanged {
		pairs = slices.DeleteFunc(pairs, pair.isUnchanged)
	}
	c.kinds = explain.Catalog(&d.catalog, definitionsFor(pairs, after.Objects), d.Corrected)
	entries := make([]Object, len(pairs))
	for i, p := range pairs {
		c.name(&entries[i], p)
		entries[i].writtenNames = writtenNames
		entries[i].place = placeOf(&entries[i], p, untouched)
	}
	c.assess(entries, pairs, judge)
	listed := make([]bool, len(pairs))
	for i, p := range pairs {
		listed[i] = c.fill(ctx, &entries[i], p)
	}
	for i, entry := range entries {
		if listed[i] {
			build.Objects = append(build.Objects, entry)
		}
	}
	build.HiddenFields = c.hiddenFields
}

func (p pair) isUnchanged() bool {
	return p.before != nil && p.after != nil && p.before.document().Equal(p.after.document())
}

// definitionsFor returns the CRDs among objects that define the kinds of the pairs. The others need not be read.
func definitionsFor(pairs []pair, objects []*resource.Resource) []*resource.Resource {
	kinds := map[string]bool{}
	for _, p := range pairs {
		if p.after != nil {
			kinds[p.after.Id().Kind] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(r *resource.Resource) bool {
		return !crd.Is(r.Id().Ref()) || !kinds[crd.Definition{Node: r.Outline()}.Kind()]
	})
}

// name starts the entry of a pair.
func (c *comparison) name(entry *Object, p pair) {
	op, o := fielddiff.Changed, p.after
	if p.before == nil {
		op = fielddiff.Added
	} else if p.after == nil {
		op, o = fielddiff.Removed, p.before
	}
	*entry = Object{Op: op}
	entry.Ref, entry.written = c.names(o)
	if op != fielddiff.Changed {
		return
	}
	from, to := p.before.Id().Name, p.after.Id().Name
	if from != to && p.before.NeedsHash() && p.after.NeedsHash() {
		for _, key := range []rename{{from, to, entry.Ref.Namespace}, {from, to, anyNamespace}} {
			c.rehashed[key] = cmp.Or(c.rehashed[key], entry)
		}
		if p.before.unhashedName() == p.after.unhashedName() {
			old, _ := c.names(p.before)
			entry.OldName = old.Name
		}
	}
}

// fill completes the entry of a pair, and reports whether it has anything to say.
func (c *comparison) fill(ctx context.Context, entry *Object, p pair) bool {
	switch {
	case p.before == nil:
		entry.Content = apiobject.MapAt(fielddiff.Shown(c.data(p.after, p)))
		entry.Source = c.cause(ctx, p.after)
		entry.OldSource = c.deletion(c.before, p.after)
		entry.own = c.ownMetadataOf(p.after, entry.Content)
		return true
	case p.after == nil:
		entry.Content = apiobject.MapAt(fielddiff.Shown(c.data(p.before, p)))
		entry.Source = c.deletion(c.after, p.before)
		entry.OldSource = c.cause(ctx, p.before)
		return true
	case p.isUnchanged():
		entry.isUnchanged = true
		return entry.Destroys != "" || entry.Spared != ""
	}
	before, after := c.data(p.before, p), c.data(p.after, p)
	schema := c.kinds.KindOf(after).Schema
	changes := fielddiff.Compare(schema, before, after)
	// Where a new hash may be what makes an update impossible, the reviewer needs its line.
	foldsReferences := entry.ImmutableFields == nil
	for _, found := range changes {
		isOwnName := found.Path == "metadata.name"
		if isOwnName && entry.OldName != "" {
			continue
		}
		if !isOwnName && foldsReferences && c.follows(entry, found.Change) {
			continue
		}
		// Nothing is hidden of a change that destroys its object.
		if c.Hides != nil && entry.Destroys == "" && c.Hides(entry.Ref, found.New) {
			c.hiddenFields++
			continue
		}
		field := Field{Change: found.Change, chartLabel: chartLabelOf(p, found.Change, found.New)}
		if isOwnName && p.isRenamedAtSource() {
			field.Source, field.OldSource = p.after.firstNamedAt(), p.before.firstNamedAt()
		} else {
			field.Source = c.blame(ctx, p.after, found.New, schema, found.Op != fielddiff.Removed)
			field.OldSource = c.blame(ctx, p.before, found.Old, schema, found.Op != fielddiff.Added)
		}
		entry.Fields = append(entry.Fields, field)
	}
	// With no changes, the bytes differ in what JSON cannot hold: an integer of 64 bits.
	return len(entry.Fields) > 0 || entry.OldName != "" || len(changes) == 0
}

// follows reports whether a change only follows a hashed name, and if so lists
// its object with the one that it names.
func (c *comparison) follows(follower *Object, change fielddiff.Change) bool {
	from, to := apiobject.Text(change.Before), apiobject.Text(change.After)
	leader := cmp.Or(c.rehashed[rename{from, to, follower.Ref.Namespace}], c.rehashed[rename{from, to, anyNamespace}])
	if leader == nil {
		return false
	}
	if key := (following{leader, follower.Ref}); !c.following[key] {
		leader.Followers = append(leader.Followers, follower.Ref)
		c.following[key] = true
	}
	return true
}

// dataOf returns an object as it is printed, with nothing hidden. The result is shared.
func (c *comparison) dataOf(o *object) apiobject.Map {
	if o.data == nil {
		printed, _ := apiobject.Printed(o.Node(), &diag.Reporter{Corrected: c.Corrected}) // The build has printed it.
		o.data = printed.Data
	}
	return o.data
}
