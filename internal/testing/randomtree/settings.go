package randomtree

import (
	"fmt"
	"strings"
)

func (f *folder) generators() {
	if f.chance(15) {
		f.add("generatorOptions: {%s}", f.generatorOption())
	}
	f.list("configMapGenerator", 50, 2, func() string { return f.generatorEntry("ConfigMap") })
	f.list("secretGenerator", 25, 2, func() string { return f.generatorEntry("Secret") })
}

func (f *folder) generatorOption() string {
	return f.pick("disableNameSuffixHash: true", "immutable: true", "labels: "+f.pairs(f.text), "annotations: "+f.pairs(f.text))
}

func (f *folder) generatorEntry(kind string) string {
	o := object{"v1", kind, f.name(), f.namespace()}
	behavior := ""
	if old, ok := f.existing(true, kind); ok && f.chance(60) {
		o = old
		behavior = "behavior: " + f.pick("merge", "merge", "replace") + "\n"
	} else if !f.claim(o) {
		return ""
	}
	text := "name: " + o.name + "\n" + behavior + "namespace: \"" + o.namespace + "\"\n" +
		f.maybe(25, "options: {"+f.generatorOption()+"}\n")
	text += f.maybe(85, "literals:\n- "+f.pick("k=v", `k="quoted"`, "n=1", "flag=true", "empty=",
		"long="+strings.Repeat("word ", 30)+"end")+"\n")
	text += f.maybe(25, "envs: ["+f.file("env", "# note\n  A=1 \nB='x'\r\nBARE\n")+"]\n")
	return text + f.maybe(25,
		"files: ["+f.maybe(50, "key=")+f.file("data", f.pick("plain\n", " lead\nline \n", "\xff\xfe\x00", "a\tb\r\nc", "\n\nx"))+"]\n")
}

func (f *folder) transformers() {
	f.out.WriteString(f.maybe(35, "namespace: "+f.pick("blue", "green", "default", "prod")+"\n") +
		f.maybe(35, "namePrefix: "+f.pick("p-", "q-")+"\n") + f.maybe(25, "nameSuffix: "+f.pick("-s", "-t")+"\n") +
		f.maybe(f.oftenForLabels(30), "commonLabels: "+f.pairs(f.text)+"\n") + f.maybe(25, "commonAnnotations: "+f.pairs(f.text)+"\n"))
	f.list("labels", 30, 2, func() string {
		return "pairs: " + f.pairs(f.text) + "\n" + f.recently(20, "includeVolumeClaimTemplates: true\n") +
			f.pick("", "includeSelectors: true", "includeTemplates: true", "fields: [{kind: Widget, path: spec/extra, create: true}]")
	})
	f.list("images", 35, 3, func() string {
		return "name: " + f.pick("nginx", "nginx", "team/app", "host.example:5000/team/app", "nginx.*", "nginx:1.7") +
			f.recently(3, "(") + "\n" +
			f.maybe(40, "newName: "+f.pick("nginx", "mirror/app")+"\n") +
			f.pick("", `newTag: "2"`, "digest: sha256:123", "tagSuffix: -x", "newTag: v3\ndigest: sha256:456")
	})
	f.list("replicas", 20, 1, func() string {
		if o, ok := f.existing(false, "Deployment", "StatefulSet"); ok {
			return fmt.Sprintf("{name: %s, count: %d}", o.name, f.IntN(4))
		}
		return ""
	})
	f.list("replacements", 35, 2, f.replacement)
	f.list("transformers", 15, 2, f.plugin)
	f.list("configurations", 12, 1, func() string { return f.file("specs", f.configuration()) })
	if o, ok := f.existing(true); ok && f.dir == Root && f.chance(30) {
		f.add("vars:\n- name: VALUE\n  objref: {apiVersion: %s, kind: %s, name: %s}", o.apiVersion, o.kind, o.name)
		f.out.WriteString(f.maybe(30, "  fieldref: {fieldpath: "+f.pick("kind", "metadata")+"}\n"))
	}
}

func (f *folder) configuration() string {
	return f.pick(
		"nameReference:\n- kind: "+f.pick("ConfigMap", "Secret", "Service")+
			"\n  fieldSpecs:\n  - {kind: Widget, path: spec/template/spec/volumes/configMap/name}\n",
		"commonLabels:\n- {kind: Widget, path: spec/selector/matchLabels, create: true}\n",
		"namePrefix:\n- {kind: Widget, path: "+f.pick("spec/serviceName", "metadata/name")+"}\n",
		"namespace:\n- {kind: "+f.pick("Widget", "ValidatingWebhookConfiguration")+
			", path: "+f.pick("spec/home", "webhooks/clientConfig/service/namespace")+", create: true}\n",
		"varReference:\n- {kind: ConfigMap, path: data}\n",
		"replicas:\n- {kind: Widget, path: spec/replicas, create: true}\nimages:\n- {kind: ConfigMap, path: data/k}\n")
}

func (f *folder) plugin() string {
	header := "apiVersion: builtin\nmetadata: {name: " + f.unique("plugin") + ", namespace: blue}\nkind: "
	config := header + f.pick(
		"LabelTransformer\nlabels: "+f.pairs(f.scalar)+"\nfieldSpecs: [{path: metadata/labels"+f.maybe(50, ", create: true")+"}]",
		"AnnotationsTransformer\nannotations: "+f.pairs(f.text)+"\nfieldSpecs: [{path: metadata/annotations}]",
		"PrefixSuffixTransformer\nprefix: x-\n"+f.maybe(50, "suffix: -y\n")+
			"fieldSpecs: [{kind: "+f.pick("ConfigMap", "ServiceAccount", `""`)+", path: metadata/name}]",
		"NamespaceTransformer\nunsetOnly: "+f.pick("true", "false")+
			"\nsetRoleBindingSubjects: "+f.pick("none", "allServiceAccounts", "defaultOnly"),
		"ImageTagTransformer\nimageTag: {name: nginx, newTag: "+f.pick("1.10", "v4", "7")+"}",
		"ValueAddTransformer\n"+f.maybe(60, "value: extra\n")+
			"targets: [{fieldPath: "+f.pick("metadata/namespace", "spec/dir")+", filePathPosition: "+f.pick("0", "2")+"}]",
		"HashTransformer") + "\n"
	if f.chance(30) {
		return "|\n" + config
	}
	return f.file("plugin", config)
}

func (f *folder) replacement() string {
	from, ok := f.existing(true)
	to, _ := f.existing(false)
	if !ok {
		return ""
	}
	text := fmt.Sprintf("source: {kind: %s, name: %s%s}\n", from.kind, from.name, f.sourceField(from))
	if f.chance(15) {
		text = "sourceValue: " + f.text() + "\n"
	}
	text += "targets:\n- select: " + f.selector(to) + "\n" +
		f.maybe(20, "  reject: ["+f.pick("{name: db}", "{namespace: default}", "{labelSelector: tier}")+"]\n")
	paths := []string{"metadata.labels.app", "metadata.annotations.[app.kubernetes.io/name]", "spec.copied.0.value", "metadata.labels.team"}
	create := ", create: true"
	if f.aboutLabels {
		paths = labelPaths(to)
	}
	switch to.kind {
	case "Deployment", "StatefulSet", "Widget":
		const containers = "spec.template.spec.containers."
		paths = append(paths, containers+"[name=app].env.[name=MODE].value", containers+"*.image", containers+"0.env.[name=NEW].value",
			"spec.template.metadata.labels.tier", containers+"[name=^app$].args.[=one]")
	case "ConfigMap":
		paths = append(paths, "data.k", `data.doc\.json.a.c`, "data.[doc.json].a.new")
	}
	options := f.pick("", "", "", "delimiter: ':', index: 1", "delimiter: '-', index: -1")
	return text + "  fieldPaths: ['" + f.pick(paths...) + "']\n  options: {" + strings.TrimPrefix(options+f.maybe(92, create), ", ") + "}\n"
}

func (f *folder) sourceField(o object) string {
	switch {
	case f.chance(40):
		return ""
	case o.kind == "Deployment" || o.kind == "StatefulSet" || o.kind == "Widget":
		return ", fieldPath: '" + f.pick("spec.template.spec.containers.[name=app].image",
			"spec.template.spec.containers.-.env", "spec.template.spec.containers.0.name") + "'"
	}
	return ", fieldPath: apiVersion, options: {delimiter: /}"
}

func (f *folder) selector(o object) string {
	return "{" + f.pick("kind: "+o.kind, "kind: "+o.kind+", name: "+o.name, "kind: "+o.kind+", name: "+o.name,
		"kind: "+o.kind+", name: '.*-"+o.name+"'",
		"kind: "+o.kind+", namespace: "+f.pick("default", "blue"),
		"kind: "+o.kind+", labelSelector: "+f.pick("app", "app=one", "'!tier'")) + "}"
}
