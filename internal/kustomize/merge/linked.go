package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/link"
)

// linkLog notes where a merge comes to a link. Only the merge can tell: it does
// not come to the fields of a map or list that the patch replaces.
type linkLog struct {
	links  link.Set
	visits []linkVisit
	// linkOf leads from a scalar that the merge has put in a link's field to that
	// link, for items that are merged more than once.
	linkOf map[*yaml.Node]*yaml.Node
}

// A linkVisit is the merge of one field that holds a link.
type linkVisit struct {
	// fields leads from the root to the field.
	fields       []string
	link, merged *yaml.Node
	patched      bool
}

// note takes the result of merging a pair, and returns what to put in its place.
func (l *linkLog) note(at path, p pair, merged *yaml.Node) *yaml.Node {
	if l.links == nil || p.added {
		return merged
	}
	v := linkVisit{link: l.linkOf[p.target], merged: merged, patched: p.patch != nil}
	if slices.Contains(l.links, p.target) {
		v.link = p.target
	}
	if v.link == nil {
		return merged
	}
	if merged != p.target {
		// An alias may have put the patch's own node in other fields too.
		own := *merged
		v.merged = &own
		if l.linkOf == nil {
			l.linkOf = map[*yaml.Node]*yaml.Node{}
		}
		l.linkOf[v.merged] = v.link
	}
	v.fields = make([]string, len(at))
	for i, step := range at {
		v.fields[i] = step.field
	}
	l.visits = append(l.visits, v)
	return v.merged
}

// changes replays the visits in kustomize's order, which is that of sorted keys.
func (l *linkLog) changes() link.Changes {
	if l.linkOf == nil {
		return nil
	}
	slices.SortStableFunc(l.visits, func(a, b linkVisit) int { return slices.Compare(a.fields, b.fields) })
	var changes link.Changes
	for _, v := range l.visits {
		c := changes.Of(v.fields[len(v.fields)-1], v.link)
		if v.merged != v.link {
			c.Written = append(c.Written, v.merged)
		}
		if v.patched {
			c.Final = withStyle(v.merged, c.Final.Style)
		} else {
			c.Final = withStyle(c.Final, ownStyle(c.Final))
		}
	}
	return slices.DeleteFunc(changes, func(c *link.Change) bool { return c.Written == nil })
}
