// Package admission tells whether a cluster lets in an object that is valid, and whether its pods can be made.
//
// It knows Pod Security, by the labels of a Namespace, and the cluster's ValidatingAdmissionPolicies. It takes
// each object as if it were created, and reports an error only where all that decides the outcome is known.
package admission

import (
	"cmp"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
)

// Object is one that a cluster gets.
type Object struct {
	Root *yaml.Node
	Ref  objectid.Ref
	// DefaultNamespace is where it goes if it states none. It is empty if that is not known.
	DefaultNamespace string
}

// Cluster is what decides on admission to one cluster. It is safe for concurrent use.
type Cluster struct {
	validator  *validate.Validator
	namespaces namespaces
	bindings   []*binding
	others     otherEngines
}

// NewCluster takes all the objects of a cluster. Their kinds are as validator knows them.
func NewCluster(objects []Object, validator *validate.Validator) *Cluster {
	c := &Cluster{validator: validator, namespaces: namespaces{}}
	for _, object := range objects {
		c.namespaces.add(object)
		c.others.add(object.Ref, object.Root)
	}
	c.bindings = bindingsIn(objects, validator)
	return c
}

// Examine returns the errors for some of the cluster's objects, and reports what is less certain.
func (c *Cluster) Examine(objects []Object, rep *diag.Reporter) error {
	var errs []error
	for _, object := range objects {
		r := &request{Cluster: c, root: object.Root, ref: object.Ref, report: rep}
		r.namespace = cmp.Or(r.ref.Namespace, object.DefaultNamespace)
		r.examine()
		errs = append(errs, r.errs...)
	}
	return errors.Join(errs...)
}

// A request is the creation of one object.
type request struct {
	*Cluster
	root *yaml.Node
	ref  objectid.Ref
	// namespace is empty if it is not known. It is set for a cluster-scoped kind too.
	namespace string

	report *diag.Reporter
	errs   []error
	// isWithheld means that the object's secret names are kept out of the messages.
	isWithheld bool
}

func (r *request) examine() {
	r.others.note(r.root, r.report)
	if isNamespace(r.ref) {
		r.checkSecurityLabels()
	}
	template, hasPods := podTemplateOf(r.ref, r.root)
	if hasPods {
		r.checkImages(template)
		r.checkDerivedNames()
	}
	startsPods := hasPods && !isIdle(r.root)
	if startsPods {
		r.checkPodSecurity(template)
	}
	if r.bindings != nil {
		r.checkPolicies(template, startsPods)
	}
}

// A finding is something to say of the object.
type finding struct {
	code diag.Code
	at   field
	text string
	// key tells it from the others of its code and its object, at any time.
	key string
}

// say reports a finding, as its code has it. The Problem may still be given a hint.
func (r *request) say(f finding) *diag.Problem {
	if !r.isWithheld {
		r.isWithheld = true
		secret.WithholdNames(r.root, r.report)
	}
	name := fmt.Sprintf("%s %q", r.ref.Kind, r.ref.Name)
	var problem *diag.Problem
	if diag.RuleOf(f.code).Error {
		problem = diag.CodedErrorf(f.code, f.at.place(), "%s: %s", name, f.text)
		r.errs = append(r.errs, problem)
	} else {
		problem = r.report.Warn(f.code, f.at.place(), "%s: %s", name, f.text)
	}
	return problem.Keyed("admission", f.key).About(diag.SubjectOf(r.ref))
}
