package flux

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
)

// Transition implements gitops.Controller.
func (c *Controller) Transition(before, after *gitops.Unit) (t gitops.Transition) {
	was, is := specNode(before), specNode(after)
	if configOf(was) != configOf(is) {
		t.Leaves = gitops.Reason{
			Text: "the " + after.Kind + " has another kubeConfig",
			At:   source.Of(node.Get(is, "kubeConfig")).Or(after.At()),
		}
		return t
	}
	if !isHelmRelease(after.Definition.Id()) {
		return t
	}

	old, now := installationOf(before), installationOf(after)
	uninstalls := func(what string, at source.Pos) gitops.Reason {
		return gitops.Reason{Text: "Flux uninstalls a release that gets " + what, At: at.Or(after.At())}
	}
	placeOf := func(field string) source.Pos { return source.Of(node.Get(is, field)) }
	changesChart := old.chart != "" && now.chart != "" && old.chart != now.chart
	staysInPlace := updatesInPlace(was) && updatesInPlace(is)
	switch {
	case old.namespace != now.namespace:
		t.Reinstalls = uninstalls("another targetNamespace", placeOf("targetNamespace"))
		t.Strands = true
	case old.name != now.name:
		t.Reinstalls = uninstalls("another name", placeOf("releaseName").Or(placeOf("targetNamespace")))
	case old.storage != now.storage:
		t.Reinstalls = uninstalls("another storageNamespace", placeOf("storageNamespace"))
	case changesChart && !staysInPlace:
		t.Reinstalls = uninstalls("a chart of another name", source.Of(node.Get(is, "chart", "spec", "chart")).Or(placeOf("chartRef")))
	default:
		t.IgnoresFiles = awaitsVersion(before, after)
	}
	return t
}

func specNode(u *gitops.Unit) *yaml.Node { return node.Get(u.Definition.Node(), "spec") }

// configOf names the object through which a unit reaches its cluster.
func configOf(spec *yaml.Node) string {
	return cmp.Or(node.Text(spec, "kubeConfig", "secretRef", "name"), node.Text(spec, "kubeConfig", "configMapRef", "name"))
}

func updatesInPlace(spec *yaml.Node) bool {
	return node.Text(spec, "upgrade", "chartNameChangeStrategy") == "InPlaceUpdate"
}

// installation is what tells one Helm release from another.
type installation struct {
	name, namespace, storage string
	// chart is empty if it is not known.
	chart string
}

func installationOf(u *gitops.Unit) installation {
	spec := specNode(u)
	names := releaseSpec{
		ReleaseName:     settings.Text{Value: node.Text(spec, "releaseName")},
		TargetNamespace: settings.Text{Value: node.Text(spec, "targetNamespace")},
	}
	return installation{
		name:      names.name(u.Name),
		namespace: cmp.Or(names.TargetNamespace.Value, u.Namespace),
		storage:   cmp.Or(node.Text(spec, "storageNamespace"), u.Namespace),
		chart:     cmp.Or(u.Chart.Name, publishedName(u)),
	}
}

// publishedName returns the name under which a release's chart is published, for one that is not at hand.
func publishedName(u *gitops.Unit) string {
	if chart := chartSpecOf(u); node.Text(chart, "sourceRef", "kind") == "HelmRepository" {
		return path.Base(node.Text(chart, "chart"))
	}
	if url := node.Text(referredSpec(u, "OCIRepository"), "url"); url != "" {
		return path.Base(strings.TrimSuffix(url, "/"))
	}
	return ""
}

// chartSpecOf returns the spec of the HelmChart of a release, or nil.
func chartSpecOf(u *gitops.Unit) *yaml.Node {
	return cmp.Or(node.Get(specNode(u), "chart", "spec"), referredSpec(u, "HelmChart"))
}

// referredSpec returns the spec of what the chartRef names, if that is of a kind.
func referredSpec(u *gitops.Unit, kind string) *yaml.Node {
	name := node.Text(specNode(u), "chartRef", "name")
	for _, object := range u.Consulted() {
		if object.Id().Kind == kind && object.Id().Name == name {
			return node.Get(object.Node(), "spec")
		}
	}
	return nil
}

// awaitsVersion holds if source-controller does not package a chart from git again.
func awaitsVersion(before, after *gitops.Unit) gitops.Reason {
	was, is := chartSpecOf(before), chartSpecOf(after)
	kind := node.Text(is, "sourceRef", "kind")
	switch {
	case was == nil || kind != "GitRepository" && kind != "Bucket":
	case node.Text(is, "reconcileStrategy") == "Revision" || lineage.Fingerprint(was) != lineage.Fingerprint(is):
	case after.Chart.Name != "" && before.Chart == after.Chart:
		return gitops.Reason{
			Text: "the version in Chart.yaml is the same, and the reconcileStrategy is not Revision",
			At:   source.Of(node.Get(is, "chart")),
		}
	}
	return gitops.Reason{}
}
