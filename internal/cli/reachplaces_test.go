package cli

import (
	"crypto/sha256"
	"fmt"
	"maps"
)

// marker is in the text of the files that TestReach puts outside the repository, and in none of their names.
const marker = "outsidemarker"

const reachURL = "https://git.example/acme/fleet.git"

const (
	markedObject  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + marker + ", namespace: default}}\n"
	plainObject   = "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain, namespace: default}, data: {key: '${key:=plain}'}}\n"
	chartMetadata = "{apiVersion: v2, name: chart, version: 1.0.0}\n"
	plainSettings = "resources: [plain.yaml]\n"
)

var markedFiles = map[string]string{
	"objects.yaml":                 markedObject,
	"folder/objects.yaml":          markedObject,
	"base/kustomization.yaml":      "configMapGenerator: [{name: " + marker + "}]\n",
	"component/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: " + marker + "}\n",
	"patch.yaml":                   "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain, namespace: default}, data: {key: " + marker + "}}\n",
	"operations.yaml":              "- {op: add, path: /data/key, value: " + marker + "}\n",
	"replacement.yaml":             "{sourceValue: " + marker + ", targets: [{select: {name: plain}, fieldPaths: [data.key]}]}\n",
	"transformer.yaml": "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: t}, prefix: " +
		marker + ", fieldSpecs: [{path: metadata/name}]}\n",
	"generator.yaml":               "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: " + marker + "}}\n",
	"variables.yaml":               "{apiVersion: v1, kind: ConfigMap, metadata: {name: variables, namespace: flux-system}, data: {key: " + marker + "}}\n",
	"variables.env":                "key=" + marker + "\n",
	"text.libsonnet":               "'" + marker + "'\n",
	"library/text.libsonnet":       "'" + marker + "'\n",
	"settings.yaml":                "key: " + marker + "\n",
	"chart/values.yaml":            "{}\n",
	"chart/Chart.yaml":             chartMetadata,
	"chart/templates/objects.yaml": markedObject,
	"faulty.yaml":                  marker + ": [\n",
	"fleet/unit.yaml":              fluxUnit("path: "+marker) + "---\n" + markedObject,
	"crd.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Thing, plural: things},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, required: [` + marker + `]}}}]}}
`,
}

var plainRepository = map[string]string{
	"app/kustomization.yaml": plainSettings,
	"app/plain.yaml":         plainObject,
	"loose/plain.yaml":       plainObject,
	"cluster/unit.yaml":      fluxUnit("path: app"),
}

func fluxUnit(spec string) string {
	return `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: unit, namespace: flux-system}
spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, ` + spec + "}\n"
}

func application(source string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: unit, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: default}
  source: {repoURL: "` + reachURL + `", ` + source + "}\n"
}

func helmRelease(chart string) string {
	return `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: unit, namespace: flux-system}
spec: {interval: 1m, chart: {spec: {sourceRef: {kind: GitRepository, name: flux-system}, ` + chart + "}}}\n"
}

func applicationSet(generator, name string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set, namespace: argocd}
spec:
  goTemplate: true
  generators: [{git: {repoURL: "` + reachURL + `", revision: HEAD, ` + generator + `}}]
  template:
    metadata: {name: "` + name + `"}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: default}
      source: {repoURL: "` + reachURL + `", path: app}
`
}

// vendored makes the marked base, in a folder of kply_vendor, the copy of a remote.
func vendored(folder string) map[string]string {
	sum := sha256.Sum256([]byte(markedFiles["base/kustomization.yaml"]))
	lock := fmt.Sprintf(`version: 1
trees: [app]
remotes:
- {git: "file:///nowhere", commit: %x, paths: [.], folder: %s, files: {kustomization.yaml: %x}}
`, sum[:20], folder, sum)
	return map[string]string{"app/kustomization.yaml": "resources: ['file:///nowhere']\n", "kply.lock": lock}
}

// reachPlace is one place where a repository can name a path.
type reachPlace struct {
	name string
	// target is the file or folder of markedFiles that suits it, and from is the folder at which the path starts.
	target, from string
	// files are written over plainRepository, with the path for PATH.
	files map[string]string
	// link is a file that kply reads by its name alone. It becomes a link to the path.
	link string
}

func inKustomization(name, target, settings string) reachPlace {
	files := map[string]string{
		"app/kustomization.yaml": settings + "\n",
		"kply.yaml":              "{version: 1, loadRestrictor: LoadRestrictionsNone}\n",
	}
	return reachPlace{name: name, target: target, from: "app", files: files}
}

func inUnit(name, target, from, unit string) reachPlace {
	return reachPlace{name: name, target: target, from: from, files: map[string]string{"cluster/unit.yaml": unit}}
}

// inJsonnet has a program at the root, from which all of its paths start.
func inJsonnet(name, target, value, options string) reachPlace {
	files := map[string]string{
		"cluster/unit.yaml": application("path: ., directory: {include: '*.jsonnet', jsonnet: {" + options + "}}"),
		"main.jsonnet":      "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'made'}, data: {key: " + value + "}}\n",
	}
	return reachPlace{name: name, target: target, from: ".", files: files}
}

func inSettings(name, target, settings, unit string) reachPlace {
	files := map[string]string{"kply.yaml": "version: 1\n" + settings + "\n", "cluster/unit.yaml": unit}
	return reachPlace{name: name, target: target, from: ".", files: files}
}

// withChart adds a chart, in the folder app/web, that prints a value and a file of its own. The place's own files win.
func withChart(place reachPlace) reachPlace {
	files := map[string]string{
		"app/web/Chart.yaml":  chartMetadata,
		"app/web/values.yaml": "key: plain\n",
		"app/web/templates/web.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: default},
  data: {key: {{ quote .Values.key }}, file: {{ .Files.Get "file" | quote }}}}
`,
		"cluster/unit.yaml": application("path: app/web"),
	}
	maps.Copy(files, place.files)
	place.files = files
	return place
}

func asDependency(name, unit string) reachPlace {
	metadata := "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: chart, version: 1.0.0, repository: 'file://PATH'}]}\n"
	files := map[string]string{"app/web/Chart.yaml": metadata, "cluster/unit.yaml": unit, "kply.yaml": "version: 1\n" + listedCluster}
	return withChart(reachPlace{name: name, target: "chart", from: "app/web", files: files})
}

const (
	webChartHome = "helmGlobals: {chartHome: .}\n"
	// A HelmRelease alone is not taken for a cluster.
	listedCluster = "entries: {c: {path: cluster}}"
)

var reachPlaces = []reachPlace{
	inKustomization("resource", "objects.yaml", "resources: [PATH]"),
	inKustomization("base", "base", "resources: [PATH]"),
	inKustomization("component", "component", plainSettings+"components: [PATH]"),
	inKustomization("patch", "patch.yaml", plainSettings+"patches: [{path: PATH}]"),
	inKustomization("patchesStrategicMerge", "patch.yaml", plainSettings+"patchesStrategicMerge: [PATH]"),
	inKustomization("patchesJson6902", "operations.yaml",
		plainSettings+"patchesJson6902: [{path: PATH, target: {version: v1, kind: ConfigMap, name: plain, namespace: default}}]"),
	inKustomization("replacement", "replacement.yaml", plainSettings+"replacements: [{path: PATH}]"),
	inKustomization("generator's file", "variables.env", "configMapGenerator: [{name: c, files: [key=PATH]}]"),
	inKustomization("generator's env", "variables.env", "configMapGenerator: [{name: c, envs: [PATH]}]"),
	inKustomization("generator", "generator.yaml", "generators: [PATH]"),
	inKustomization("transformer", "transformer.yaml", plainSettings+"transformers: [PATH]"),
	inKustomization("validator", "faulty.yaml", plainSettings+"validators: [PATH]"),
	inKustomization("configuration", "faulty.yaml", plainSettings+"configurations: [PATH]"),
	inKustomization("crds", "faulty.yaml", plainSettings+"crds: [PATH]"),
	inKustomization("openapi", "faulty.yaml", plainSettings+"openapi: {path: PATH}"),
	inKustomization("plugin's file", "patch.yaml",
		plainSettings+"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: PATH}']"),

	inUnit("Flux path", "base", ".", fluxUnit("path: PATH")),
	inUnit("Flux path with no kustomization", "folder", ".", fluxUnit("path: PATH")),
	inUnit("Flux component", "component", "app", fluxUnit("path: app, components: [PATH]")),
	inUnit("FluxInstance path", "base", ".", `{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux, namespace: flux-system},
  spec: {sync: {kind: GitRepository, url: "`+reachURL+`", ref: refs/heads/main, path: PATH}}}`),
	inUnit("Argo CD path", "base", ".", application("path: PATH")),
	inUnit("Argo CD directory", "folder", ".", application("path: PATH, directory: {recurse: true}")),
	inUnit("Argo CD component", "component", "app", application("path: app, kustomize: {components: [PATH]}")),
	inUnit("Argo CD patch", "patch.yaml", "app", application("path: app, kustomize: {patches: [{path: PATH}]}")),
	inJsonnet("Jsonnet import", "text.libsonnet", "import 'PATH'", ""),
	inJsonnet("Jsonnet importstr", "variables.env", "importstr 'PATH'", ""),
	inJsonnet("Jsonnet importbin", "variables.env", "std.decodeUTF8(importbin 'PATH')", ""),
	inJsonnet("Jsonnet argument", "text.libsonnet", "std.extVar('v')", `extVars: [{name: v, value: "import 'PATH'", code: true}]`),
	inJsonnet("Jsonnet library", "library", "import 'text.libsonnet'", "libs: [PATH]"),
	inUnit("git files generator", "objects.yaml", ".", applicationSet("files: [{path: PATH}]", "{{.metadata.name}}")),

	withChart(inKustomization("chart's name", "chart", webChartHome+"helmCharts: [{name: PATH}]")),
	withChart(inKustomization("chartHome", "chart", "helmGlobals: {chartHome: PATH}\nhelmCharts: [{name: .}]")),
	withChart(inKustomization("valuesFile", "settings.yaml", webChartHome+"helmCharts: [{name: web, valuesFile: PATH}]")),
	withChart(inKustomization("additionalValuesFiles", "settings.yaml", webChartHome+"helmCharts: [{name: web, additionalValuesFiles: [PATH]}]")),
	inSettings("Flux chart", "chart", listedCluster, helmRelease("chart: PATH")),
	withChart(inSettings("Flux valuesFiles", "settings.yaml", listedCluster, helmRelease("chart: app/web, valuesFiles: [app/web/values.yaml, PATH]"))),
	inUnit("Argo CD chart", "chart", ".", application("path: PATH")),
	withChart(inUnit("Argo CD valueFiles", "settings.yaml", "app/web", application("path: app/web, helm: {valueFiles: [PATH]}"))),
	withChart(inUnit("Argo CD fileParameters", "settings.yaml", "app/web",
		application("path: app/web, helm: {fileParameters: [{name: key, path: PATH}]}"))),
	asDependency("Flux dependency", helmRelease("chart: app/web")),
	asDependency("Argo CD dependency", application("path: app/web")),
	inSettings("chart as an entry", "chart", "entries: {c: {path: PATH}}", fluxUnit("path: app")),
	withChart(inSettings("values of an entry", "settings.yaml", "entries: {c: {path: app/web, values: [PATH]}}", fluxUnit("path: app"))),
	withChart(reachPlace{name: "chart's defaults", target: "settings.yaml", from: "app/web", link: "app/web/values.yaml"}),
	withChart(reachPlace{name: "chart's file", target: "settings.yaml", from: "app/web", link: "app/web/file"}),
	withChart(reachPlace{name: "template", target: "objects.yaml", from: "app/web/templates", link: "app/web/templates/more.yaml"}),
	withChart(reachPlace{name: "subchart", target: "chart", from: "app/web/charts", link: "app/web/charts/more"}),

	inSettings("root", "base", "roots: [PATH]", fluxUnit("path: app")),
	inSettings("entry", "fleet", "entries: {c: {path: PATH}}", fluxUnit("path: app")),
	inSettings("given", "variables.yaml", "entries: {c: {path: cluster, given: [PATH]}}",
		fluxUnit("path: app, postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}")),
	inSettings("source", "folder", "entries: {c: {path: cluster, sources: {GitRepository/flux-system: PATH}}}", fluxUnit("path: .")),
	{name: "schema", target: "crd.yaml", from: ".", files: map[string]string{
		"kply.yaml":      "{version: 1, schemas: [PATH]}\n",
		"app/plain.yaml": "{apiVersion: example.com/v1, kind: Thing, metadata: {name: plain, namespace: default}}\n",
	}},

	{name: "kustomization.yaml", target: "base/kustomization.yaml", from: "app", link: "app/kustomization.yaml"},
	{name: "kply.yaml", target: "faulty.yaml", from: ".", link: "kply.yaml"},
	{name: "file of a cluster", target: "objects.yaml", from: "cluster", link: "cluster/more.yaml"},
	{name: "file that Flux finds", target: "objects.yaml", from: "loose", link: "loose/more.yaml",
		files: map[string]string{"cluster/unit.yaml": fluxUnit("path: loose")}},
	{name: "file that Argo CD finds", target: "objects.yaml", from: "loose", link: "loose/more.yaml",
		files: map[string]string{"cluster/unit.yaml": application("path: loose")}},
	{name: "Argo CD's overrides", target: "faulty.yaml", from: "app", link: "app/.argocd-source.yaml",
		files: map[string]string{"cluster/unit.yaml": application("path: app")}},
	{name: "folder in kply.lock", target: "base", from: "kply_vendor", files: vendored("PATH")},
}
