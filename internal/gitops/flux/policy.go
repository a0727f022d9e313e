package flux

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Policy implements gitops.Controller.
func (c *Controller) Policy(u *gitops.Unit) gitops.Policy {
	spec := specNode(u)
	var policy gitops.Policy
	if isHelmRelease(u.Definition.Id()) {
		policy = releasePolicy(u, spec)
	} else {
		policy = kustomizationPolicy(spec)
	}
	if suspend := node.Get(spec, "suspend"); gitops.IsTrue(suspend) {
		policy.Suspended = gitops.Reason{Text: "the " + u.Kind + " is suspended", At: source.Of(suspend)}
		policy.LeavesOrphans = policy.Suspended
	}
	return policy
}

func kustomizationPolicy(spec *yaml.Node) gitops.Policy {
	policy := gitops.Policy{SparesAdopted: true, PrunesLast: true}
	if prune := node.Get(spec, "prune"); gitops.IsFalse(prune) {
		policy.KeepsRemoved = gitops.Reason{Text: "the Kustomization does not prune", At: source.Of(prune)}
	}
	switch deletion := node.Get(spec, "deletionPolicy"); node.Text(deletion) {
	case "Orphan":
		policy.LeavesOrphans = gitops.Reason{Text: "the Kustomization has deletionPolicy: Orphan", At: source.Of(deletion)}
	case "Delete", "WaitForTermination":
	default:
		policy.LeavesOrphans = policy.KeepsRemoved
	}

	var forced gitops.Reason
	if force := node.Get(spec, "force"); gitops.IsTrue(force) {
		forced = gitops.Reason{Text: "the Kustomization has force: true", At: source.Of(force)}
	}
	policy.Handle = func(object *resource.Resource) gitops.Handling {
		ignored := cmp.Or(marked(object, "ssa", "Ignore"), marked(object, "reconcile", "disabled"))
		kept := cmp.Or(marked(object, "prune", "disabled"), ignored)
		return gitops.Handling{
			Decrypted:    treatedIf(node.Get(spec, "decryption") != nil),
			Substituted:  treatedIf(hasVariables(spec) && !optsOut(object)),
			Method:       gitops.ServerSide,
			Wave:         stageOf(object.Id()),
			NotApplied:   ignored,
			NotUpdated:   marked(object, "ssa", "IfNotPresent"),
			Forced:       cmp.Or(marked(object, "force", "enabled"), forced),
			NotPruned:    kept,
			OutlivesUnit: kept,
		}
	}
	return policy
}

func treatedIf(isTreated bool) gitops.Treatment {
	if isTreated {
		return gitops.Always
	}
	return gitops.Never
}

// hasVariables reports whether a Kustomization has any source of them.
func hasVariables(spec *yaml.Node) bool {
	postBuild := node.Get(spec, "postBuild")
	return !node.IsEmpty(node.Get(postBuild, "substitute")) || !node.IsEmpty(node.Get(postBuild, "substituteFrom")) ||
		node.Text(postBuild, "substituteStrategy") == "Always"
}

// marked finds a label or an annotation that steers kustomize-controller, which ignores the case of its value.
func marked(object *resource.Resource, name, value string) gitops.Reason {
	metadata := node.Get(object.Outline(), "metadata")
	for _, field := range []string{"annotations", "labels"} {
		for key, mark := range node.Entries(node.Get(metadata, field)) {
			written, isFlux := strings.CutPrefix(key.Value, kustomizeGroup+"/")
			if isFlux && written == name && strings.EqualFold(node.Text(mark), value) {
				return gitops.Reason{Text: "it is marked " + name + ": " + value, At: source.Of(mark)}
			}
		}
	}
	return gitops.Reason{}
}

// stageOf returns when a Kustomization applies an object. It waits for each stage before the next.
func stageOf(id resource.ResId) int {
	switch {
	case crd.Is(id.Ref()),
		id.Kind == "Namespace" && id.Group() == "",
		id.Kind == "ClusterRole" && id.Group() == "rbac.authorization.k8s.io":
		return -2
	case strings.HasSuffix(id.Kind, "Class"):
		return -1
	}
	return 0
}
