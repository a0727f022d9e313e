package advice

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// selectors warns of labels that change what a selector picks.
func (x *Build) selectors() {
	if !slices.ContainsFunc(x.objects, (*object).wasLabelled) {
		return
	}
	for _, o := range x.objects {
		if kind := o.Id().Kind; kind == "PersistentVolumeClaim" || kind == "CustomResourceDefinition" {
			continue
		}
		index := x.selectable().by(o)
		for _, keys := range [][]string{
			{"selector"}, {"selector", "matchLabels"}, {"podSelector", "matchLabels"}, {"endpointSelector", "matchLabels"},
			{"workloadSelector", "labels"}, {"workloadSelector", "matchLabels"},
		} {
			x.selector(x.labelsAt(o, yamlpath.Of("spec").Key(keys...)), index)
		}
		for f := range field.Of(o.Resource) {
			if (f.Key == "selector" || f.Key == "podSelector" || f.Key == "labelSelector") && !looksElsewhere(f.Holder) {
				x.selector(x.expressionsAsLabels(o, f.Value), index)
			}
		}
		x.peers(o, index)
	}
}

// selectable holds the labels of a build's pods and Services.
type selectable struct{ pods, services labelIndex }

func (x *Build) indexLabels() selectable {
	s := selectable{labelIndex{}, labelIndex{}}
	for _, o := range x.objects {
		for _, path := range podLabelPaths(o) {
			s.pods.add(x.labelsAt(o, path))
		}
		if o.Id().Kind == "Service" {
			s.services.add(x.labelsAt(o, yamlpath.Of("metadata", "labels")))
		}
	}
	return s
}

// by returns those that the selectors of o pick from.
func (s selectable) by(o *object) labelIndex {
	if kind := o.Id().Kind; kind == "ServiceMonitor" || kind == "VMServiceScrape" {
		return s.services
	}
	return s.pods
}

// looksElsewhere reports whether the selector in a map may be for other namespaces.
func looksElsewhere(holder *yaml.Node) bool {
	return !node.IsNull(node.Get(holder, "namespaceSelector")) || !node.IsEmpty(node.Get(holder, "namespaces"))
}

// selector warns if s picked something of the build without the labels, and with them picks nothing, or more.
func (x *Build) selector(s *labelSet, index labelIndex) {
	meant := index.first(s.before, s.namespace, s.wasFor)
	if meant == nil {
		if s.of.Id().Kind == "Service" {
			x.redirected(s, index)
		}
		return
	}
	if index.first(s.now, s.namespace, func(l *labelSet) bool { return l.hasAll(s.now) }) == nil {
		// Only labels are to blame if they have set every key that differs.
		var cause *yaml.Node
		var blamed string
		for _, key := range s.keys {
			if s.now[key] == meant.now[key] {
				continue
			}
			by := cmp.Or(s.setBy[key], meant.setBy[key])
			if by == nil {
				return
			}
			cause = cmp.Or(cause, by)
			blamed = cmp.Or(blamed, key)
		}
		x.Warn(diag.BrokenSelector, source.Of(cause), "with the label %s, %s no longer selects %s", blamed, s.of, meant.of).
			Also(source.Of(s.node), "this is the selector").Also(source.Of(meant.node), "these labels do not fit it")
		return
	}
	for _, key := range s.keys {
		if s.setBy[key] == nil || s.before[key] == "" || s.of.Id().Kind != "Service" {
			continue
		}
		isStranger := func(l *labelSet) bool {
			return l.hasAll(s.now) && l.setBy[key] != nil && !l.hadAll(s.before)
		}
		if other := index.first(s.now, s.namespace, isStranger); other != nil {
			x.Warn(diag.BrokenSelector, source.Of(s.setBy[key]), "with the label %s, %s selects %s too", key, s.of, other.of).
				Also(source.Of(s.node), "this is the selector").Hint("use another key: this one tells the pods apart")
			return
		}
	}
}

// redirected warns of a Service for pods of no build, which a label has turned to others that are in this one.
func (x *Build) redirected(s *labelSet, pods labelIndex) {
	for _, key := range s.keys {
		hadOtherValue := func(l *labelSet) bool { return l.hasAll(s.now) && l.before[key] != "" }
		if s.overwrites(key) && pods.first(s.now, s.namespace, hadOtherValue) != nil {
			x.warnOverwritten(s, key)
			return
		}
	}
}

func (x *Build) warnOverwritten(s *labelSet, key string) {
	x.Warn(diag.BrokenSelector, source.Of(s.setBy[key]),
		"%s now selects pods whose %s is %q, and no longer %q", s.of, key, s.now[key], s.before[key]).
		Also(source.Of(s.node), "this is the selector").
		Hint("use labels without includeSelectors, or write the selector with matchExpressions")
}

// peers looks at the selectors for other pods, in network policies and affinities, that labels have changed.
func (x *Build) peers(o *object, pods labelIndex) {
	for _, e := range o.edits {
		if e.Action != actionLabels {
			continue
		}
		for _, c := range e.changes() {
			if len(c.path) < 5 || keyAbove(c.path, 1) != "matchLabels" {
				continue
			}
			if field := keyAbove(c.path, 2); field != "podSelector" && field != "labelSelector" {
				continue
			}
			s := x.labelsAt(o, c.path[:len(c.path)-1])
			peer := c.path[:len(c.path)-3].Get(o.Node())
			key := keyAbove(c.path, 0)
			switch {
			case s.overwrites(key) && keyAbove(c.path, 4) != "topologySpreadConstraints" && pods.first(s.before, "", s.wasFor) == nil:
				x.warnOverwritten(s, key)
			case !looksElsewhere(peer):
				x.selector(s, pods)
			case s.setBy[key] != nil && len(s.before) > 0 &&
				pods.first(s.now, "", func(l *labelSet) bool { return l.hasAll(s.now) }) == nil:
				x.Warn(diag.NarrowedSelector, source.Of(s.setBy[key]), "%s now asks them for the label %s", o, key).
					Also(source.Of(s.node), "this is the selector")
			}
		}
	}
}

func (o *object) wasLabelled() bool {
	return slices.ContainsFunc(o.edits, func(e edit) bool { return e.Action == actionLabels })
}

// podLabelPaths returns where an object of any kind has the labels of pods.
func podLabelPaths(o *object) []yamlpath.Path {
	if o.Id().Kind == "CustomResourceDefinition" {
		return nil
	}
	var paths []yamlpath.Path
	var path yamlpath.Path
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		if node.Get(n, "spec", "containers") != nil || keyAbove(path, 0) == "template" && node.Get(n, "metadata", "labels") != nil {
			paths = append(paths, slices.Clone(path).Key("metadata", "labels"))
			return
		}
		for key, value := range node.Entries(n) {
			if node.IsMap(value) {
				path = append(path, yamlpath.Step{Key: key.Value})
				visit(value)
				path = path[:len(path)-1]
			}
		}
	}
	visit(o.Node())
	return paths
}
