package argocd

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Transition implements gitops.Controller.
func (c *Controller) Transition(before, after *gitops.Unit) (t gitops.Transition) {
	was, is := clusterOf(before), clusterOf(after)
	// Without the cluster's Secret, a name may stand for any URL.
	mayBeOne := was != "" && is != "" && isURL(was) != isURL(is)
	if was != is && !mayBeOne {
		to := node.Get(after.Definition.Node(), "spec", "destination")
		at := source.Of(cmp.Or(node.Get(to, "server"), node.Get(to, "name")))
		t.Leaves = gitops.Reason{Text: "the Application goes to another cluster", At: at.Or(after.At())}
	}
	return t
}

func isURL(cluster string) bool { return strings.Contains(cluster, "://") }

// clusterOf is the Destination of a unit, even of one that is not rendered.
func clusterOf(u *gitops.Unit) string {
	if u.Err == nil {
		return u.Destination
	}
	to := node.Get(u.Definition.Node(), "spec", "destination")
	cluster := cmp.Or(strings.TrimRight(node.Text(to, "server"), "/"), node.Text(to, "name"))
	if cluster == instance.LocalServer || cluster == instance.LocalName {
		return ""
	}
	return cluster
}

// ignoring returns the Policy.Ignores of an Application.
func ignoring(spec *yaml.Node, options syncOptions) func(gitops.Applied, yamlpath.Path) (gitops.Reason, bool) {
	isRespected := options.value("RespectIgnoreDifferences") == "true"
	return func(a gitops.Applied, field yamlpath.Path) (gitops.Reason, bool) {
		if a.IsHook {
			return gitops.Reason{Text: "a change of hooks alone starts no sync", At: gitops.PlaceOf(a.Object)}, false
		}
		for _, entry := range node.Items(node.Get(spec, "ignoreDifferences")) {
			switch {
			case !selects(entry, a.Address) || !coversField(entry, field):
			case isRespected:
				return gitops.Reason{Text: "the Application respects its ignoreDifferences", At: source.Of(entry)}, true
			default:
				return gitops.Reason{Text: "a change under ignoreDifferences starts no sync", At: source.Of(entry)}, false
			}
		}
		return gitops.Reason{}, false
	}
}

// selects reports whether an entry of ignoreDifferences is for an object. Of patterns it knows only the lone star.
func selects(entry *yaml.Node, object gitops.Address) bool {
	is := func(field, value, wildcard string) bool {
		written := node.Text(entry, field)
		return written == value || written == wildcard
	}
	return is("group", object.Group, "*") &&
		is("kind", object.Kind, "*") &&
		is("name", object.Name, "") &&
		is("namespace", object.Namespace, "")
}

// coversField goes by the pointers of an entry, and by those of its jq expressions that are plain paths.
func coversField(entry *yaml.Node, field yamlpath.Path) bool {
	written := slices.Concat(node.Items(node.Get(entry, "jsonPointers")), node.Items(node.Get(entry, "jqPathExpressions")))
	return slices.ContainsFunc(written, func(item *yaml.Node) bool {
		ignored, err := yamlpath.Parse(item.Value)
		return err == nil && len(ignored) > 0 && len(ignored) <= len(field) && ignored.Pointer() == field[:len(ignored)].Pointer()
	})
}
