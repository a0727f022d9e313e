package validate

import (
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
)

// alternatives applies allOf, anyOf, oneOf and not.
func alternatives(f *field, c *apischema.Constraints) {
	if len(c.AllOf)+len(c.AnyOf)+len(c.OneOf)+len(c.Not) == 0 || f.isClosed() {
		return
	}
	for _, schema := range c.AllOf {
		branch := f.try(schema)
		f.errs = append(f.errs, branch.errs...)
		f.gaps = append(f.gaps, branch.gaps...)
	}
	anyOf, oneOf, not := f.fits(c.AnyOf), f.fits(c.OneOf), f.fits(c.Not)
	var fault string
	switch {
	case len(c.AnyOf) > 0 && anyOf == 0:
		fault = "fits none of the alternatives (anyOf)" + describeBranches(c.AnyOf)
	case len(c.OneOf) > 0 && oneOf == 0:
		fault = "fits none of the alternatives (oneOf)" + describeBranches(c.OneOf)
	case oneOf > 1:
		fault = "fits more than one of the alternatives (oneOf)" + describeBranches(c.OneOf)
	case not > 0:
		fault = "fits what the schema rules out (not)" + describeBranches(c.Not)
	default:
		return
	}
	f.conclude(func() { f.fail("%s", fault) })
}

// conclude reports a fault that was found by looking at all of f, unless some of f is pending or wrong already.
func (f *field) conclude(report func()) {
	if HoldsPending(f.value) {
		f.skip(pendingValue)
	} else if !f.inDoubt() {
		report()
	}
}

// try returns what a checker of its own finds when it holds f to a branch of its schema.
func (f *field) try(schema *apischema.Schema) *checker {
	branch := &checker{object: f.object, kind: f.kind, level: Rules, account: f.account, scratch: f.scratch, inBranch: true}
	f.under(schema, branch).walk(Rules)
	return branch
}

// fits counts the branches that f fits. It returns -1 if that cannot be told.
func (f *field) fits(branches []*apischema.Schema) int {
	n := 0
	for _, schema := range branches {
		switch branch := f.try(schema); {
		case len(branch.errs) > 0:
		case len(branch.gaps) > 0:
			f.skip(branch.gaps[0])
			return -1
		default:
			n++
		}
	}
	return n
}

// describeBranches names the fields that the branches require, if each has some.
func describeBranches(branches []*apischema.Schema) string {
	var each []string
	for _, branch := range branches {
		if len(branch.Required) == 0 {
			return ""
		}
		each = append(each, strings.Join(branch.Required, " and "))
	}
	return ": " + strings.Join(each, "; ")
}
