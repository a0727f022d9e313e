package argocd

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	annotationPrefix = "argocd.argoproj.io/"
	optionsKey       = annotationPrefix + "sync-options"
	waveKey          = annotationPrefix + "sync-wave"

	finalizer = "resources-finalizer.argocd.argoproj.io"
)

// Policy implements gitops.Controller.
func (c *Controller) Policy(u *gitops.Unit) gitops.Policy {
	spec := node.Get(u.Definition.Node(), "spec")
	syncPolicy := node.Get(spec, "syncPolicy")
	if u.Kind == "ApplicationSet" {
		return setPolicy(u, syncPolicy)
	}

	own := optionsOfApplication(syncPolicy)
	policy := gitops.Policy{
		SparesAdopted: true,
		Handle:        func(object *resource.Resource) gitops.Handling { return handle(object, own) },
		Ignores:       ignoring(spec, own),
	}
	automated := node.Get(syncPolicy, "automated")
	at := source.Of(automated).Or(u.At())
	if !gitops.IsTrue(node.Get(automated, "prune")) || gitops.IsFalse(node.Get(automated, "enabled")) {
		policy.KeepsRemoved = gitops.Reason{Text: "the Application prunes only when someone asks it to", At: at}
	}
	if !gitops.IsTrue(node.Get(automated, "allowEmpty")) {
		policy.KeepsLast = gitops.Reason{Text: "the Application is left empty, and prunes then only with allowEmpty", At: at}
	}
	if !hasFinalizer(u.Definition) {
		policy.LeavesOrphans = gitops.Reason{Text: "the Application has no finalizer", At: u.At()}
	}
	if own.value("CreateNamespace") == "true" {
		policy.CreatesNamespace = node.Text(spec, "destination", "namespace")
	}
	return policy
}

func finalizers() []string {
	return []string{finalizer, finalizer + "/background", finalizer + "/foreground"}
}

func hasFinalizer(definition *resource.Resource) bool {
	written := node.Items(node.Get(definition.Node(), "metadata", "finalizers"))
	return slices.ContainsFunc(written, func(item *yaml.Node) bool { return slices.Contains(finalizers(), item.Value) })
}

// setPolicy is that of an ApplicationSet, whose objects are its Applications.
func setPolicy(u *gitops.Unit, syncPolicy *yaml.Node) (policy gitops.Policy) {
	setting := node.Get(syncPolicy, "applicationsSync")
	mode := node.Text(setting)
	because := gitops.Reason{Text: "the ApplicationSet has applicationsSync: " + mode, At: source.Of(setting)}
	if mode == "create-only" || mode == "create-update" {
		policy.KeepsRemoved = because
		// Without a finalizer, the garbage collector takes the Applications with their owner.
		if hasFinalizer(u.Definition) {
			policy.LeavesOrphans = because
		}
	}
	var h gitops.Handling
	if mode == "create-only" || mode == "create-delete" {
		h.NotUpdated = because
	}
	policy.Handle = func(*resource.Resource) gitops.Handling { return h }
	return policy
}

func handle(object *resource.Resource, ofApplication syncOptions) gitops.Handling {
	own := optionsOfObject(object)
	options := slices.Concat(own, ofApplication)
	h := handleHook(object)
	h.Wave = waveOf(object)
	h.Decrypted = gitops.ByPlugin
	h.Substituted = gitops.ByPlugin

	switch {
	case own.value("Replace") == "true" || ofApplication.value("Replace") == "true":
		h.Method = gitops.Written
	case options.value("ServerSideApply") == "true":
		h.Method = gitops.ServerSide
	default:
		h.Method = gitops.ClientSide
	}
	switch force := own.reason("Force", "true"); {
	case h.Method == gitops.ClientSide:
		h.Forced = force
	case h.Method == gitops.Written && force.Holds():
		h.Recreated = cmp.Or(h.Recreated, gitops.Reason{Text: "it has Force=true and Replace=true", At: force.At})
	}

	h.NotPruned = cmp.Or(h.NotPruned, options.reason("Prune", "false"), options.reason("Prune", "confirm"))
	h.OutlivesUnit = cmp.Or(options.reason("Delete", "false"), options.reason("Delete", "confirm"))
	if keep := gitops.Annotation(object, gitops.HelmResourcePolicy); node.Text(keep) == "keep" {
		h.OutlivesUnit = gitops.Reason{Text: "it has " + gitops.HelmResourcePolicy + ": keep", At: source.Of(keep)}
	}
	if crd.Is(object.Id().Ref()) {
		h.NotPruned = gitops.Reason{Text: "Argo CD deletes no CRD", At: gitops.PlaceOf(object)}
		h.OutlivesUnit = h.NotPruned
	}
	return h
}

func waveOf(object *resource.Resource) int {
	for _, key := range []string{waveKey, gitops.HelmHookWeight} {
		wave, err := strconv.Atoi(node.Text(gitops.Annotation(object, key)))
		if err == nil {
			return wave
		}
	}
	return 0
}

// syncOption is one NAME=VALUE.
type syncOption struct {
	text string
	at   source.Pos
}

// syncOptions holds the options that take precedence first.
type syncOptions []syncOption

func optionsOfApplication(syncPolicy *yaml.Node) (options syncOptions) {
	for _, item := range node.Items(node.Get(syncPolicy, "syncOptions")) {
		options = append(options, syncOption{item.Value, source.Of(item)})
	}
	return options
}

func optionsOfObject(object *resource.Resource) (options syncOptions) {
	annotation := gitops.Annotation(object, optionsKey)
	for _, word := range gitops.Words(annotation) {
		options = append(options, syncOption{word, source.Of(annotation)})
	}
	return options
}

func (all syncOptions) find(name string) (value string, at source.Pos) {
	for _, option := range all {
		if written, value, _ := strings.Cut(option.text, "="); written == name {
			return value, option.at
		}
	}
	return "", source.Pos{}
}

func (all syncOptions) value(name string) string {
	value, _ := all.find(name)
	return value
}

func (all syncOptions) reason(name, wanted string) gitops.Reason {
	if value, at := all.find(name); value == wanted {
		return gitops.Reason{Text: "it has the sync option " + name + "=" + wanted, At: at}
	}
	return gitops.Reason{}
}
