package needs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/yaml/node"
)

// event is a moment in the setting up of a new cluster, such as an object being applied or a unit getting ready.
// Controllers try again, so it happens as soon as all that it waits for has. A nil event has happened from the start.
type event struct {
	waits []*wait
	// awaitedBy holds the waits that it ends, and open counts those of its own that have not ended.
	awaitedBy []*wait
	open      int
}

// wait ends with the first of some events.
type wait struct {
	of    *event
	anyOf []*event
	// need is nil if the wait follows from the way in which a controller works.
	need *Need
	// isStall means that the unit would not wait, but fail for good.
	isStall bool
	// isDefinition means that a unit waits to be created, which in a cluster that is set up it no longer does.
	isDefinition bool
	hasEnded     bool
}

// schedule holds the events of a cluster.
type schedule struct {
	events []*event
	units  map[*unit]unitEvents
	// objects holds those of the objects that a unit applies in a sound install.
	objects map[*Object]objectEvents
}

type unitEvents struct{ started, ready *event }

type objectEvents struct {
	// stage is the start of its phase and wave, and checked that of the first stage for which its kind must be known.
	stage, checked   *event
	applied, healthy *event
}

func (s *schedule) newEvent(after ...*event) *event {
	e := new(event)
	s.events = append(s.events, e)
	for _, earlier := range after {
		e.await(nil, earlier)
	}
	return e
}

// await returns nil if there is nothing to wait for.
func (e *event) await(need *Need, anyOf ...*event) *wait {
	if e == nil || len(anyOf) == 0 || slices.Contains(anyOf, nil) {
		return nil
	}
	w := &wait{of: e, anyOf: anyOf, need: need}
	e.waits = append(e.waits, w)
	e.open++
	for _, earlier := range anyOf {
		earlier.awaitedBy = append(earlier.awaitedBy, w)
	}
	return w
}

func (g *Graph) newSchedule() *schedule {
	s := &schedule{units: map[*unit]unitEvents{}, objects: make(map[*Object]objectEvents, len(g.objects))}
	for _, u := range g.units {
		if u.Unit != nil {
			started := s.newEvent()
			s.units[u] = unitEvents{started, s.newEvent(started)}
		}
	}
	for _, u := range g.units {
		if u.Unit != nil {
			s.addStages(u)
		}
	}
	for _, u := range g.units {
		if u.Unit != nil && u.definition != nil && !startsByHand(u) {
			if w := s.units[u].started.await(nil, s.objects[u.definition].applied); w != nil {
				w.isDefinition = true
			}
		}
	}
	for _, need := range g.needs {
		if need.timing != anyTime && len(need.Providers) > 0 && !g.comesFromOutside(need.Address) {
			s.addNeed(need)
		}
	}
	return s
}

// startsByHand reports whether a unit may be there before the unit that renders its definition. Of an entry
// that Flux has bootstrapped, only the Kustomization that renders itself is.
func startsByHand(u *unit) bool {
	definer := u.Unit.Definer()
	return u.Unit.Parent == nil && (u.isBootstrapped() || definer.Kind != kustomization || definer.Definer() != definer)
}

// addStages orders the objects of a unit by phase and wave.
func (s *schedule) addStages(u *unit) {
	compare := func(a, b *Object) int { return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Wave, b.Wave)) }
	objects := slices.DeleteFunc(slices.Clone(u.objects), func(o *Object) bool { return !o.isInstalled() })
	slices.SortStableFunc(objects, compare)

	own := s.units[u]
	var stage, checked *event
	next := own.started
	for i, o := range objects {
		if i == 0 || compare(objects[i-1], o) != 0 {
			stage = s.newEvent(next)
			next = s.newEvent(stage)
		}
		if checked == nil && o.Phase != gitops.ChartCRDs {
			checked = stage
		}
		// A Kustomization applies a stage as a whole, and an object that waits for nothing is healthy once it is applied.
		applied := stage
		if u.Unit.Kind != kustomization {
			applied = s.newEvent(stage)
			next.await(nil, applied)
		}
		healthy := applied
		if o.defines != nil || slices.ContainsFunc(o.needs, (*Need).delaysHealth) {
			healthy = s.newEvent(applied)
		}
		if o.defines != nil && o.defines != u && o.Group != argoGroup {
			healthy.await(nil, s.units[o.defines].ready)
		}
		s.objects[o] = objectEvents{stage, checked, applied, healthy}

		blocksStage, blocksUnit := u.awaitsHealth(o)
		if blocksStage && healthy != applied {
			next.await(nil, healthy)
		}
		if blocksUnit && healthy != applied {
			own.ready.await(nil, healthy)
		}
	}
	own.ready.await(nil, next)
}

func (n *Need) delaysHealth() bool { return n.timing != anyTime && n.timing != toBeAdmitted }

// isInstalled reports whether a first install that goes well applies o.
func (o *Object) isInstalled() bool {
	if o.NotApplied.Holds() || o.Phase == gitops.Occasional {
		return false
	}
	// Argo CD takes the hooks of an upgrade for those of an install too.
	return o.unit.Unit.Kind != helmRelease ||
		!o.IsHook ||
		strings.Contains(node.Text(gitops.Annotation(o.Object, gitops.HelmHook)), "-install")
}

// awaitsHealth reports whether the unit wants an object healthy before its next stage, and before it is ready.
func (u *unit) awaitsHealth(o *Object) (beforeStage, beforeReady bool) {
	spec := node.Get(u.Unit.Definition.Node(), "spec")
	switch u.Unit.Kind {
	case kustomization:
		return false, gitops.IsTrue(node.Get(spec, "wait"))
	case resourceSet:
		return o.Wave < len(node.Items(node.Get(spec, "steps")))-1, gitops.IsTrue(node.Get(spec, "wait"))
	case helmRelease:
		if o.IsHook {
			return o.Kind == "Job" || o.Kind == "Pod", false
		}
		return !gitops.IsTrue(node.Get(spec, "install", "disableWait")) && o.runsPods() && o.Kind != "Job", false
	case application:
		return o.runsPods() || o.Kind == "ExternalSecret" || o.Kind == "Certificate", false
	}
	return false, false
}

// runsPods reports whether o is healthy only once it has pods that run.
func (o *Object) runsPods() bool {
	_, isWorkload := podTemplateOf(o)
	return isWorkload && o.Kind != "CronJob"
}

func (s *schedule) addNeed(need *Need) {
	o := need.Of
	anyOf := make([]*event, len(need.Providers))
	for i, p := range need.Providers {
		anyOf[i] = s.arrivalOf(p, need)
	}
	own := s.objects[o]
	switch {
	case o.defines != nil && need.timing == toBeReady:
		s.units[o.defines].ready.await(need, anyOf...)
	case o.defines != nil && need.timing == toRun && o.defines.Unit.Parent == nil && (startsByHand(o.defines) || need.isData()):
		// Whoever applies an entry has given it what it needs to start.
	case o.defines != nil && need.timing != toBeAdmitted:
		s.units[o.defines].started.await(need, anyOf...)
	case need.timing != toBeAdmitted && o.Kind != "CronJob":
		own.healthy.await(need, anyOf...)
	case need.timing == toBeAdmitted && own.applied != nil:
		s.addAdmission(need, anyOf)
	}
}

// arrivalOf returns when a Provision meets a Need.
func (s *schedule) arrivalOf(p *Provision, need *Need) *event {
	switch {
	case p.By == nil:
		return nil
	case p.origin == madeByUnit:
		return s.units[p.By.defines].started
	case need.timing == toBeAdmitted && p.By.unit == need.Of.unit && p.By.unit.Unit != nil && p.By.unit.Unit.Kind == application:
		// An Application's own Namespaces and CRDs precede their users, whatever the wave.
		return nil
	case p.By.defines != nil && p.By.Group != argoGroup && (need.timing == readyToRun || need.timing == toBeReady):
		return s.units[p.By.defines].ready
	case p.origin == made || need.timing == toBeReady:
		return s.objects[p.By].healthy
	}
	return s.objects[p.By].applied
}

// addAdmission is for a Namespace or a CRD. Each controller tries some objects together, and applies none if one is refused.
func (s *schedule) addAdmission(need *Need, anyOf []*event) {
	o := need.Of
	own := s.objects[o]
	switch kind := o.unit.Unit.Kind; {
	case kind == kustomization:
		own.stage.await(need, anyOf...)
	case need.Kind == customKind && (kind == helmRelease && !o.IsHook || kind == application && !o.skipsDryRun()):
		own.checked.await(need, anyOf...)
	default:
		own.applied.await(need, anyOf...)
	}

	// A release that starts at once and does not try again must find its Namespace when its parent is done.
	if parent := o.unit.definition; need.Kind == namespaceKind && parent != nil && o.unit.givesUp() && !need.isOwn() {
		if w := s.units[parent.unit].ready.await(need, anyOf...); w != nil {
			w.isStall = true
		}
	}
}

// isOwn reports whether the unit of a Need, or its definition, is among the providers.
func (n *Need) isOwn() bool {
	return slices.ContainsFunc(n.Providers, func(p *Provision) bool {
		return p.By != nil && (p.By.unit == n.Of.unit || p.By.defines == n.Of.unit)
	})
}

func (o *Object) skipsDryRun() bool {
	const option = "SkipDryRunOnMissingResource=true"
	for _, each := range valuesAt(o.unit.Unit.Definition.Node(), "spec.syncPolicy.syncOptions") {
		if each.Value == option {
			return true
		}
	}
	return slices.Contains(gitops.Words(gitops.Annotation(o.Object, "argocd.argoproj.io/sync-options")), option)
}

// givesUp reports whether u is a release that waits for no other, and stalls if its install fails.
func (u *unit) givesUp() bool {
	spec := node.Get(u.Unit.Definition.Node(), "spec")
	return u.Unit.Kind == helmRelease && node.IsEmpty(node.Get(spec, "dependsOn")) &&
		cmp.Or(node.Text(spec, "install", "remediation", "retries"), "0") == "0" &&
		node.Text(spec, "install", "strategy", "name") != "RetryOnFailure"
}
