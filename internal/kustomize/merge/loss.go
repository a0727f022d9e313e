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
func (l *listMerge) needsCorrection(result []*item) bool {
	if l.keys.ofScalars() {
		return false
	}
	for _, it := range result {
		it.timesInResult++
	}
	all := l.all()
	if !slices.ContainsFunc(all, func(it *item) bool { return !it.arrived() }) {
		return false
	}
	survivors := newMeanings(l.keys, result)
	deletions := newMeanings(l.keys, slices.DeleteFunc(slices.Clone(l.patch), func(it *item) bool { return !it.deletes() }))
	culprit := slices.IndexFunc(all, l.lacksKey)
	for _, it := range all {
		var survivor *item
		if like := survivors.like(it); like != nil {
			survivor = like[0]
		}
		switch {
		case it.arrived() || isBlank(it.written) || isMarker(it.written):
		case !it.inPatch && it.timesInResult == 0 && deletions.like(it) != nil:
		case !l.isMissed(it, survivor):
		case culprit >= 0:
			return !l.keepsKeyless(all[culprit])
		case !l.keepsLoss(it, survivor):
			return true
		}
	}
	return false
}

// arrived reports whether an item is in the result once, by itself or merged into another.
func (it *item) arrived() bool {
	if it.deletes() {
		return false
	}
	if it.timesInResult > 0 {
		return it.timesInResult == 1
	}
	return it.mergedInto != nil && it.mergedInto.timesInResult > 0
}

func (it *item) deletes() bool { return it.inPatch && directiveOf(it.written).verb == remove }

// isMissed reports whether the result is the worse for an item that has not
// arrived. survivor is an item of the result that means the same, if any.
func (l *listMerge) isMissed(it, survivor *item) bool {
	switch {
	case it.timesInResult > 0:
		return true
	case it.deletes():
		return l.lacksKey(it) || survivor != nil && !survivor.inPatch
	case survivor == nil:
		return true
	case survivor.inPatch == it.inPatch:
		return !equal(survivor.written, it.written)
	}
	return !it.inPatch || !covers(survivor.current, it.written)
}

// lacksKey reports whether an item has not the first key that tells the items apart.
func (l *listMerge) lacksKey(it *item) bool { return node.Text(it.written, l.usedKeys[0]) == "" }

func (l *listMerge) keepsKeyless(it *item) bool {
	at := source.Of(it.written)
	switch {
	case it.inPatch && isMarker(it.written):
		return true // takeMarker has said so.
	case it.inPatch:
		return l.rep.Keep(diag.MissingMergeKey, at, "an item of %s has no %s, so items of that list are lost", l.path, l.usedKeys[0])
	}
	return l.rep.Keep(diag.DroppedItem, at,
		"an item of %s has no %s, so any merge patch on this object loses items of that list", l.path, l.usedKeys[0])
}

func (l *listMerge) keepsLoss(it, survivor *item) bool {
	at := source.Of(it.written)
	name := l.nameOf(it)
	var d directive
	if it.inPatch {
		d = directiveOf(it.written)
	}
	switch {
	case d.verb == replace && survivor != nil && !survivor.inPatch:
		return l.rep.Keep(diag.IgnoredDirective, d.at, "$patch: replace leaves %s as it was", name)
	case d.verb == remove:
		return l.rep.Keep(diag.IgnoredDirective, d.at, "$patch: delete does not remove %s%s", name, l.gapIn(it, survivor))
	case survivor != nil && survivor.inPatch == it.inPatch:
		return l.rep.Keep(diag.CollapsedItems, at, "%s is listed more than once, and this one is lost", name)
	case it.inPatch:
		return l.rep.Keep(diag.DroppedItem, at, "the patch's %s is lost%s", name, l.gapIn(it, survivor))
	}
	return l.rep.Keep(diag.DroppedItem, at, "%s is lost when the object is patched%s", name, l.gapIn(it, survivor))
}

func (l *listMerge) nameOf(it *item) string {
	return append(slices.Clip(l.path), step{item: it.written, keys: l.keys}).String()
}

// gapIn gives the reason why an item of a list with several keys is mistaken for another.
func (l *listMerge) gapIn(it, survivor *item) string {
	for _, key := range l.usedKeys[1:] {
		if node.Text(it.written, key) == "" {
			return ", because it has no " + key + " and another item with that " + l.usedKeys[0] + " has one"
		}
		if survivor == nil || node.Text(survivor.written, key) == "" {
			return ", because another item with that " + l.usedKeys[0] + " has no " + key
		}
	}
	return ", because another item has the same " + l.usedKeys[0]
}
