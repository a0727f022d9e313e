package needs

import (
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/lineage"
)

// Since is what a change tells of a cluster. It serves one Check.
type Since struct {
	// Earlier returns the cluster before the change, or nil if it was not there. It is called only if something is amiss.
	Earlier func() *Graph
	// Reaches reports whether the change touches what a Target reads.
	Reaches func(*workspace.Target) bool
	// Moves reports whether the change has given a name to another folder, which may be applied to the same cluster.
	Moves func(gitops.Address) bool

	unmetEarlier  *unmet
	habitsEarlier *habits
	gapsEarlier   map[key]gap
}

func (c *checker) earlier() *Graph {
	if c.Since == nil {
		return nil
	}
	return c.Since.Earlier()
}

func (s *Since) unmet() *unmet {
	if s.unmetEarlier == nil {
		s.unmetEarlier = s.Earlier().findUnmet()
	}
	return s.unmetEarlier
}

func (s *Since) habits() habits {
	if s.habitsEarlier == nil {
		s.habitsEarlier = new(s.Earlier().findHabits(s.unmet().needs, s.unmet()))
	}
	return *s.habitsEarlier
}

// Provides reports whether the cluster has something of a name.
func (g *Graph) Provides(name gitops.Address) bool { return find(g.byName, keyOf(name)) != nil }

// removed finds that the change has taken away what met a Need, and has brought nothing that might in its place.
func (c *checker) removed(need *Need) (evidence, bool) {
	if c.earlier() == nil {
		return evidence{}, false
	}
	former := c.earlier().providersOf(need)
	if len(former) == 0 || slices.ContainsFunc(former, func(p *Provision) bool { return p.By == nil || c.isNoLongerSeen(p) }) {
		return evidence{}, false
	}
	if c.hasUnnamed(need) && !c.earlier().hasUnnamed(need) || c.gaps.anyAround(need, c.isChanged) || c.Since.Moves(former[0].Address) {
		return evidence{}, false
	}

	file := c.texts.Locate(former[0].By.at()).File
	if need.isSelector() {
		return evidence{hint: fmt.Sprintf("before this change it selected %s of %s", former[0].By, file)}, true
	}
	hint := fmt.Sprintf("this change removes it from %s: keep it, or change what needs it too", file)
	isNew := func(p *Provision) bool { return len(p.Users) == 0 && !c.earlier().Provides(p.Address) }
	if p := c.nearest(need, isNew); p != nil {
		return evidence{hint: fmt.Sprintf("this change removes it from %s; %s", file, didYouMean(p.shownName())), meant: p}, true
	}
	return evidence{hint: hint}, true
}

// isNoLongerSeen reports whether the unit that had something, or a unit above that, is still there and is not rendered.
func (c *checker) isNoLongerSeen(former *Provision) bool {
	for u := former.By.unit.Unit; u != nil; u = u.Parent {
		if now := c.unitsById[u.Id]; now != nil && !now.isRendered() {
			return true
		}
	}
	return false
}

// isChanged reports whether a gap may provide more than it did.
func (c *checker) isChanged(now gap) bool {
	isChanged, isKnown := c.changedGaps[now]
	if !isKnown {
		isChanged = now.object == nil || c.Since.differs(now)
		c.changedGaps[now] = isChanged
	}
	return isChanged
}

func (s *Since) differs(now gap) bool {
	if s.gapsEarlier == nil {
		s.gapsEarlier = map[key]gap{}
		for _, each := range s.Earlier().gaps.all {
			if each.object != nil {
				s.gapsEarlier[keyOf(each.object.Address)] = each
			}
		}
	}
	then, wasThere := s.gapsEarlier[keyOf(now.object.Address)]
	if !wasThere || now.unit != nil && s.Reaches(now.unit.Target) {
		return true
	}
	return !slices.EqualFunc(inputsOf(now.object), inputsOf(then.object), func(a, b *Object) bool {
		return a.root() == b.root() || lineage.Fingerprint(a.root()) == lineage.Fingerprint(b.root())
	})
}

// inputsOf returns an object, and if it defines a unit the sources and the values that it names.
func inputsOf(o *Object) []*Object {
	inputs := []*Object{o}
	for _, need := range o.needs {
		for _, p := range need.Providers {
			if need.timing == toRun && p.By != nil {
				inputs = append(inputs, p.By)
			}
		}
	}
	return inputs
}
