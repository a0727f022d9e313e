package needs

import (
	"github.com/kply/kply/internal/support/source"
)

// unmet holds the Needs that nothing provides, and that can be judged.
type unmet struct {
	needs []*Need
	// users holds the places at which each name is written.
	users map[key]map[source.Pos]bool
	// isPresumed holds the names without which the cluster could not have started.
	isPresumed map[key]bool
	// names holds those that each unit lacks of a kind.
	names map[unitAndKind]map[string]bool
}

type unitAndKind struct {
	unit *unit
	kind string
}

func kindOf(k key) key { return key{cluster: k.cluster, kind: k.kind} }

func (g *Graph) findUnmet() *unmet {
	u := &unmet{users: map[key]map[source.Pos]bool{}, isPresumed: map[key]bool{}, names: map[unitAndKind]map[string]bool{}}
	for _, need := range g.needs {
		if len(need.Providers) > 0 || need.isUnknown || g.comesFromOutside(need.Address) {
			continue
		}
		name := keyOf(need.Address)
		u.needs = append(u.needs, need)
		if u.users[name] == nil {
			u.users[name] = map[source.Pos]bool{}
		}
		u.users[name][need.At] = true
		own := unitAndKind{need.Of.unit, need.Kind}
		if u.names[own] == nil {
			u.names[own] = map[string]bool{}
		}
		u.names[own][need.Name] = true
		if need.Of.defines != nil && need.timing == toRun && (need.Of.defines.isBootstrapped() || need.Name == "flux-system") {
			u.isPresumed[name] = true
		}
	}
	return u
}

// weightOf says how much speaks for a name being right.
func (u *unmet) weightOf(name key) int {
	if u.isPresumed[name] {
		return len(u.users[name]) + 1
	}
	return len(u.users[name])
}

// isOpenQuestion reports whether a Need must be met from outside, if it is no mistake.
func (g *Graph) isOpenQuestion(need *Need, u *unmet) bool {
	return need.strength == required && !need.isSelector() && !u.isPresumed[keyOf(need.Address)] && !g.isHiddenFrom(need)
}

// habits counts, by cluster and kind, the names that objects provide and those that are open questions.
type habits struct{ declared, lacking map[key]int }

func (g *Graph) findHabits(unexplained []*Need, u *unmet) habits {
	h := habits{map[key]int{}, map[key]int{}}
	counted := map[key]bool{}
	count := func(counts map[key]int, name key) {
		if !counted[name] {
			counted[name] = true
			counts[kindOf(name)]++
		}
	}
	// A line that goes into many namespaces is one exception, and so is a template for their names.
	type line struct {
		at   source.Pos
		name key
	}
	written := map[line]bool{}
	for _, need := range unexplained {
		own := line{need.At, keyOf(need.Address).in("")}
		if need.Kind == namespaceKind {
			own.name.name = ""
		}
		if g.isOpenQuestion(need, u) && !written[own] {
			written[own] = true
			count(h.lacking, keyOf(need.Address))
		}
	}
	if len(h.lacking) == 0 {
		return h
	}
	for _, p := range g.provisions {
		if p.By != nil {
			count(h.declared, keyOf(p.Address))
		}
	}
	return h
}

// declaresAllBut reports whether a name is an exception among those of its kind.
// The more names are lacking, the more must be declared for that.
func (h habits) declaresAllBut(name key) bool {
	traits := traitsOf(name.kind)
	kinds := []string{name.kind}
	if traits.isSource {
		kinds = traits.relatives
	}
	declared := 0
	for _, kind := range kinds {
		declared += h.declared[key{cluster: name.cluster, kind: kind}]
	}
	lacking := h.lacking[kindOf(name)]
	return traits.habit > 0 && declared >= traits.habit*lacking*lacking
}
