package randomtree

// One step puts a label in many maps of an object, and kustomize links them.
// This file has those maps, and the edits that write to, replace, grow and
// restate them and the lists that they lie in.

import "strings"

// selectingKinds get labels in more places than their own metadata.
var selectingKinds = []string{"Deployment", "StatefulSet", "Service", "NetworkPolicy"}

func (g *generator) oftenForLabels(percent int) int {
	if g.aboutLabels {
		return 85
	}
	return percent
}

// some returns a flow list of one to three items.
func (g *generator) some(item func() string) string {
	items := make([]string, 1+g.IntN(3))
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// labelValue is often the value that a label has already.
func (g *generator) labelValue() string { return g.pick("one", "one", "two", g.text()) }

func (g *generator) labelSelector() string {
	return "{matchLabels: " + g.pick(g.pairs(g.labelValue), "{role: front}", "{}") + "}"
}

// policy has lists that a patch replaces whole.
func (g *generator) policy() string {
	rules := func(peers string) string {
		return g.some(func() string {
			return "{" + peers + ": " + g.some(func() string { return "{podSelector: " + g.labelSelector() + "}" }) + "}"
		})
	}
	return "spec:\n  podSelector: " + g.labelSelector() + "\n" +
		g.maybe(70, "  ingress: "+rules("from")+"\n") + g.maybe(30, "  egress: "+rules("to")+"\n")
}

// spread is a list that a patch merges by two keys, and so can grow and reorder.
func (g *generator) spread() string {
	keys := []string{"zone", "host", "rack"}
	order := g.Perm(len(keys))
	return "topologySpreadConstraints: " + g.some(func() string {
		key := keys[order[0]]
		order = order[1:]
		return "{topologyKey: " + key + g.maybe(70, ", whenUnsatisfiable: DoNotSchedule") + ", labelSelector: " + g.labelSelector() + "}"
	}) + "\n"
}

func (g *generator) affinity() string {
	return "affinity:\n  podAntiAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution: " +
		g.some(func() string { return "{topologyKey: host, labelSelector: " + g.labelSelector() + "}" }) + "\n"
}

// labelEdit returns what a merge patch may hold for a map of labels.
func (g *generator) labelEdit() string {
	return g.pick(g.pairs(g.labelValue), g.pairs(g.labelValue), g.pairs(g.labelValue), g.pairs(g.scalar),
		"{"+g.key()+": null}", "{$patch: replace, "+g.key()+": "+g.labelValue()+"}", "null")
}

// labelPatch returns the spec of a merge patch for one of selectingKinds.
func (g *generator) labelPatch(o object) string {
	switch o.kind {
	case "Service":
		return "spec:\n  selector: " + g.labelEdit() + "\n"
	case "NetworkPolicy":
		return g.pick(g.policy(), "spec:\n  podSelector: {matchLabels: "+g.labelEdit()+"}\n")
	}
	// In any order, since kustomize goes by that of the keys.
	parts := []string{
		g.maybe(50, "  selector: {matchLabels: "+g.labelEdit()+"}\n"),
		g.maybe(15, "  volumeClaimTemplates: [{metadata: {name: data, labels: "+g.pairs(g.labelValue)+"}}]\n"),
		"  template:\n" + g.maybe(50, "    metadata: {"+g.pick("labels", "labels", "annotations")+": "+g.labelEdit()+"}\n") +
			"    spec:\n      " + indent("priority: 1\n"+g.maybe(50, g.spread())+g.maybe(25, g.affinity()), 6) + "\n",
	}
	g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return "spec:\n" + strings.Join(parts, "")
}

// labelPaths returns targets of replacements in and around the labels of an object.
func labelPaths(o object) []string {
	paths := []string{"metadata.labels.app", "metadata.annotations.app"}
	switch o.kind {
	case "Service":
		return append(paths, "spec.selector.app")
	case "NetworkPolicy":
		return append(paths, "spec.podSelector.matchLabels.app", "spec.ingress.*.from.*.podSelector.matchLabels.app")
	}
	return append(paths, "spec.selector.matchLabels.app", "spec.template.spec.topologySpreadConstraints.*.labelSelector.matchLabels.app")
}
