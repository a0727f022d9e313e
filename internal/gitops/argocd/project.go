package argocd

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// enforcement holds one Application to its project.
type enforcement struct {
	*gitops.Audit
	*rules
	argo *installation
	// name is that of the project.
	name        string
	spec        *yaml.Node
	destination instance.Cluster
}

// enforce leaves a project that is missing to the check of references.
func (all *installations) enforce(a *gitops.Audit, spec *yaml.Node) {
	own := place{namespace: a.Unit.Namespace}
	if definer := a.Unit.Definer(); definer != nil {
		own.cluster = definer.Cluster()
	}
	name := cmp.Or(node.Text(spec, "project"), "default")
	argo := all.serving(own, name)
	if argo == nil {
		return
	}
	project := argo.projects[name]
	// Without a namespace of its own, an Application is wherever someone applies it.
	isElsewhere := own.namespace != argo.namespace && a.Unit.Definition.Id().Namespace != ""
	if isElsewhere {
		checkWatched(a, argo)
	}
	// A global project adds rules to others, by their labels.
	if project == nil || isUnsettled(project) || node.Text(argo.config, "globalProjects") != "" {
		return
	}

	e := enforcement{Audit: a, rules: &rules{project: project}, argo: argo, name: name, spec: spec}
	e.destination = argo.resolve(node.Get(spec, "destination"))
	if isElsewhere && !e.admitsFrom(own.namespace) {
		at := source.Of(node.Get(a.Unit.Definition.Node(), "metadata", "namespace"))
		e.refuse(at, "sourceNamespaces", "Applications in the namespace %s", own.namespace)
	}
	e.checkSources()
	e.checkDestinations()
	e.checkKinds()
	e.checkCreateNamespace(all)
}

// isUnsettled reports whether a tree holds something that is not filled in, or that messages must not show.
func isUnsettled(n *yaml.Node) bool {
	if n == nil {
		return false
	}
	isOpen := strings.Contains(n.Value, "${") || strings.Contains(n.Value, "{{") || strings.Contains(n.Value, "<no value>") || secret.Is(n)
	return isOpen || slices.ContainsFunc(n.Content, isUnsettled)
}

// checkWatched is for an Application outside Argo CD's namespace.
func checkWatched(a *gitops.Audit, argo *installation) {
	const key = "application.namespaces"
	setting := node.Get(argo.parameters, key)
	if argo.parameters == nil || !argo.isCertain || isUnsettled(setting) {
		return
	}
	if new(rules).hasNamespace(gitops.Words(setting), a.Unit.Namespace) {
		return
	}
	at := source.Of(node.Get(a.Unit.Definition.Node(), "metadata", "namespace"))
	a.Warn(diag.IgnoredSetting, at, "Argo CD does not look for Applications in this namespace").
		Also(source.Of(cmp.Or(setting, argo.parameters)), key+" leaves it out").
		Hint("move the Application to " + argo.namespace + ", or add the namespace there")
}

func (e *enforcement) refuse(at source.Pos, field, format string, args ...any) {
	e.explain(e.Refuse(diag.ForbiddenByProject, at, "%s does not allow "+format, append([]any{e.name}, args...)...), field)
}

func (e *enforcement) explain(problem *diag.Problem, field string) {
	at := source.Of(e.list(field)).Or(source.Of(node.Get(e.project, "kind")))
	hint := "change this, or allow it under " + field + " of the project"
	if strings.HasSuffix(field, "Blacklist") {
		hint = "remove this, or take it out of " + field + " of the project"
	}
	problem.Also(at, "the project says so here").Hint(hint)
}

func (e *enforcement) checkSources() {
	sources := node.Items(node.Get(e.spec, "sources"))
	if len(sources) == 0 {
		sources = []*yaml.Node{cmp.Or(node.Get(e.spec, "sourceHydrator", "drySource"), node.Get(e.spec, "source"))}
	}
	for _, each := range sources {
		url := node.Get(each, "repoURL")
		if node.Text(url) != "" && !isUnsettled(url) && !e.allowsSource(url.Value, e.argo.repositories[e.name]) {
			e.refuse(source.Of(url), "sourceRepos", "the source %s", redact.URL(url.Value))
		}
	}
}

func (e *enforcement) checkDestinations() {
	written := node.Get(e.spec, "destination")
	if written == nil || isUnsettled(written) || e.destination.Project == e.name {
		return
	}
	own := node.Text(written, "namespace")
	if !e.allowsDestination(e.destination, own) {
		at, what := node.Get(written, "namespace"), "the namespace "+own
		if !e.knowsCluster(e.destination) {
			at, what = cmp.Or(node.Get(written, "server"), node.Get(written, "name")), "this cluster"
		} else if own == "" {
			what = "a destination without a namespace"
		}
		e.refuse(source.Of(at).Or(source.Of(written)), "destinations", "%s", what)
		return
	}

	seen := map[string]bool{own: true}
	for _, object := range e.Objects {
		namespace := node.Get(object.Object.Outline(), "metadata", "namespace")
		if !isSynced(object) || object.Scope != gitops.Namespaced || seen[object.Namespace] || isUnsettled(namespace) {
			continue
		}
		seen[object.Namespace] = true
		if !e.allowsDestination(e.destination, object.Namespace) {
			e.refuse(source.Of(namespace), "destinations", "the namespace %s", object.Namespace)
		}
	}
}

func isSynced(object gitops.Applied) bool {
	return !object.NotApplied.Holds() && object.Phase != gitops.Occasional
}

// checkKinds reports the first object of each kind.
func (e *enforcement) checkKinds() {
	refused := map[[2]string]bool{}
	for _, object := range e.Objects {
		kind := [2]string{object.Group, object.Kind}
		if !isSynced(object) || refused[kind] {
			continue
		}
		if field := e.forbidding(object.Address, object.Scope); field != "" {
			refused[kind] = true
			e.refuse(gitops.PlaceOf(object.Object), field, "%s", object.Object.Id())
		}
	}
}

func (e *enforcement) checkCreateNamespace(all *installations) {
	namespace := e.Unit.Policy().CreatesNamespace
	field := e.forbidding(gitops.Address{Kind: "Namespace", Name: namespace}, gitops.ClusterScoped)
	if namespace == "" || field == "" || isUnsettled(node.Get(e.spec, "destination")) {
		return
	}
	syncPolicy := node.Get(e.spec, "syncPolicy")
	_, at := optionsOfApplication(syncPolicy).find("CreateNamespace")
	if !node.IsEmpty(node.Get(syncPolicy, "managedNamespaceMetadata")) {
		e.refuse(at, field, "the Namespace %s, whose metadata the Application manages", namespace)
		return
	}
	wanted := place{e.Unit.Cluster(), namespace}
	isThere := namespace == "default" ||
		strings.HasPrefix(namespace, "kube-") ||
		namespace == e.Unit.Namespace ||
		namespace == e.argo.namespace
	if !isThere && !all.namespaces()[wanted] && all.creators()[wanted] < 2 {
		problem := e.Warn(diag.ForbiddenByProject, at, "%s does not allow the Namespace %s, and nothing else makes it", e.name, namespace)
		e.explain(problem, field)
	}
}
