package randomtree

import (
	"fmt"
	"slices"
)

func (f *folder) patches() {
	f.list("patchesStrategicMerge", 15, 2, func() string {
		o, ok := f.existing(true)
		if !ok {
			return ""
		}
		return f.pick("|\n"+f.mergePatch(o), f.file("patch", f.mergePatch(o)))
	})
	f.list("patches", f.oftenForLabels(60), 3, f.patch)
	f.list("patchesJson6902", 15, 2, func() string {
		o, ok := f.existing(false)
		if !ok {
			return ""
		}
		return fmt.Sprintf("target: {kind: %s, name: %s}\n%s", o.kind, o.name, f.patchText(f.operations(o)))
	})
}

func (f *folder) patch() string {
	o, ok := f.existing(false)
	switch {
	case !ok:
		return ""
	case f.chance(40) && (!f.aboutLabels || f.chance(25)):
		return "target: " + f.selector(o) + "\n" + f.patchText(f.operations(o))
	case o.namespace != ambiguous && f.chance(50):
		return f.patchText(f.mergePatch(o))
	}
	target := f.selector(o)
	options := ""
	if o.namespace != ambiguous && f.chance(15) {
		target = fmt.Sprintf("{kind: %s, name: %s}", o.kind, o.name)
		options = "options: {allowNameChange: true}\n"
	}
	o.name = f.unique("renamed")
	o.namespace = ""
	return "target: " + target + "\n" + options + f.patchText(f.mergePatch(o))
}

func (f *folder) patchText(text string) string {
	if f.chance(50) {
		return "patch: " + f.pick("|", "|-") + "\n  " + indent(text, 2)
	}
	return "path: " + f.file("patch", text)
}

func (f *folder) mergePatch(o object) string {
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", o.apiVersion, o.kind, o.name)
	if o.namespace != "" {
		text += "  namespace: " + o.namespace + "\n"
	}
	text += f.maybe(35, "  labels: "+f.pairs(f.scalar)+"\n") +
		f.maybe(35, "  annotations: "+f.pick(f.pairs(f.scalar), f.pairs(f.scalar), "null", "{$patch: replace, only: this}")+"\n")
	if f.chance(2) {
		return text + "$patch: delete\n"
	}
	if slices.Contains(selectingKinds, o.kind) && f.chance(f.oftenForLabels(20)) {
		return text + f.labelPatch(o)
	}
	switch o.kind {
	case "Deployment", "StatefulSet", "Widget":
		return text + f.pick(f.workload(), "spec:\n  replicas: "+f.pick("7", "null")+"\n",
			"spec:\n  template:\n    metadata:\n      labels: "+f.pairs(f.text)+"\n      annotations: "+f.pairs(f.text)+"\n",
			"spec:\n  template:\n    spec:\n      volumes:\n      - {name: a, $patch: "+f.pick("delete", "replace")+"}\n")
	case "Service":
		return text + f.service()
	case "ConfigMap":
		return text + f.configMap()
	case "RoleBinding", "ClusterRoleBinding":
		return text + f.binding()
	}
	return text
}

func (f *folder) operations(o object) string {
	choices := []string{
		"- {op: add, path: /extra, value: " + f.scalar() + "}\n",
		"- op: add\n  path: /notes\n  value: |\n    two\n    lines\n",
		"- {op: add, path: /metadata/labels, value: " + f.pairs(f.text) + "}\n",
		"- {op: add, path: /metadata/annotations, value: " + f.pairs(f.scalar) + "}\n",
		"- {op: copy, from: /metadata" + f.pick("/name", "/name", "") + ", path: /copy}\n",
		"- {op: replace, path: /metadata/namespace, value: " + f.pick("blue", "green") + "}\n",
		`[{"op": "add", "path": "/extra", "value": {"n": 1.50, "s": "yes"}}]` + "\n",
	}
	if o.namespace != ambiguous {
		choices = append(choices, "- {op: replace, path: /metadata/name, value: "+f.unique("moved")+"}\n")
	}
	if o.kind == "Deployment" || o.kind == "StatefulSet" {
		choices = append(choices,
			"- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: ADDED, value: "+f.scalar()+"}}\n",
			"- {op: add, path: /metadata/annotations/added, value: "+f.scalar()+"}\n")
	}
	return f.pick(choices...)
}
