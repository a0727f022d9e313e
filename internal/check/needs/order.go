package needs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
)

// maxCycles bounds the search. Whoever has that many will mend some before reading on.
const maxCycles = 1000

// cycle is some waits that can end only after each other, and the one that is most likely the mistake.
type cycle struct {
	waits  []*wait
	blamed *wait
}

// checkOrder reports the cycles, and returns the Needs of those that the cluster seems to break by hand.
func (c *checker) checkOrder() (bootstrapped []*Need) {
	cycles := c.cycles()
	isForKind := func(each cycle) bool { return each.blamed.need.Kind == customKind }
	installsByHand := installsKindsByHand(cycles)
	if !installsByHand && slices.ContainsFunc(cycles, isForKind) && c.earlier() != nil {
		installsByHand = installsKindsByHand(c.earlier().cycles())
	}
	for _, each := range cycles {
		if isForKind(each) && (installsByHand || c.isInstalledFirst(each.blamed.need.Providers[0].By.unit)) {
			bootstrapped = append(bootstrapped, each.blamed.need)
		} else {
			c.reportCycle(each.waits, each.blamed)
		}
	}
	return bootstrapped
}

func (c *checker) isInstalledFirst(u *unit) bool {
	return c.IsInstalledFirst != nil && u.Unit != nil && c.IsInstalledFirst(u.Unit.Name)
}

// installsKindsByHand reports whether so many units would get their CRDs too late that a script must install those first.
func installsKindsByHand(cycles []cycle) bool {
	const many = 3
	units := map[*unit]bool{}
	for _, each := range cycles {
		if each.blamed.need.Kind == customKind {
			units[each.blamed.need.Of.unit] = true
		}
	}
	return len(units) >= many
}

// findCycles plays the setting up of a new cluster. An event that never happens waits, in the end, for a cycle of them.
// The blamed wait of each is then ended, so that what only follows from it is not found too.
func (g *Graph) findCycles() (cycles []cycle) {
	if g.isFolder {
		return nil
	}
	s := g.newSchedule()
	var due []*event
	for _, e := range s.events {
		if e.open == 0 {
			due = append(due, e)
		}
	}
	happen(due)

	for _, e := range s.events {
		for e.open > 0 && len(cycles) < maxCycles {
			waits := cycleBehind(e)
			blamed := slices.MinFunc(waits, compareBlame)
			if blamed.need != nil {
				cycles = append(cycles, cycle{waits, blamed})
			}
			happen(blamed.end(nil))
		}
	}
	return cycles
}

// happen ends the waits for some events, and for all that can then happen.
func happen(due []*event) {
	for len(due) > 0 {
		e := due[len(due)-1]
		due = due[:len(due)-1]
		for _, w := range e.awaitedBy {
			due = w.end(due)
		}
	}
}

// end appends w's event to those that are due, if it waits for nothing else.
func (w *wait) end(due []*event) []*event {
	if w.hasEnded {
		return due
	}
	w.hasEnded = true
	w.of.open--
	if w.of.open == 0 {
		return append(due, w.of)
	}
	return due
}

// cycleBehind follows the waits of an event that has not happened until they repeat.
func cycleBehind(e *event) []*wait {
	var path []*wait
	met := map[*event]int{}
	for {
		if start, isMet := met[e]; isMet {
			return path[start:]
		}
		met[e] = len(path)
		for e.waits[0].hasEnded {
			e.waits = e.waits[1:]
		}
		path = append(path, e.waits[0])
		e = e.waits[0].anyOf[0]
	}
}

// compareBlame puts first the wait that is most likely the mistake. The order holds whichever event the search began at.
func compareBlame(a, b *wait) int {
	rank := func(w *wait) int {
		switch {
		case w.need == nil:
			return 3
		case w.need.timing == toBeReady:
			return 2
		case w.need.timing == readyToRun:
			return 1
		}
		return 0
	}
	if a.need == nil || b.need == nil {
		return rank(a) - rank(b)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(describe(a.need.Of.Address), describe(b.need.Of.Address)),
		cmp.Compare(a.need.Name, b.need.Name))
}

func (c *checker) reportCycle(cycle []*wait, blamed *wait) {
	const maxShown = 10
	need := blamed.need
	if need.isUnknown || !c.isFirstToSay(need) {
		return
	}
	var problem *diag.Problem
	isAmongUnits := need.timing == readyToRun || need.timing == toBeReady && need.Providers[0].By.defines != nil
	isCertain := isAmongUnits && !slices.ContainsFunc(cycle, func(w *wait) bool { return w.isDefinition })
	if isCertain {
		problem = c.warn(diag.DependencyCycle, need, need.At, need.Name,
			"%s waits for %s, which is ready only after it", need.Of, need.shown())
	} else {
		problem = c.warn(diag.LateObject, need, need.At, need.Name, "%s needs %s", need.Of, need.shown()).
			Hint(lateHint(blamed)).Also(need.Providers[0].By.at(), "it comes from here")
	}

	start := slices.Index(cycle, blamed)
	others := slices.DeleteFunc(slices.Concat(cycle[start+1:], cycle[:start]),
		func(w *wait) bool { return w.need == nil || w.need.isUnknown })
	for _, w := range others[:min(len(others), maxShown)] {
		problem.Also(w.need.At, fmt.Sprintf("%s waits for %s", w.need.Of, w.need.shown()))
	}
	if isCertain && need.timing == readyToRun && len(others) == 0 && need.Providers[0].By.defines != need.Of.defines {
		problem.Hint("remove it: that unit defines this one, and with wait: true is ready only once this one is")
	}
}

func lateHint(blamed *wait) string {
	need := blamed.need
	own, provider := need.Of.unit, need.Providers[0].By.unit
	if need.Of.defines != nil && need.timing != toBeAdmitted {
		own = need.Of.defines
	}
	if p := need.Providers[0]; p.origin == madeByUnit {
		provider = p.By.defines
	}
	switch {
	case blamed.isStall:
		return "the release fails without it, and does not try again: make it earlier, or set install.createNamespace"
	case need.timing == readyToRun:
		return "that unit is created only once this one has run: remove the dependency, or define it elsewhere"
	case need.timing == toBeReady:
		return "that comes only once this unit is ready: remove the health check, or the dependency on this unit"
	case provider == own && need.Of.defines == own:
		return "a unit cannot apply what it needs to start: move that to the unit above"
	case provider == own && own.Unit.Kind == application:
		return "give it an earlier hook or sync wave than what needs it"
	case provider == own && need.Kind == customKind:
		return "move the CRD to the chart's crds folder, or make the resource a post-install hook"
	case provider == own:
		return "make it a hook that runs before what needs it"
	case isBelow(provider, own) && own.Unit.Kind == application && need.Kind == customKind:
		return "give it a later sync wave, and the sync option SkipDryRunOnMissingResource=true"
	case isBelow(provider, own) && own.Unit.Kind == application:
		return "give it a later sync wave than " + provider.Unit.Shown()
	case isBelow(provider, own):
		return fmt.Sprintf("nothing of this unit is applied without it, not even %s: move what needs it to a unit that depends on this one",
			provider.Unit.Shown())
	}
	return fmt.Sprintf("%s waits for this unit: move one of the two objects, or turn the dependency round", provider.Unit.Shown())
}

func isBelow(lower, upper *unit) bool {
	for above := lower.Unit; above != nil; above = above.Parent {
		if above.Definer() == upper.Unit {
			return true
		}
	}
	return false
}

// checkLifetime reports an ordinary object that needs what is there only while some hooks run.
func (c *checker) checkLifetime(need *Need) {
	lasts := func(p *Provision) bool {
		return p.By == nil || !p.By.IsTransient && p.By.Phase != gitops.Occasional || p.origin != itself
	}
	if need.timing != toRun || need.Of.IsHook || slices.ContainsFunc(need.Providers, lasts) {
		return
	}
	c.warn(diag.LateObject, need, need.At, need.Name, "%s needs %s", need.Of, need.shown()).
		Hint("that is a hook, and is not kept: make it an ordinary object, or change its delete policy").
		Also(need.Providers[0].By.at(), "it comes from here")
}
