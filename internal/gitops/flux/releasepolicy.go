package flux

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

func releasePolicy(u *gitops.Unit, spec *yaml.Node) (policy gitops.Policy) {
	if gitops.IsTrue(node.Get(spec, "install", "createNamespace")) {
		policy.CreatesNamespace = node.Text(spec, "targetNamespace")
	}
	method := releaseMethod(spec)
	policy.Handle = func(object *resource.Resource) gitops.Handling {
		var h gitops.Handling
		switch events := eventsOf(object); {
		case u.ChartCRDs[object.Id()]:
			h = handleChartCRD(u, spec, method)
		case events != nil:
			h = handleHook(object, events)
		default:
			h = handleTemplated(object)
		}
		h.Method = method
		return h
	}
	return policy
}

func releaseMethod(spec *yaml.Node) gitops.Method {
	switch upgrade := node.Text(spec, "upgrade", "serverSideApply"); {
	case upgrade == "enabled":
		return gitops.ServerSide
	case upgrade == "disabled", gitops.IsFalse(node.Get(spec, "install", "serverSideApply")):
		return gitops.Written
	}
	return gitops.ServerSideIfNew
}

func handleTemplated(object *resource.Resource) (h gitops.Handling) {
	policy := gitops.Annotation(object, gitops.HelmResourcePolicy)
	if strings.EqualFold(strings.TrimSpace(node.Text(policy)), "keep") {
		h.NotPruned = gitops.Reason{Text: "it has " + gitops.HelmResourcePolicy + ": keep", At: source.Of(policy)}
		h.OutlivesUnit = h.NotPruned
	}
	return h
}

func handleChartCRD(u *gitops.Unit, spec *yaml.Node, method gitops.Method) gitops.Handling {
	kept := gitops.Reason{Text: "Helm leaves what a chart's crds folder has installed", At: u.At()}
	h := gitops.Handling{Phase: gitops.ChartCRDs, NotPruned: kept, OutlivesUnit: kept}
	// With no policy, server-side apply updates them, whatever Flux's manual says.
	switch policy := node.Get(spec, "upgrade", "crds"); {
	case node.Text(policy) == "Skip":
		h.NotUpdated = gitops.Reason{Text: "upgrade.crds is Skip", At: source.Of(policy)}
	case node.Text(policy) != "CreateReplace" && method == gitops.Written:
		h.NotUpdated = gitops.Reason{Text: "upgrade.crds is not CreateReplace", At: source.Of(policy).Or(u.At())}
	}
	return h
}

func handleHook(object *resource.Resource, events []string) gitops.Handling {
	at := source.Of(gitops.Annotation(object, gitops.HelmHook))
	kept := gitops.Reason{Text: "Helm leaves its hooks", At: at}
	h := gitops.Handling{IsHook: true, Phase: gitops.Occasional, NotPruned: kept, OutlivesUnit: kept}
	for _, event := range events {
		switch strings.TrimSpace(event) {
		case "pre-install", "pre-upgrade":
			h.Phase = gitops.PreSync
		case "post-install", "post-upgrade":
			h.Phase = min(h.Phase, gitops.PostSync)
		}
	}
	// Helm too takes a weight that is no number for 0.
	h.Wave, _ = strconv.Atoi(node.Text(gitops.Annotation(object, gitops.HelmHookWeight)))

	policies := gitops.Words(gitops.Annotation(object, gitops.HelmDeletePolicy))
	has := func(wanted string) bool {
		return slices.ContainsFunc(policies, func(policy string) bool { return strings.EqualFold(policy, wanted) })
	}
	h.IsTransient = has("hook-succeeded")
	if policies == nil || has("before-hook-creation") {
		h.Recreated = gitops.Reason{Text: "it is a hook", At: at}
	}
	return h
}

func idsOf(objects []*resource.Resource) map[resource.ResId]bool {
	ids := make(map[resource.ResId]bool, len(objects))
	for _, object := range objects {
		ids[object.Id()] = true
	}
	return ids
}
