package argocd

import (
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/yaml/node"
)

// rules reads an AppProject. What kply cannot tell, such as the outcome of a pattern that costs too much, it allows.
type rules struct {
	project  *yaml.Node
	matching matchcost.Meter
	// hasGivenUp means that a pattern was not tried.
	hasGivenUp bool
}

func (r *rules) list(field string) *yaml.Node { return node.Get(r.project, "spec", field) }

func (r *rules) texts(field string) (texts []string) {
	for _, item := range node.Items(r.list(field)) {
		texts = append(texts, item.Value)
	}
	return texts
}

func isDenial(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// matches takes a glob, which a ! before it turns around. A bad one matches nothing.
func (r *rules) matches(pattern, text string, separators ...rune) bool {
	glob, isTurned := strings.CutPrefix(pattern, "!")
	if glob == text || pattern == "*" {
		return !isTurned
	}
	compiled, err := matchcost.CompileGobwas(glob, &r.matching, separators...)
	found := false
	if err == nil {
		found, err = compiled.Match(text)
	}
	r.hasGivenUp = r.hasGivenUp || errors.Is(err, matchcost.ErrTooCostly)
	return found != isTurned
}

// allowsSource also takes the repositories that Secrets give to the project.
func (r *rules) allowsSource(repository string, own []string) bool {
	repository = normalized(repository)
	isAllowed := false
	for _, pattern := range slices.Concat(r.texts("sourceRepos"), own) {
		glob, isDenied := strings.CutPrefix(pattern, "!")
		glob = normalized(glob)
		if isDenied {
			glob = "!" + glob
		}
		switch {
		case r.matches(glob, repository, '/') || gitops.IsMasked(pattern):
			isAllowed = true
		case isDenied:
			return r.hasGivenUp
		}
	}
	return isAllowed || r.hasGivenUp
}

// normalized returns a repository, or a pattern for some, as a project compares it. A slash at its end counts.
func normalized(repository string) string {
	repository = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(repository)), ".git")
	if strings.Contains(repository, "@") && !strings.Contains(repository, "://") {
		return strings.Replace(repository, ":", "/", 1)
	}
	return strings.TrimPrefix(repository, "ssh://")
}

// matchesCluster reports how the server and the name of a destination fit.
// A part of the cluster that is not known fits any that is written.
func (r *rules) matchesCluster(rule *yaml.Node, cluster instance.Cluster) (byServer, byName bool) {
	fits := func(field, value string) bool {
		pattern := node.Text(rule, field)
		return pattern != "" && (value == "" || r.matches(pattern, value))
	}
	return fits("server", cluster.Server), fits("name", cluster.Name)
}

func (r *rules) knowsCluster(cluster instance.Cluster) bool {
	return slices.ContainsFunc(node.Items(r.list("destinations")), func(rule *yaml.Node) bool {
		byServer, byName := r.matchesCluster(rule, cluster)
		return byServer || byName
	})
}

func (r *rules) allowsDestination(cluster instance.Cluster, namespace string) bool {
	isAllowed := false
	for _, rule := range node.Items(r.list("destinations")) {
		byServer, byName := r.matchesCluster(rule, cluster)
		byNamespace := r.matches(node.Text(rule, "namespace"), namespace)
		denies := func(field string, fits bool) bool { return !fits && isDenial(node.Text(rule, field)) }
		isOnServer := byServer && (cluster.Server != "" || node.Text(rule, "server") == "*")
		switch {
		case (byServer || byName) && byNamespace:
			isAllowed = true
		case denies("name", byName), denies("server", byServer) && byNamespace, denies("namespace", byNamespace) && isOnServer:
			return r.hasGivenUp
		}
	}
	return isAllowed || r.hasGivenUp
}

// forbidding returns the list that keeps an object out, or "". A kind of unknown scope must be kept out as either.
func (r *rules) forbidding(object gitops.Address, scope gitops.Scope) (field string) {
	has := func(field string) bool {
		return slices.ContainsFunc(node.Items(r.list(field)), func(rule *yaml.Node) bool { return namesKind(rule, object) })
	}
	switch {
	case scope == gitops.UnknownScope && r.forbidding(object, gitops.ClusterScoped) == "":
		return ""
	case scope == gitops.ClusterScoped && has("clusterResourceBlacklist"):
		return "clusterResourceBlacklist"
	case scope == gitops.ClusterScoped && !has("clusterResourceWhitelist"):
		return "clusterResourceWhitelist"
	case scope == gitops.ClusterScoped:
		return ""
	case has("namespaceResourceBlacklist"):
		return "namespaceResourceBlacklist"
	case node.IsList(r.list("namespaceResourceWhitelist")) && !has("namespaceResourceWhitelist"):
		return "namespaceResourceWhitelist"
	}
	return ""
}

func namesKind(rule *yaml.Node, object gitops.Address) bool {
	fits := func(field, value string) bool {
		found, _ := path.Match(node.Text(rule, field), value) // A bad pattern matches nothing.
		return found
	}
	return fits("group", object.Group) && fits("kind", object.Kind) && (node.Text(rule, "name") == "" || fits("name", object.Name))
}

func (r *rules) admitsFrom(namespace string) bool {
	return r.hasNamespace(r.texts("sourceNamespaces"), namespace)
}

// hasNamespace takes globs, and regular expressions between slashes.
func (r *rules) hasNamespace(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if len(pattern) < 2 || pattern[0] != '/' || pattern[len(pattern)-1] != '/' {
			return r.matches(pattern, namespace) || r.hasGivenUp
		}
		// Argo CD also knows lookahead, which Go does not.
		expression, err := matchcost.Compile(pattern[1 : len(pattern)-1])
		return err != nil ||
			r.matching.Spend(expression.Compiling+expression.Finding(namespace)) != nil ||
			expression.MatchString(namespace)
	})
}
