package argocd

import (
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

const (
	hookKey         = annotationPrefix + "hook"
	deletePolicyKey = annotationPrefix + "hook-delete-policy"
)

// hookType is a phase of a sync, with the events of Helm that stand for it.
type hookType struct {
	name   string
	phase  gitops.Phase
	events []string
}

// hookTypes lists the earliest first.
func hookTypes() []hookType {
	return []hookType{
		{"PreSync", gitops.PreSync, []string{"pre-install", "pre-upgrade"}},
		{"Sync", gitops.Sync, nil},
		{"PostSync", gitops.PostSync, []string{"post-install", "post-upgrade"}},
		{"SyncFail", gitops.Occasional, nil},
		{"PreDelete", gitops.Occasional, []string{"pre-delete"}},
		{"PostDelete", gitops.Occasional, []string{"post-delete"}},
	}
}

// handleHook returns what follows from the annotations that make an object a hook, if it has any.
func handleHook(object *resource.Resource) (h gitops.Handling) {
	own := gitops.Annotation(object, hookKey)
	helms := gitops.Annotation(object, gitops.HelmHook)
	at := source.Of(own).Or(source.Of(helms))
	h.IsHook = isHook(object.Outline())
	if own != nil && !h.IsHook {
		h.NotApplied = gitops.Reason{Text: "its hook is Skip", At: at}
	}
	if !h.IsHook {
		return h
	}

	names, events := gitops.Words(own), gitops.Words(helms)
	types := hookTypes()
	i := slices.IndexFunc(types, func(t hookType) bool { return slices.Contains(names, t.name) })
	if i < 0 {
		i = slices.IndexFunc(types, func(t hookType) bool {
			return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(t.events, event) })
		})
	}
	if i < 0 {
		h.Phase = gitops.Occasional
		h.NotApplied = gitops.Reason{Text: "Argo CD runs no such hook", At: at}
	} else {
		h.Phase = types[i].phase
	}
	h.NotPruned = gitops.Reason{Text: "Argo CD prunes no hook", At: at}

	policies := slices.Concat(gitops.Words(gitops.Annotation(object, deletePolicyKey)),
		gitops.Words(gitops.Annotation(object, gitops.HelmDeletePolicy)))
	has := func(ownName, helmName string) bool {
		return slices.Contains(policies, ownName) || slices.Contains(policies, helmName)
	}
	h.IsTransient = has("HookSucceeded", "hook-succeeded")
	if has("BeforeHookCreation", "before-hook-creation") || !h.IsTransient && !has("HookFailed", "hook-failed") {
		h.Recreated = gitops.Reason{Text: "it is a hook", At: at}
	}
	return h
}
