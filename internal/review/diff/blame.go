package diff

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// blame returns the line that wrote a field that is present, or that
// deleted one that is not. A field that was never there has none.
func (c *comparison) blame(ctx context.Context, o *object, path yamlpath.Path, schema *apischema.Schema, present bool) source.Location {
	if present {
		root := o.Node()
		if path.String() == "metadata.name" {
			root = o.beforeHash()
		}
		at := apiobject.Object{Node: root, Finder: &c.finder}.At(path).Or(source.Of(root))
		return o.side.locate(o.side.Tracer.OriginOfChange(ctx, at, c.otherThan(o.side).Tracer))
	}
	if o.history == nil {
		o.history = c.historyOf(o.side, o.Resource)
	}
	if step := o.history.Deletion(path, schema); step != nil {
		return step.Location
	}
	return source.Location{}
}

func (c *comparison) otherThan(side *Side) *Side {
	if side == c.before {
		return c.after
	}
	return c.before
}

// cause returns the line of an object that only one side has: the value that switches it on in a chart, or else where it starts.
func (c *comparison) cause(ctx context.Context, o *object) source.Location {
	at := source.Of(o.Outline())
	if name := source.Of(o.firstName()); name.IsPrinted() && c.otherThan(o.side).Charts != nil {
		if origin := o.side.Tracer.OriginOfChange(ctx, name, c.otherThan(o.side).Tracer); origin != name {
			at = origin
		}
	}
	return o.side.locate(at)
}

// deletion returns the line by which a side deletes its counterpart of an object of the other side, if it does.
func (c *comparison) deletion(side *Side, o *object) source.Location {
	original := func(r *resource.Resource) identity {
		id, _ := r.OriginalId()
		return identity{kind: id.Kind, namespace: namespaceOf(id), name: id.Name}
	}
	if c.removed[side] == nil {
		c.removed[side] = map[identity][]*resource.Resource{}
		for _, r := range side.Removed {
			c.removed[side][original(r)] = append(c.removed[side][original(r)], r)
		}
	}
	for _, r := range c.removed[side][original(o.Resource)] {
		if step := c.historyOf(side, r).Deletion(nil, nil); step != nil {
			return step.Location
		}
	}
	return source.Location{}
}

// namespaceOf returns "" for the default namespace and for none. An earlier id holds the effective namespace,
// and a current id the written one, so the two could not be compared otherwise.
func namespaceOf(id resource.ResId) string {
	if id.Namespace == "default" || id.Namespace == resmap.NoNamespace {
		return ""
	}
	return id.Namespace
}

// historyOf is asked only for places, so it shows no values.
func (c *comparison) historyOf(side *Side, r *resource.Resource) *explain.History {
	return explain.NewHistory(r, side.Files, c.Corrected, func(apiobject.Map) any { return nil })
}

// isRenamedAtSource reports whether the name differs before any step has touched it, so that no prefix is to blame.
func (p pair) isRenamedAtSource() bool {
	return node.Text(p.before.firstName()) != node.Text(p.after.firstName())
}

func (o *object) firstName() *yaml.Node {
	root := o.Outline()
	if revisions := o.OutlinedRevisions(); len(revisions) > 0 {
		root = revisions[0].Node
	}
	return node.Get(root, "metadata", "name")
}

func (o *object) firstNamedAt() source.Location { return o.side.locate(source.Of(o.firstName())) }

// beforeHash returns the state in which the name is as the user's lines left it.
func (o *object) beforeHash() *yaml.Node {
	revisions := o.Revisions()
	if i := slices.IndexFunc(revisions, func(r resource.Revision) bool { return r.Step.Action == "name hash" }); i > 0 {
		return revisions[i-1].Node
	}
	return o.Node()
}
