package flux

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Auditor implements gitops.Controller.
func (c *Controller) Auditor(cluster, before *gitops.Result) func(*gitops.Audit) {
	variables := sync.OnceValue(func() map[string]bool { return variablesOf(cluster, before) })
	return func(a *gitops.Audit) {
		if isHelmRelease(a.Unit.Definition.Id()) {
			auditRelease(a)
			return
		}
		checkNamespaces(a, "this Kustomization has no targetNamespace")
		for _, object := range a.Objects {
			checkMarks(a, object)
		}
		if !hasVariables(specNode(a.Unit)) {
			checkVariables(a, variables)
		}
	}
}

func auditRelease(a *gitops.Audit) {
	for _, object := range a.Objects {
		a.CheckHelmAnnotations(object, strings.EqualFold)
		if mark := marked(object.Object, "prune", "disabled"); mark.Holds() && !object.NotPruned.Holds() && isClaim(object) {
			a.Warn(diag.IgnoredSetting, mark.At,
				"Helm does not read the marks of a Kustomization, and deletes this claim with its release").
				Hint("annotate it with " + gitops.HelmResourcePolicy + ": keep")
		}
	}
}

func isClaim(object gitops.Applied) bool { return object.Kind == "PersistentVolumeClaim" }

// checkNamespaces reports only the first object that has none, since one line mends all.
func checkNamespaces(a *gitops.Audit, theUnit string) {
	i := slices.IndexFunc(a.Objects, func(object gitops.Applied) bool {
		return object.Scope == gitops.Namespaced && object.Namespace == "" && !object.NotApplied.Holds()
	})
	if i < 0 {
		return
	}
	first := a.Objects[i].Object
	hasOne := func(object gitops.Applied) bool { return object.Scope == gitops.Namespaced && object.Namespace != "" }
	if a.Unit.Kind == resourceSetKind || slices.ContainsFunc(a.Objects, hasOne) {
		a.Refuse(diag.NoNamespace, gitops.PlaceOf(first), "%s", first.Id()).Also(a.Unit.At(), theUnit).Hint("give it a metadata.namespace")
	} else {
		a.Refuse(diag.NoNamespace, a.Unit.At(), "%s", first.Id()).Also(gitops.PlaceOf(first), "it is written here")
	}
}

// markValues returns the values of a mark that do something, and those that only spell out the default.
func markValues(name string) (effective, idle []string) {
	switch name {
	case "prune", "reconcile", "substitute", "decrypt":
		return []string{"disabled"}, []string{"enabled", "true"}
	case "force":
		return []string{"enabled"}, []string{"disabled", "false"}
	case "ssa":
		return []string{"Merge", "IfNotPresent", "Ignore"}, []string{"Override"}
	}
	return nil, nil
}

func checkMarks(a *gitops.Audit, object gitops.Applied) {
	for _, field := range []string{"annotations", "labels"} {
		a.CheckKeys(object, field, kustomizeGroup, "prune", "reconcile", "substitute", "decrypt", "force", "ssa")
		for key, value := range node.Entries(node.Get(object.Object.Outline(), "metadata", field)) {
			if name, isMark := strings.CutPrefix(key.Value, kustomizeGroup+"/"); isMark {
				checkMark(a, name, value)
			}
		}
	}
	keep := handleTemplated(object.Object).NotPruned
	if keep.Holds() && isClaim(object) && !object.NotPruned.Holds() && !a.Unit.Policy().KeepsRemoved.Holds() {
		a.Warn(diag.IgnoredSetting, keep.At, "a Kustomization does not read %s, and prunes this claim", gitops.HelmResourcePolicy).
			Hint("annotate it with " + kustomizeGroup + "/prune: disabled")
	}
}

func checkMark(a *gitops.Audit, name string, value *yaml.Node) {
	effective, idle := markValues(name)
	isMeant := func(word string) bool {
		return word == value.Value || name != "substitute" && strings.EqualFold(word, value.Value)
	}
	if effective != nil && !slices.ContainsFunc(slices.Concat(effective, idle), isMeant) && !strings.Contains(value.Value, "${") {
		a.Warn(diag.IgnoredSetting, source.Of(value), "the mark %s has no value %q", name, secret.Shown(value)).
			Hint("expected " + strings.Join(effective, " or "))
	}
}

// variablesOf returns the names that the Kustomizations of some clusters substitute. A cluster may be nil.
func variablesOf(clusters ...*gitops.Result) map[string]bool {
	names := map[string]bool{}
	for _, cluster := range clusters {
		if cluster == nil {
			continue
		}
		for _, u := range cluster.Units {
			for _, name := range u.Variables {
				names[name] = true
			}
		}
	}
	return names
}

// checkVariables is for a Kustomization that substitutes nothing. Scripts and dashboards write ${NAME} too,
// so it takes a name for Flux's only if another unit has it as a variable, and nothing in this one defines it.
func checkVariables(a *gitops.Audit, variables func() map[string]bool) {
	if len(variables()) == 0 {
		return
	}
	said := map[string]bool{}
	for i, object := range a.Objects {
		if object.NotApplied.Holds() || !a.HasDollar(i) || optsOut(object.Object) {
			continue
		}
		for value := range a.Unfilled(object) {
			for _, name := range newParsedText(value.Value).names() {
				if said[name] || a.IsRefused(value) || !variables()[name] {
					continue
				}
				said[name] = true
				if !defines(a.Objects, name) {
					a.Warn(diag.UnfilledPlaceholder, source.Of(value), "${%s} reaches the cluster as it is written", name).
						Also(a.Unit.At(), "this Kustomization has no variables").Hint(hintOnVariable(object))
				}
			}
		}
	}
}

func hintOnVariable(object gitops.Applied) string {
	if object.Kind == "Kustomization" {
		return "a Kustomization's variables are for its objects, and not for its own spec: write the value out, or give the parent a postBuild"
	}
	return ""
}

// defines reports whether some objects give a name a value for their own programs: as a key, a variable of a container, or in a script.
func defines(objects []gitops.Applied, name string) bool {
	assignment := regexp.MustCompile(`\A` + name + `\z|(?:^|[^\w{])` + name + `=`)
	for _, object := range objects {
		if object.Kind == "Kustomization" {
			continue
		}
		for value := range gitops.ScalarsWith(object.Object.Outline(), name) {
			if assignment.MatchString(value.Value) {
				return true
			}
		}
	}
	return false
}
