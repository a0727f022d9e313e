package advice

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// componentTargets gives its verdict on each entry of images and each replacement's
// target in a Component. The build is silent on them, since a Component is made to fit many parents.
func (x *Build) componentTargets() {
	var applied map[source.Pos]bool
	for _, w := range x.written {
		if !w.IsComponent() || w.Remote {
			continue
		}
		if applied == nil {
			applied = x.appliedSteps()
		}
		add := func(at source.Pos, matched bool, warn func(*diag.Reporter)) {
			if matched {
				warn = nil
			}
			x.usage.verdicts = append(x.usage.verdicts, verdict{at: at, dir: w.Dir, warn: warn})
		}
		for _, image := range w.Images {
			add(image.At, applied[image.At], func(rep *diag.Reporter) {
				rep.Warn(diag.UnmatchedComponent, image.Name.At.Or(image.At), "no container uses %q", image.Name.Value)
			})
		}
		for _, r := range w.AllReplacements {
			for _, target := range r.Targets {
				matched := applied[target.At] ||
					slices.ContainsFunc(target.FieldPaths, func(path settings.Text) bool { return applied[path.At] })
				add(target.At, matched, unmatchedTarget("replacement", target.Select))
			}
		}
	}
}

func (x *Build) appliedSteps() map[source.Pos]bool {
	applied := map[source.Pos]bool{}
	for _, o := range slices.Concat(x.objects, x.removed) {
		for _, e := range o.edits {
			applied[e.At] = true
		}
	}
	return applied
}

func unmatchedTarget(what string, s *settings.Selector) func(*diag.Reporter) {
	return func(rep *diag.Reporter) {
		wanted := strings.Fields(strings.Join([]string{s.Kind.Value, s.Name.Value, s.LabelSelector.Value, s.AnnotationSelector.Value}, " "))
		rep.Warn(diag.UnmatchedComponent, s.Name.At.Or(s.Kind.At).Or(s.At), "the %s for %s", what, strings.Join(wanted, " "))
	}
}
