package argocd

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Auditor implements gitops.Controller.
func (c *Controller) Auditor(cluster, _ *gitops.Result) func(*gitops.Audit) {
	installations := newInstallations(cluster)
	return func(a *gitops.Audit) {
		checkFinalizers(a)
		if a.Unit.Kind != "Application" {
			return
		}
		spec := node.Get(a.Unit.Definition.Node(), "spec")
		checkSyncPolicy(a, node.Get(spec, "syncPolicy"))
		checkIgnoreDifferences(a, node.Get(spec, "ignoreDifferences"))
		for _, object := range a.Objects {
			checkAnnotations(a, object)
			checkOptions(a, optionsOfObject(object.Object), onObject)
			checkHandling(a, object)
		}
		installations.enforce(a, spec)
	}
}

func checkFinalizers(a *gitops.Audit) {
	for _, item := range node.Items(node.Get(a.Unit.Definition.Node(), "metadata", "finalizers")) {
		isNear := diag.Nearest(item.Value, finalizers()) != "" || strings.HasPrefix(item.Value, "resources-finalizer.")
		isOfHook := strings.HasPrefix(item.Value, "post-") || strings.HasPrefix(item.Value, "pre-")
		if isNear && !isOfHook && !slices.Contains(finalizers(), item.Value) {
			a.Warn(diag.IgnoredSetting, source.Of(item), "nothing removes the finalizer %s, so a deletion hangs", secret.Shown(item)).
				Hint("did you mean " + finalizer + "?")
		}
	}
}

func checkSyncPolicy(a *gitops.Audit, syncPolicy *yaml.Node) {
	options := optionsOfApplication(syncPolicy)
	checkOptions(a, options, onApplication)
	if metadata := node.Get(syncPolicy, "managedNamespaceMetadata"); !node.IsEmpty(metadata) && options.value("CreateNamespace") != "true" {
		a.Warn(diag.IgnoredSetting, source.Of(metadata), "managedNamespaceMetadata needs CreateNamespace=true").
			Hint("add that to syncOptions")
	}
}

// checkIgnoreDifferences warns only of an entry that nearly selects an object,
// since many are for objects that an Application may or may not have.
func checkIgnoreDifferences(a *gitops.Audit, entries *yaml.Node) {
	for _, entry := range node.Items(entries) {
		if slices.ContainsFunc(a.Objects, func(object gitops.Applied) bool { return selects(entry, object.Address) }) {
			continue
		}
		if field, meant := nearestSelected(entry, a.Objects); field != "" {
			a.Warn(diag.IgnoredSetting, source.Of(node.Get(entry, field)).Or(source.Of(entry)),
				"this entry of ignoreDifferences matches no object").
				Hint("did you mean " + field + ": " + strconv.Quote(meant) + "?")
		}
	}
}

// nearestSelected returns a field that keeps an entry from selecting an object, and what it would have to be.
func nearestSelected(entry *yaml.Node, objects []gitops.Applied) (field, meant string) {
	for _, object := range objects {
		for _, each := range [][2]string{{"group", object.Group}, {"kind", object.Kind}, {"name", object.Name}} {
			field, meant = each[0], each[1]
			written := node.Text(entry, field)
			var isTypo bool
			if field == "group" {
				isTypo = !strings.Contains(written, "*") && node.Text(entry, "kind") == object.Kind && isGroupTypo(written, meant)
			} else {
				isTypo = diag.IsTypo(written, meant)
			}
			if isTypo && selects(node.With(entry, field, node.String(source.Pos{}, meant)), object.Address) {
				return field, meant
			}
		}
	}
	return "", ""
}

// isGroupTypo takes a group that is left out, has its version, or is a name for the core group.
func isGroupTypo(written, group string) bool {
	return written == "" ||
		group == "" && !strings.Contains(written, ".") ||
		strings.HasPrefix(written, group+"/") ||
		strings.HasPrefix(group, written+".") ||
		diag.IsTypo(written, group)
}

func checkAnnotations(a *gitops.Audit, object gitops.Applied) {
	isSame := func(a, b string) bool { return a == b }
	domain := strings.TrimSuffix(annotationPrefix, "/")
	names := []string{"hook", "hook-delete-policy", "sync-options", "sync-wave", "compare-options"}
	a.CheckKeys(object, "annotations", domain, names...)
	for _, name := range names {
		label := node.Get(object.Object.Outline(), "metadata", "labels", annotationPrefix+name)
		if label != nil && gitops.Annotation(object.Object, annotationPrefix+name) == nil {
			a.Warn(diag.IgnoredSetting, source.Of(label), "Argo CD reads %s only as an annotation", annotationPrefix+name).
				Hint("move it there")
		}
	}

	effect := ""
	if object.NotApplied.Holds() {
		effect = ", so the object is never applied"
	}
	hooks := []string{"Skip"}
	for _, each := range hookTypes() {
		hooks = append(hooks, each.name)
	}
	a.CheckWords(object, hookKey, hooks, isSame, effect)
	a.CheckWords(object, gitops.HelmHook, gitops.HelmEvents(), isSame, effect)
	a.CheckWords(object, deletePolicyKey, []string{"BeforeHookCreation", "HookSucceeded", "HookFailed"}, isSame, "")
	a.CheckHelmAnnotations(object, isSame)

	if wave := gitops.Annotation(object.Object, waveKey); wave != nil && wave.Value != "" && !strings.Contains(wave.Value, "${") {
		if _, err := strconv.Atoi(wave.Value); err != nil {
			a.Warn(diag.IgnoredSetting, source.Of(wave), "the wave is no integer, and counts as 0").
				Hint(`write one in quotes, such as "-1"`)
		}
	}
}

// checkHandling finds the objects that no sync can apply, and those that every sync empties.
func checkHandling(a *gitops.Audit, object gitops.Applied) {
	at := gitops.PlaceOf(object.Object)
	id := object.Object.Id()
	force := optionsOfObject(object.Object).reason("Force", "true")
	switch {
	case object.NotApplied.Holds():
	case object.Group == "kustomize.config.k8s.io":
		a.Refuse(diag.FailingSync, at, "Argo CD takes this %s for an object, and no cluster has that kind", id.Kind).
			Also(a.Unit.At(), "this Application reads plain files").
			Hint("point the Application at the file's folder, with no directory block, or name the file under directory.exclude")
	case object.Method == gitops.ServerSide && force.Holds():
		a.Refuse(diag.FailingSync, force.At, "Force=true does not go with server-side apply, in %s", id).
			Hint("add Replace=true or ServerSideApply=false, or remove Force=true")
	case object.Method == gitops.Written && object.Kind == "Job" && !object.IsHook && !object.Recreated.Holds():
		a.Warn(diag.FailingSync, at, "%s cannot be replaced once it exists, even unchanged", id).
			Also(a.Unit.At(), "it is applied by this unit").
			Hint("give it the sync options Force=true,Replace=true, or make it a hook")
	case object.Recreated.Holds() && !object.IsHook && object.Kind == "PersistentVolumeClaim":
		a.Warn(diag.EmptiedClaim, object.Recreated.At, "%s", id)
	}
}
