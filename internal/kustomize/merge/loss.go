package merge

import (
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// needsCorrection compares kustomize's result with the two lists, and asks about
// whatever went astray. Going by the outcome keeps it silent on lists that are
// odd but come to no harm.
func (j *join) needsCorrection(result []*item) bool {
	if j.ofScalars() {
		return false
	}
	for _, it := range result {
		it.copies++
	}
	all := j.all()
	if !slices.ContainsFunc(all, func(it *item) bool { return !it.arrived() }) {
		return false
	}
	survivors := newMeanings(j.keys, result)
	deletions := newMeanings(j.keys, slices.DeleteFunc(slices.Clone(j.patch), func(it *item) bool { return !it.deletes() }))
	culprit := slices.IndexFunc(all, j.lacksKey)
	for _, it := range all {
		var survivor *item
		if like := survivors.like(it); like != nil {
			survivor = like[0]
		}
		switch {
		case it.arrived() || isBlank(it.source) || isMarker(it.source):
		case !it.inPatch && it.copies == 0 && deletions.like(it) != nil:
		case !j.isMissed(it, survivor):
		case culprit >= 0:
			return !j.keepsKeyless(all[culprit])
		case !j.keepsLoss(it, survivor):
			return true
		}
	}
	return false
}

// arrived reports whether an item is in the result once, by itself or merged into another.
func (it *item) arrived() bool {
	return !it.deletes() && (it.copies == 1 || it.copies == 0 && it.into != nil && it.into.copies > 0)
}

func (it *item) deletes() bool { return it.inPatch && directiveOf(it.source).verb == remove }

// isMissed reports whether the result is the worse for an item that has not
// arrived. survivor is an item of the result that means the same, if any.
func (j *join) isMissed(it, survivor *item) bool {
	switch {
	case it.copies > 0:
		return true
	case it.deletes():
		return j.lacksKey(it) || survivor != nil && !survivor.inPatch
	case survivor == nil:
		return true
	case survivor.inPatch == it.inPatch:
		return !equal(survivor.source, it.source)
	}
	return !it.inPatch || !covers(survivor.node, it.source)
}

// lacksKey reports whether an item has not the first key that tells the items apart.
func (j *join) lacksKey(it *item) bool { return node.Text(it.source, j.inUse[0]) == "" }

func (j *join) keepsKeyless(it *item) bool {
	at := source.Of(it.source)
	switch {
	case it.inPatch && isMarker(it.source):
		return true // takeMarker has said so.
	case it.inPatch:
		return j.rep.Keep(diag.MissingMergeKey, at, "an item of %s has no %s, so items of that list are lost", j.path, j.inUse[0])
	}
	return j.rep.Keep(diag.DroppedItem, at, "an item of %s has no %s, so any merge patch on this object loses items of that list", j.path, j.inUse[0])
}

func (j *join) keepsLoss(it, survivor *item) bool {
	at, name := source.Of(it.source), j.nameOf(it)
	var d directive
	if it.inPatch {
		d = directiveOf(it.source)
	}
	switch {
	case d.verb == replace && survivor != nil && !survivor.inPatch:
		return j.rep.Keep(diag.IgnoredDirective, d.at, "$patch: replace leaves %s as it was", name)
	case d.verb == remove:
		return j.rep.Keep(diag.IgnoredDirective, d.at, "$patch: delete does not remove %s%s", name, j.gapIn(it, survivor))
	case survivor != nil && survivor.inPatch == it.inPatch:
		return j.rep.Keep(diag.CollapsedItems, at, "%s is listed more than once, and this one is lost", name)
	case it.inPatch:
		return j.rep.Keep(diag.DroppedItem, at, "the patch's %s is lost%s", name, j.gapIn(it, survivor))
	}
	return j.rep.Keep(diag.DroppedItem, at, "%s is lost when the object is patched%s", name, j.gapIn(it, survivor))
}

func (j *join) nameOf(it *item) string {
	return append(slices.Clip(j.path), step{item: it.source, keys: j.keys}).String()
}

// gapIn gives the reason why an item of a list with several keys is mistaken for another.
func (j *join) gapIn(it, survivor *item) string {
	for _, key := range j.inUse[1:] {
		if node.Text(it.source, key) == "" {
			return ", because it has no " + key + " and another item with that " + j.inUse[0] + " has one"
		}
		if survivor == nil || node.Text(survivor.source, key) == "" {
			return ", because another item with that " + j.inUse[0] + " has no " + key
		}
	}
	return ", because another item has the same " + j.inUse[0]
}
