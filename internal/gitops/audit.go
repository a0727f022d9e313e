package gitops

import (
	"slices"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Audit is the search for what the way in which one unit applies its objects refuses, or silently drops.
type Audit struct {
	Unit *Unit
	// Objects must not be written. It is empty if the unit is not rendered. Its definition is audited all the same.
	Objects []Applied

	report    *diag.Reporter
	validator *validate.Validator
	// refused holds the places of the placeholders that have been reported.
	refused map[source.Pos]bool
}

// Auditor audits the units of one cluster. It is safe for concurrent use.
type Auditor struct {
	cluster      *Result
	validator    *validate.Validator
	byController map[Controller]func(*Audit)
}

// NewAuditor takes the Validator of the cluster, and the cluster as it was before a change, or nil.
func NewAuditor(cluster, before *Result, validator *validate.Validator) *Auditor {
	a := &Auditor{cluster: cluster, validator: validator, byController: map[Controller]func(*Audit){}}
	for _, u := range cluster.Units {
		if a.byController[u.controller] == nil {
			a.byController[u.controller] = u.controller.Auditor(cluster, before)
		}
	}
	return a
}

// Audit gives rep the findings of a unit.
func (a *Auditor) Audit(u *Unit, rep *diag.Reporter) {
	if u.isProvisional {
		return
	}
	audit := &Audit{
		Unit:      u,
		Objects:   a.cluster.AppliedBy(u),
		report:    rep,
		validator: a.validator,
		refused:   map[source.Pos]bool{},
	}
	secret.WithholdId(u.Definition.Node(), rep)
	if u.advice != nil {
		rep.Join(u.advice)
	}
	for i, object := range audit.Objects {
		secret.WithholdId(object.Object.Outline(), rep)
		if !object.NotApplied.Holds() {
			audit.checkSize(object, u.Documents[i])
			audit.checkListKeys(object)
			audit.checkPlaceholders(i)
		}
	}
	audit.checkCiphertext()
	audit.checkDroppedHooks()
	a.byController[u.controller](audit)
}

// Warn reports what is probably a mistake. The text follows the general message of its code.
func (a *Audit) Warn(code diag.Code, at source.Pos, format string, args ...any) *diag.Problem {
	return a.Refuse(code, at, format, args...).Doubted()
}

// Refuse is Warn for what is certain to fail. It takes a code of errors.
func (a *Audit) Refuse(code diag.Code, at source.Pos, format string, args ...any) *diag.Problem {
	return a.report.Warn(code, at, format, args...)
}

// RefuseIf returns Refuse if the failure is certain, and otherwise Warn.
func (a *Audit) RefuseIf(isCertain bool) func(diag.Code, source.Pos, string, ...any) *diag.Problem {
	if isCertain {
		return a.Refuse
	}
	return a.Warn
}

// OfKind returns all objects of a kind: what is given, then what the units render, and then what the entries hold.
func (r *Result) OfKind(group, kind string) []Applied {
	among := func(objects []*resource.Resource) []*resource.Resource {
		return slices.DeleteFunc(slices.Clone(objects), func(object *resource.Resource) bool {
			return groupKindOf(object) != groupKind{group, kind}
		})
	}
	all := r.Applied(nil, among(r.given))
	for _, u := range r.Units {
		if found := among(u.Resources()); len(found) > 0 {
			all = append(all, r.Applied(u, found)...)
		}
	}
	return append(all, r.Applied(nil, among(r.entries))...)
}
