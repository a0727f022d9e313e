package diff

import (
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// Fate is what becomes of an object in a cluster, with the fields of an Object. The zero Fate is that it is applied as it is written.
type Fate struct {
	loss.Loss
	Spared        Spared
	Because       string
	BecauseSource source.Location
}

func (o *Object) setFate(fate Fate) {
	o.Loss = fate.Loss
	o.Spared = fate.Spared
	o.Because = fate.Because
	o.BecauseSource = fate.BecauseSource
}

// Spared is how an object escapes a change.
type Spared string

const (
	// Kept is for an object that leaves its unit, and stays in the cluster.
	Kept Spared = "kept"
	// NotApplied is for an edit, or a new object, that does not reach the cluster.
	NotApplied Spared = "notApplied"
)

// Edit is one object on both sides, as a Judge sees it. Either side may be missing.
type Edit struct {
	Before, After *resource.Resource
	// Old and New are those two as data, with nothing hidden.
	Old, New apiobject.Map
	Kind     *apischema.Kind
	// Fields are those that differ.
	Fields []yamlpath.Path
}

// IsUnchanged reports whether both sides have the object, and no field differs.
func (e Edit) IsUnchanged() bool { return e.Before != nil && e.After != nil && len(e.Fields) == 0 }

// Judge says what a controller makes of the edits to one build. The zero Judge goes by the manifests alone.
type Judge struct {
	// Fates returns one for each Edit.
	Fates func([]Edit) []Fate
	// AffectsUnchanged means that objects which do not change may have a Fate too.
	AffectsUnchanged bool
}

func (j Judge) fates(edits []Edit) []Fate {
	if j.Fates != nil {
		return j.Fates(edits)
	}
	fates := make([]Fate, len(edits))
	for i, e := range edits {
		switch {
		case e.After == nil:
			fates[i].Loss = loss.OfDeleting(e.Old)
		case e.Before != nil:
			fates[i].Loss = loss.OfChanging(e.Kind, e.Old, e.New)
		}
	}
	return fates
}

// assess gives each entry the Fate of its pair.
func (c *comparison) assess(entries []Object, pairs []pair, judge Judge) {
	edits := make([]Edit, len(pairs))
	for i, p := range pairs {
		edits[i] = c.editOf(&entries[i], p)
	}
	for i, fate := range judge.fates(edits) {
		entry := &entries[i]
		p := pairs[i]
		entry.setFate(fate)
		isRenamed := p.before != nil && p.after != nil && p.before.Id() != p.after.Id()
		if fate.Destroys == loss.Replaced || isRenamed && (fate.Destroys == loss.LeftBehind || fate.Spared == Kept) {
			entry.OldRef, entry.oldWritten = c.names(p.before)
		}
	}
}

// editOf hides nothing, since hidden values would not compare as the server compares them. A Fate holds none.
func (c *comparison) editOf(entry *Object, p pair) (e Edit) {
	// A new hash is how generated objects are meant to change, so only the new one is judged.
	isRehashed := entry.OldName != "" && namespaceOf(p.before.Id()) == namespaceOf(p.after.Id())
	if p.before != nil && !isRehashed {
		e.Before = p.before.Resource
		e.Old = c.dataOf(p.before)
	}
	if p.after != nil {
		e.After = p.after.Resource
	}
	if e.Before != nil && e.After != nil {
		e.New = c.dataOf(p.after)
		e.Kind = c.kinds.KindOf(e.New)
		for _, found := range fielddiff.Compare(e.Kind.Schema, e.Old, e.New) {
			e.Fields = append(e.Fields, found.New)
		}
	}
	return e
}
