package suite

import "strings"

// The inputs of BenchmarkGrowth. See shape for «, » and #.

const (
	kustomization = "kustomization.yaml"

	oneConfigMap   = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	manyKeys       = oneConfigMap + "data:\n«  k#: a\n»"
	manyConfigMaps = "«---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c#, labels: {app: a#, all: a}, annotations: {team: t#}}\ndata: {k: a}\n»"
	manyNamespaces = "«---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c, namespace: n#}\ndata: {k: a}\n»"
	onePod         = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n    image: i\n"
	manyArgs       = onePod + "    args:\n«    - a#\n»"
	manyVariables  = onePod + "    env:\n«    - {name: V#_, value: a}\n»"
	deployment     = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: d#}\nspec:\n  selector: {matchLabels: {app: d#}}\n  template:\n" +
		"    metadata: {labels: {app: d#}}\n    spec: {containers: [{name: a, image: example.com/i#, envFrom: [{configMapRef: {name: c#}}]}]}\n"
	manyDeployments = "«" + deployment + "»"
	service         = "---\napiVersion: v1\nkind: Service\nmetadata: {name: s#}\nspec: {selector: {app: d#}, ports: [{port: 80}]}\n"

	manyStatefulSets = "«---\napiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: s#}\nspec:\n  selector: {matchLabels: {app: s#}}\n" +
		"  template: {metadata: {labels: {app: s#}}, spec: {containers: [{name: a, image: i}]}}\n" +
		"  volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]\n»"

	addKey = `patch: '- {op: add, path: /data/x, value: b}'`
)

func over(objects, settings string) files { return withObject(objects, settings) }

// overlays is many overlays of one base, and a kustomization of them all.
func overlays(settings string) files {
	return files{
		kustomization:           "resources:\n«- t#\n»",
		"base/" + kustomization: "resources: [a.yaml]\nconfigMapGenerator: [{name: c, literals: [k=a]}]\n",
		"base/a.yaml":           strings.ReplaceAll(deployment+service, "#", ""),
		"t#/" + kustomization:   "resources: [../base]\n" + settings,
	}
}

func buildShapes() []shape {
	build := func(name string, size int, f files) shape {
		return shape{name: "build/" + name, size: size, command: "build", files: f}
	}
	targets := func(name, objects, target string) shape {
		return build("targets by "+name, 500, over(objects, "patches:\n«- {target: {"+target+"}, "+addKey+"}\n»"))
	}
	replacements := func(name, objects, source, target string) shape {
		return build("replacements "+name, 400, over(objects, "replacements:\n«- {source: {"+source+"}, targets: [{"+target+"}]}\n»"))
	}
	images := func(name, image string) shape {
		return build("images "+name, 400,
			over(strings.ReplaceAll(manyDeployments, "example.com/i#", image), "images:\n«- {name: "+image+", newTag: v}\n»"))
	}
	return []shape{
		build("tenants by prefix", 200, overlays("namePrefix: t#-\n")),
		build("tenants by namespace", 200, overlays("namespace: t#\n")),
		targets("name", manyConfigMaps, "name: c#"),
		targets("dotted name", strings.ReplaceAll(manyConfigMaps, "c#", "x.c#"), "name: x.c#"),
		targets("anchored name", manyConfigMaps, "name: ^c#$"),
		targets("label", manyConfigMaps, "kind: ConfigMap, labelSelector: 'all=a,app=a#'"),
		targets("set of labels", manyConfigMaps, "labelSelector: 'app in (a#, b#)'"),
		targets("label key", strings.ReplaceAll(manyConfigMaps, "app:", "app#:"), "labelSelector: app#"),
		targets("annotation", manyConfigMaps, "annotationSelector: team=t#"),
		targets("namespace", manyNamespaces, "namespace: n#"),
		targets("name and namespace", manyNamespaces, "name: c, namespace: n#"),
		targets("kind", strings.ReplaceAll(strings.ReplaceAll(manyConfigMaps, "ConfigMap", "K#"), "c#", "c"), "kind: K#, name: c"),
		targets("group", strings.ReplaceAll(manyConfigMaps, "v1", "g#.example.com/v1"), "group: g#.example.com"),
		build("merge patches", 400,
			over(manyDeployments, "patches:\n«- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: d#}, spec: {replicas: #}}'\n»")),
		build("merge patches in one file", 400, over(manyConfigMaps, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": manyConfigMaps})),
		build("merge patch of a list", 1000,
			over(manyVariables, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": strings.ReplaceAll(manyVariables, ": a}", ": b}")})),
		build("merge patch of a map", 2000,
			over(manyKeys, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": strings.ReplaceAll(manyKeys, ": a", ": b")})),
		build("operations on a map", 2000,
			over(manyKeys, "patches: [{path: p.yaml, target: {name: c}}]\n").and(files{"p.yaml": "«- {op: replace, path: /data/k#, value: b}\n»"})),
		build("operations on a list", 2000,
			over(manyArgs, "patches: [{path: p.yaml, target: {name: p}}]\n").
				and(files{"p.yaml": "«- {op: add, path: /spec/containers/0/args/-, value: b#}\n»"})),
		replacements("into one list", manyVariables+oneConfigMap, "name: c",
			"select: {name: p}, fieldPaths: ['spec.containers.0.env.[name=V#_].value']"),
		replacements("that fill one list", onePod+oneConfigMap, "name: c",
			"select: {name: p}, options: {create: true}, fieldPaths: ['spec.containers.0.env.[name=V#_].value']"),
		replacements("from one map", manyKeys+manyConfigMaps, "name: c, fieldPath: data.k#", "select: {name: c#}, fieldPaths: [data.k]"),
		replacements("from one list", manyVariables+manyConfigMaps,
			"name: p, fieldPath: 'spec.containers.0.env.[name=V#_].value'", "select: {name: c#}, fieldPaths: [data.k]"),
		replacements("by label", manyConfigMaps, "name: c#", "select: {labelSelector: app=a#}, fieldPaths: [data.k]"),
		replacements("by namespace", manyNamespaces, "name: c, namespace: n#", "select: {namespace: n#}, fieldPaths: [data.k]"),
		replacements("from a kind", manyConfigMaps+onePod, "kind: Pod", "select: {name: c#}, fieldPaths: [data.k]"),
		build("replacement with rejects", 400,
			over(manyConfigMaps,
				"replacements:\n- source: {name: c0}\n  targets:\n  - select: {kind: ConfigMap}\n    fieldPaths: [data.k]\n    reject:\n«    - name: c#\n»")),
		images("by name", "example.com/i#"),
		images("with a dot", "example.com/i.#"),
		images("with one last part", "example.com/t#/app"),
		build("replicas", 400, over(manyDeployments, "replicas:\n«- {name: d#, count: 2}\n»")),
		build("generators", 400, over(manyDeployments, "configMapGenerator:\n«- {name: c#, literals: [k=a]}\n»")),
		build("generators of one name", 400, over("", "configMapGenerator:\n«- {name: a, namespace: t#}\n»")),
		build("generators that merge", 400, over(manyConfigMaps, "configMapGenerator:\n«- {name: c#, behavior: merge, literals: [x=y]}\n»")),
		build("literals", 2000, over(manyKeys, "configMapGenerator:\n- name: c\n  behavior: merge\n  literals:\n«  - k#=b\n»")),
		build("references of one object", 400,
			over(onePod+"    envFrom:\n«    - secretRef: {name: s#}\n»", "secretGenerator:\n«- {name: s#, literals: [k=a]}\n»")),
		build("subjects of one binding", 400,
			over("«---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: n#}}\n»---\n"+
				"apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: b}\nsubjects:\n"+
				"«- {kind: ServiceAccount, name: a, namespace: n#}\n»", "namePrefix: x-\n")),
		build("labels", 1000,
			over(strings.ReplaceAll(deployment, "#", ""),
				"commonAnnotations:\n«  a#: b\n»labels:\n- includeSelectors: true\n  pairs:\n«    l#: b\n»")),
		build("vars", 400,
			over(manyConfigMaps+onePod+"    args:\n«    - $(V#)\n»", "vars:\n«- {name: V#, objref: {apiVersion: v1, kind: ConfigMap, name: c#}}\n»")),
		build("vars from one map", 1000,
			over(manyKeys+onePod+"    args:\n«    - $(V#)\n»",
				"vars:\n«- {name: V#, objref: {apiVersion: v1, kind: ConfigMap, name: c}, fieldref: {fieldPath: data.k#}}\n»")),
		build("components", 150, files{
			kustomization:         "components:\n«- c#\n»",
			"c#/" + kustomization: "kind: Component\nresources: [a.yaml]\nconfigMapGenerator: [{name: c#}]\n", "c#/a.yaml": deployment,
		}),
		build("files", 400, files{kustomization: "resources:\n«- d#.yaml\n»", "d#.yaml": deployment}),
		build("sort order", 400,
			over(strings.ReplaceAll(manyConfigMaps, "ConfigMap", "K#"),
				"sortOptions:\n  order: legacy\n  legacySortOptions:\n    orderFirst:\n«    - K#\n»")),
		build("plugins", 400,
			over(manyConfigMaps, "transformers: [t.yaml]\n").and(files{
				"t.yaml": "«---\n{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t#}, target: {name: c#}, " + addKey + "}\n»",
			})),
	}
}

// mistakeShapes have many misses, each of which could get a suggestion.
func mistakeShapes() []shape {
	mistakes := func(name string, status int, f files) shape {
		return shape{name: "mistakes/" + name, size: 300, command: "build", status: status, files: f}
	}
	return []shape{
		mistakes("files", 1, files{kustomization: "resources:\n«- service-#.yaml\n»", "service-#.yml": ""}),
		mistakes("files of generators", 1,
			files{kustomization: "configMapGenerator:\n«- {name: c#, files: [service-#.yaml]}\n»", "service-#.yml": ""}),
		mistakes("targets", 0, over(manyConfigMaps, "patches:\n«- {target: {name: cx#}, "+addKey+"}\n»")),
		mistakes("images", 0, over(manyDeployments, "images:\n«- {name: example.com/j#, newTag: v}\n»")),
		mistakes("replicas", 1, over(manyDeployments, "replicas:\n«- {name: e#, count: 2}\n»")),
		mistakes("fields", 1, files{kustomization: "«field#: a\n»"}),
		mistakes("duplicates", 1, over(manyConfigMaps+manyConfigMaps, "")),
		mistakes("deleted items", 0,
			over(manyVariables, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": onePod + "    env:\n«    - {name: W#_, $patch: delete}\n»"})),
		mistakes("on one line", 0, over(onePod, "patches: [«{target: {name: cx#}, "+addKey+"}, »]\n")),
		mistakes("vars", 0,
			over(manyConfigMaps+onePod+"    args:\n«    - $(W#)\n»", "vars:\n«- {name: V#, objref: {apiVersion: v1, kind: ConfigMap, name: c#}}\n»")),
	}
}

func editShapes() []shape {
	edit := func(name, command, text string) shape {
		return shape{name: "edit/" + name, size: 500, command: "edit " + command, files: files{kustomization: text}}
	}
	const (
		images     = "images:\n«- {name: ghcr.io/app#, newTag: a}\n»"
		replicas   = "replicas:\n«- {name: d#x, count: 1}\n»"
		resources  = "resources:\n«- r#.yaml\n»"
		labels     = "commonLabels:\n«  l#: a\n»"
		literals   = "configMapGenerator:\n- name: c\n  literals:\n«  - k#=a\n»"
		generators = "configMapGenerator:\n«- name: c#\n»"
	)
	return []shape{
		edit("set image", "set image ghcr.io/app1:b", images),
		edit("set images", "set image «ghcr.io/app#:b ghcr.io/new#:b »", images),
		edit("remove images", "remove image «ghcr.io/app# »", images),
		edit("set replicas", "set replicas «d#x=2 e#x=2 »", replicas),
		edit("add resources", "add resource --no-verify «s#.yaml »", resources),
		edit("add to one line", "add resource --no-verify a.yaml", "resources: [«r#.yaml, »]\n"),
		edit("remove resources", "remove resource «r#.yaml »", resources),
		edit("set labels", "set label «l#:b m#:b »", labels),
		edit("remove labels", "remove label «l#,»x --ignore-non-existence", labels),
		edit("add literals", "add configmap c «--from-literal=l#=b »", literals),
		edit("set literals", "set configmap c «--from-literal=k#=b »", literals),
		edit("remove generators", "remove configmap «c#,d#,»x", generators),
		edit("fix", "fix", labels+"patchesJson6902:\n«- {path: p#.yaml, target: {name: c#}}\n»bases:\n«- b#\n»"),
		{name: "edit/add bases", size: 300, command: "edit add base «b#,»a", files: files{kustomization: resources, "b#/a": "", "a/a": ""}},
		{name: "edit/create", size: 300, command: "create --autodetect", files: files{"d#.yaml": deployment}},
	}
}

func reviewShapes() []shape {
	diff := func(name string, size int, before, after files) shape {
		both := files{}
		for side, f := range map[string]files{"a/": before, "b/": after} {
			for name, text := range f {
				both[side+name] = text
			}
		}
		return shape{name: "diff/" + name, size: size, command: "diff a b", status: 1, files: both}
	}
	changed := func(name string, size int, objects, from, to string) shape {
		return diff(name, size, over(objects, ""), over(strings.ReplaceAll(objects, from, to), ""))
	}
	explain := func(name, object string, size int, objects, patch string) shape {
		return shape{
			name:    "explain/" + name,
			size:    size,
			command: "explain . " + object,
			files:   over(objects, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": patch}),
		}
	}
	against := func(name, command string, status int, old files) shape {
		return shape{
			name:      name,
			size:      100,
			command:   command,
			status:    status,
			files:     overlays("namespace: t#\n"),
			committed: overlays("namespace: t#\n").and(old),
		}
	}
	const generators = "configMapGenerator:\n«- {name: c#, literals: [k=a]}\n»"
	oldBase := files{"base/a.yaml": onePod}
	return []shape{
		changed("keys", 2000, manyKeys, ": a", ": b"),
		changed("renamed keys", 1000, manyKeys, " k#", " l#"),
		changed("items", 1000, manyArgs, "a#", "b#"),
		changed("named items", 1000, manyVariables, ": a}", ": b}"),
		changed("renamed items", 1000, manyVariables, "V#_, value: a", "W#_, value: b"),
		changed("lines", 2000, oneConfigMap+"data:\n  k: |\n«    a#\n    same\n»", "a#", "b#"),
		changed("Secret keys", 1000, strings.NewReplacer("ConfigMap", "Secret", "\ndata", "\nstringData").Replace(manyKeys), ": a\n", ": b\n"),
		changed("objects", 300, manyConfigMaps, "k: a", "k: b"),
		changed("renamed objects", 300, manyConfigMaps, "c#", "d#"),
		diff("deleted objects", 300, over(manyConfigMaps, ""),
			over(manyConfigMaps, "patches:\n«- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c#}, $patch: delete}'\n»")),
		diff("deleted keys", 1000, over(manyKeys, ""),
			over(manyKeys, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": strings.ReplaceAll(manyKeys, ": a", ": null")})),
		diff("deleted items", 500, over(manyVariables, ""),
			over(manyVariables+"    - name: last\n", "patches: [{path: p.yaml}]\n").
				and(files{"p.yaml": strings.ReplaceAll(manyVariables, "value: a", "$patch: delete")})),
		diff("keys removed by operations", 500, over(manyKeys, ""),
			over(manyKeys, "patches: [{path: p.yaml, target: {name: c}}]\n").and(files{"p.yaml": "«- {op: remove, path: /data/k#}\n»"})),
		diff("hashes", 300, over(manyDeployments, generators), over(manyDeployments, strings.ReplaceAll(generators, "=a", "=b"))),
		diff("followers of one hash", 400,
			over(strings.ReplaceAll(manyDeployments, "c#", "c"), "configMapGenerator: [{name: c}]\n"),
			over(strings.ReplaceAll(manyDeployments, "c#", "c"), "configMapGenerator: [{name: c, literals: [k=a]}]\n")),
		against("diff/builds", "diff --against HEAD", 1, oldBase),
		against("diff/builds as Markdown", "diff --against HEAD -o markdown", 1,
			files{"t#/" + kustomization: "resources: [../base]\nnamespace: t#\ncommonAnnotations: {a: b#}\n"}),
		{
			name: "diff/moved builds", size: 100, command: "diff --against HEAD", status: 1,
			files:     files{"new#/" + kustomization: "resources: [a.yaml]\n", "new#/a.yaml": deployment + service},
			committed: files{"old#/" + kustomization: "resources: [a.yaml]\n", "old#/a.yaml": deployment},
		},
		against("affected/builds", "affected --against HEAD", 0, oldBase),
		{name: "affected/files", size: 200, command: "affected «t#/kustomization.yaml »", files: overlays("namespace: t#\n")},
		{name: "deps/files", size: 200, command: "deps", files: overlays("namespace: t#\n")},
		{name: "deps/tree", size: 200, command: "deps -o mermaid", files: overlays("namespace: t#\n")},
		{name: "vendor/overlays", size: 200, command: "vendor --recursive", files: overlays("namespace: t#\n")},
		explain("items", "Pod/p", 1000, manyArgs, strings.ReplaceAll(manyArgs, "a#", "b#")),
		explain("named items", "Pod/p", 500, manyVariables, strings.ReplaceAll(manyVariables, ": a}", ": b}")),
		explain("keys", "ConfigMap/c", 1000, manyKeys, strings.ReplaceAll(manyKeys, ": a", ": b")),
		explain("a whole map", "ConfigMap/c data", 2000, manyKeys, oneConfigMap+"data: {last: b}\n"),
		{
			name:    "explain/steps",
			size:    300,
			command: "explain . ConfigMap/c",
			files:   over(oneConfigMap+"data: {k: a}\n", "patches:\n«- {target: {name: c}, patch: '- {op: add, path: /data/k, value: b#}'}\n»"),
		},
		{
			name:    "explain/steps that add items",
			size:    50,
			command: "explain . Pod/p",
			files: over(onePod+"    args: [a]\n",
				"patches:\n«- {target: {name: p}, patch: '- {op: add, path: /spec/containers/0/args/-, value: x#}'}\n»"),
		},
		{
			name:    "explain/references",
			size:    400,
			command: "explain . Pod/p",
			files:   over(onePod+"    envFrom:\n«    - configMapRef: {name: c#}\n»", generators),
		},
	}
}

func kubeShapes() []shape {
	const definitions = "«---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: k#s.example.com}\n" +
		"spec: {group: example.com, scope: Namespaced, names: {kind: K#, plural: k#s}, " +
		"versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}\n" +
		"---\n{apiVersion: example.com/v1, kind: K#, metadata: {name: a}}\n»"
	validate := func(name string, size, status int, objects string) shape {
		return shape{name: "validate/" + name, size: size, command: "build --validate", status: status, files: over(objects, "")}
	}
	plan := func(name, flags string, size int, objects string) shape {
		return shape{
			name:    "plan/" + name,
			size:    size,
			command: "plan -f a.yaml --live live.yaml " + flags,
			files:   files{"a.yaml": objects, "live.yaml": strings.ReplaceAll(objects, ": a", ": b")},
		}
	}
	return []shape{
		validate("objects", 300, 0, manyDeployments),
		validate("kinds", 200, 0, definitions),
		validate("items", 1000, 0, manyVariables),
		validate("keys", 2000, 0, manyKeys),
		validate("wrong keys", 1000, 1, strings.ReplaceAll(manyKeys, ": a", ": 1")),
		validate("unknown fields", 500, 1, onePod+"«    field#: a\n»"),
		validate("unknown volumes", 300, 1,
			onePod+"    volumeMounts:\n«    - {name: w#, mountPath: /#}\n»  volumes:\n«  - {name: v#, emptyDir: {}}\n»"),
		plan("objects", "", 200, manyConfigMaps),
		plan("objects, server-side", "--server-side --force-conflicts", 200, manyConfigMaps),
		plan("keys", "", 1000, manyKeys),
		plan("keys, server-side", "--server-side --force-conflicts", 1000, manyKeys),
		{
			name:    "plan/wrong keys",
			size:    500,
			command: "plan -f a.yaml --server-side",
			status:  1,
			files:   files{"a.yaml": strings.ReplaceAll(manyKeys, ": a", ": 1")},
		},
		plan("items", "", 1000, manyArgs),
		plan("Secrets", "", 200,
			manyConfigMaps+"«---\n{apiVersion: v1, kind: Secret, metadata: {name: s#}, data: {k: aaaaaaaa}, stringData: {l: secret#}}\n»"),
		{name: "patch/objects", size: 300, command: `patch -f a.yaml -p {"data":{"k":"b"}} -o yaml «cm/c# »`, files: files{"a.yaml": manyConfigMaps}},
		{name: "patch/keys", size: 2000, command: "patch -f a.yaml --patch-file a.yaml -o yaml", files: files{"a.yaml": manyKeys}},
		{name: "last-applied/objects", size: 300, command: "last-applied set -f a.yaml --create-annotation", files: files{"a.yaml": manyConfigMaps}},
	}
}

func checkShapes() []shape {
	check := func(name string, size int, f files) shape {
		return shape{name: "check/" + name, size: size, command: "check", files: f}
	}
	separate := overlays("namespace: t#\nimages: [{name: example.com/i, newTag: v#}]\n")
	delete(separate, kustomization)
	return []shape{
		check("overlays", 40, separate),
		{
			name:    "check/broken overlays",
			size:    100,
			command: "check --diagnostics sarif",
			status:  1,
			files:   files{"t#/" + kustomization: "resources: [../u#]\n"},
		},
		check("tenants", 100, overlays("namespace: t#\n")),
		check("sound objects", 200, over(manyConfigMaps+manyDeployments+"«"+service+"»", "")),
		check("missing references", 200, over(strings.ReplaceAll(manyConfigMaps, "c#", "cx#")+manyDeployments, "namePrefix: a-\n")),
		check("unmatched selectors", 200, over(manyDeployments+"«"+strings.ReplaceAll(service, "d#", "dx#")+"»", "")),
		check("unread files", 200, over(onePod, "").and(files{"d#.yaml": deployment})),
		check("patches", 200, over(manyConfigMaps, "patches:\n«- {target: {name: c#}, "+addKey+"}\n»")),
		check("idle patches", 200, over(manyConfigMaps, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": manyConfigMaps})),
		check("patch of a map", 1000, over(manyKeys, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": strings.ReplaceAll(manyKeys, ": a", ": b")})),
		check("patch of a list", 500,
			over(manyVariables, "patches: [{path: p.yaml}]\n").and(files{"p.yaml": strings.ReplaceAll(manyVariables, "V#", "W#")})),
		check("images", 200, over(manyDeployments, "images:\n«- {name: example.com/i#, newTag: v}\n»replicas:\n«- {name: d#, count: 2}\n»")),
		check("generators", 200, over(manyDeployments, "configMapGenerator:\n«- {name: c#, literals: [k=a]}\n- {name: unused#, literals: [k=a]}\n»")),
		check("keys of a generator", 500,
			over(onePod+"    env:\n«    - {name: V#, valueFrom: {configMapKeyRef: {name: c, key: kx#}}}\n»",
				"configMapGenerator: [{name: c, envs: [e.env]}]\n").and(files{"e.env": "«k#=\"a\"\n»"})),
		check("labels of claims", 200,
			over(manyStatefulSets, "labels: [{pairs: {team: a}, includeTemplates: true}]\n")),
		check("replacements", 200,
			over(manyConfigMaps, "replacements:\n«- {source: {name: c#}, targets: [{select: {name: c#}, fieldPaths: [data.k]}]}\n»")),
	}
}

func renderShapes() []shape {
	const (
		url        = "https://example.com/fleet"
		repository = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n" +
			"spec: {url: '" + url + "', interval: 1m}\n"
		flux = "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: u#, namespace: flux-system}\n" +
			"spec:\n  interval: 1m\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: t#\n"
		argo = "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: u#, namespace: argocd}\n" +
			"spec: {project: default, source: {repoURL: '" + url + "', path: t#}, destination: {server: 'https://kubernetes.default.svc'}}\n"
		set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: s, namespace: argocd}\nspec:\n  template:\n" +
			"    metadata: {name: 'u{{path}}'}\n" +
			"    spec: {project: default, source: {repoURL: '" + url + "', path: '{{path}}'}, " +
			"destination: {server: 'https://kubernetes.default.svc'}}\n  generators:\n"
		folders = "git: {repoURL: '" + url + "', directories: [{path: 't*'}]}"
		options = " --source " + url + "=. "
	)
	cluster := func(entry string) files {
		f := overlays("namespace: t#\n").and(files{"cluster/entry.yaml": entry})
		delete(f, kustomization)
		return f
	}
	render := func(name string, f files) shape {
		return shape{name: "render/" + name, size: 200, command: "render" + options + "cluster", files: f}
	}
	units := cluster(repository + "«" + flux + "»")
	variables := func(use string) files {
		return files{
			"cluster/entry.yaml": repository + strings.ReplaceAll(flux, "#", "") + "  postBuild:\n    substitute:\n«      V#: a\n»",
			"t/a.yaml":           oneConfigMap + "data:\n«  k#: x" + use + "\n»",
		}
	}
	return []shape{
		render("Flux", units),
		render("Flux with dependencies",
			cluster(repository+"«"+flux+"  dependsOn: [{name: v#}]\n"+
				strings.ReplaceAll(strings.ReplaceAll(flux, "u#", "v#"), "t#", "base")+"  targetNamespace: v#\n»")),
		render("Flux with one dependency",
			cluster(repository+"«"+flux+"  dependsOn: [{name: first}]\n»"+strings.NewReplacer("u#", "first", "t#", "base").Replace(flux))),
		render("Flux with settings",
			cluster(repository+strings.ReplaceAll(manyConfigMaps, "c#,", "c#, namespace: flux-system,")+
				"«"+flux+"  postBuild: {substituteFrom: [{kind: ConfigMap, name: c#}]}\n»")),
		render("variables", variables("${V#}")),
		{name: "render/unset variables", size: 200, command: "render" + options + "cluster", status: 1, files: variables("${W#}")},
		render("Argo CD", cluster("«"+argo+"»")),
		render("set of folders", cluster(set+"  - "+folders+"\n")),
		render("merged set",
			cluster(set+"  - merge:\n      mergeKeys: [path]\n      generators:\n      - "+folders+"\n      - list: {elements: [«{path: t#}, »]}\n")),
		{name: "render/as a tree", size: 200, command: "render -o tree" + options + "cluster", files: units},
		{name: "render/into files", size: 200, command: "render --output-tree out" + options + "cluster", files: units},
		{name: "setup/units", size: 200, command: "setup", files: units},
		{name: "setup/clusters", size: 30, command: "setup", files: files{
			"clusters/c#/units.yaml": strings.ReplaceAll(flux, "t#", "base"),
			"base/a.yaml":            oneConfigMap,
		}},
		{name: "check/units", size: 100, command: "check" + options + "--entry cluster", files: units},
		{
			name:      "diff/units",
			size:      100,
			command:   "diff --against HEAD" + options + "--entry cluster",
			status:    1,
			files:     units,
			committed: units.and(files{"t#/" + kustomization: "resources: [../base]\nnamespace: old#\n"}),
		},
		{name: "affected/units", size: 100, command: "affected" + options + "--entry cluster «t#/kustomization.yaml »", files: units},
	}
}

func chartShapes() []shape {
	const (
		metadata     = "{apiVersion: v2, name: chart, version: 1.0.0}\n"
		url          = "https://example.com/fleet"
		applications = "{{ range $name, $values := .Values }}\n---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: {{ $name }}}\n" +
			"spec:\n  project: default\n  destination: {server: 'https://kubernetes.default.svc'}\n" +
			"  source: {repoURL: '" + url + "', path: web, helm: {values: {{ toYaml $values | quote }}}}\n{{ end }}\n"
	)
	charts := files{
		"apps/Chart.yaml": metadata, "apps/templates/a.yaml": applications, "web/Chart.yaml": metadata,
		"web/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {{ toYaml .Values | nindent 2 }}\n",
	}
	changing := func(name, entry, values string, size int) shape {
		with := func(value string) files {
			return charts.and(files{entry + "/values.yaml": strings.ReplaceAll(values, "VALUE", value)})
		}
		command := "diff --against HEAD --source " + url + "=. --entry " + entry
		return shape{name: "diff/" + name, size: size, command: command, status: 1, files: with("new"), committed: with("old")}
	}
	return []shape{
		changing("values of a chart", "web", "«key#: VALUE-value-#\n»", 1000),
		changing("values through two charts", "apps", "«app#: {key: VALUE#}\n»", 100),
	}
}

// generatedShapes have objects that a program in the repository makes.
func generatedShapes() []shape {
	const (
		url         = "https://example.com/fleet"
		application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a, namespace: argocd}\n" +
			"spec: {project: default, source: {repoURL: '" + url + "', path: app}, destination: {server: 'https://kubernetes.default.svc'}}\n"
		set = "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {name: s, namespace: default}\nspec:\n" +
			"  resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: << inputs.name >>, namespace: default}}]\n"
		provider = "---\napiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSetInputProvider\nmetadata: {name: p#, namespace: default}\n" +
			"spec: {type: Static, defaultValues: {name: c#}}\n"
	)
	render := func(name string, f files) shape {
		return shape{name: "render/" + name, size: 200, command: "render --source " + url + "=. entry.yaml", files: f}
	}
	return []shape{
		render("Jsonnet imports", files{
			"entry.yaml":           application,
			"app/main.jsonnet":     "[«import 'lib/c#.libsonnet', »]\n",
			"app/lib/c#.libsonnet": "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'c#', namespace: 'a'}}\n",
		}),
		render("inputs of a ResourceSet", files{"entry.yaml": set + "  inputs: [«{name: c#}, »]\n"}),
		render("providers of a ResourceSet", files{"entry.yaml": set + "  inputsFrom: [«{name: p#}, »]\n«" + provider + "»"}),
	}
}

// limitShapes are known to be quadratic, and named in docs/reference/limits.md.
func limitShapes() []shape {
	limit := func(name, command string, f files) shape {
		return shape{name: "limits/" + name, size: 100, command: command, files: f}
	}
	manyWrites := over(manyKeys, "replacements:\n«- {sourceValue: b, targets: [{select: {name: c}, fieldPaths: [data.k#]}]}\n»")
	return []shape{
		limit("merge patches of one list", "build",
			over(manyVariables, "patches:\n«- patch: '{apiVersion: v1, kind: Pod, metadata: {name: p}, "+
				"spec: {containers: [{name: c, env: [{name: V#_, value: b}]}]}}'\n»")),
		limit("JSON patches of one map", "build",
			over(manyKeys, "patches:\n«- {target: {name: c}, patch: '- {op: replace, path: /data/k#, value: b}'}\n»")),
		limit("images of one object", "build", over(onePod+"«  - {name: c#, image: i#}\n»", "images:\n«- {name: i#, newTag: v}\n»")),
		limit("field specs", "build",
			over(strings.ReplaceAll(manyConfigMaps, "ConfigMap", "K#"), "configurations: [f.yaml]\ncommonAnnotations: {a: b}\n").
				and(files{"f.yaml": "commonAnnotations:\n«- {kind: K#, path: data}\n»"})),
		{name: "limits/replacements into one map", size: 400, command: "build", files: manyWrites},
		limit("targets by pattern", "build", over(manyConfigMaps, "patches:\n«- {target: {name: 'c#|d#'}, "+addKey+"}\n»")),
		limit("steps of a large object", "explain . ConfigMap/c", manyWrites),
		limit("apimachinery's merge", "patch -f a.yaml --patch-file a.yaml -o yaml", files{"a.yaml": manyVariables}),
	}
}
