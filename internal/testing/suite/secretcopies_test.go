package suite

import (
	"github.com/kply/kply"

	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// Every part of every value of these Secrets has the marker, and is too short to be found again by a search.
const markedSecrets = `
{apiVersion: v1, kind: Secret, metadata: {name: plain}, stringData: {a: "zq#a:zq#b/zq#c", b: "zq#d"}}
---
apiVersion: v1
kind: Secret
metadata: {name: local, annotations: {config.kubernetes.io/local-config: "true"}}
stringData: {a: "zq#e/zq#f:zq#g", number: 77#77}
---
{apiVersion: v1, kind: Secret, metadata: {name: doomed}, stringData: {a: "zq#h:zq#i"}}
---
apiVersion: a.example/v1
kind: Template
metadata: {name: holder}
objects: [{kind: Secret, stringData: {a: "zq#j:zq#k"}}]
`

const secretTakers = `
apiVersion: v1
kind: ConfigMap
metadata: {name: config, labels: {role: config}}
data: {a: "x:y/z", b: "$(V0) $(V1)", json: '{"in": {"side": "x"}}', yaml: "in:\n  side: x\n", public: "shown#"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: relay, annotations: {config.kubernetes.io/local-config: "true"}}
data: {a: "x:y/z"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {a: "$(V1)"}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: "web:1"
        args: ["$(V0)", "--a=$(V1)", "x:y"]
        env: [{name: A, value: "x:y"}, {name: B, value: "$(V0)$(V1)"}, {name: PUBLIC, value: "shown#"}]
        envFrom: [{configMapRef: {name: config}}]
`

type objectField struct{ apiVersion, kind, name, path string }

// randomCopies returns a tree that copies and splits the values of Secrets at random.
// Its versions differ in every such value, and in the public ones.
func randomCopies(seed uint64, version string) fstest.MapFS {
	r := rand.New(rand.NewPCG(seed, 0))
	const container = "spec.template.spec.containers.0."
	sources := []objectField{
		{"v1", "Secret", "plain", "stringData.a"}, {"v1", "Secret", "plain", "stringData.b"}, {"v1", "Secret", "made", "data.a"},
		{"v1", "Secret", "local", "stringData.a"}, {"v1", "Secret", "local", "stringData.number"},
		{"a.example/v1", "Template", "holder", "objects.0.stringData.a"},
	}
	// A public value beside a secret one, or in a part of it, must not make it public.
	sources = append(sources, slices.Repeat([]objectField{{"v1", "ConfigMap", "relay", "kind"}}, 4)...)
	targets := []objectField{
		{"v1", "ConfigMap", "config", "data.a"}, {"v1", "ConfigMap", "config", "data.new"}, {"v1", "ConfigMap", "config", "metadata.labels.role"},
		{"v1", "ConfigMap", "config", "data.json.in.side"},
		{"v1", "ConfigMap", "config", "data.yaml.in.side"}, {"v1", "ConfigMap", "relay", "data.a"},
		{"apps/v1", "Deployment", "web", container + "image"}, {"apps/v1", "Deployment", "web", container + "args.2"},
		{"apps/v1", "Deployment", "web", container + "env.0.value"}, {"apps/v1", "Deployment", "web", container + "env.0.name"},
		{"apps/v1", "Deployment", "web", container + "name"}, {"v1", "Secret", "plain", "metadata.annotations.copy"},
	}
	options := func() string {
		return []string{"", "", "delimiter: ':', index: 0", "delimiter: '/', index: 0", "delimiter: ':', index: 1"}[r.IntN(5)]
	}
	var base, top strings.Builder
	base.WriteString("resources: [objects.yaml]\nsecretGenerator: [{name: made, envs: [made.env]}]\nreplacements:\n")
	replace := func(from, to objectField) {
		fmt.Fprintf(&base, "- source: {kind: %s, name: %s, fieldPath: %s, options: {%s}}\n",
			from.kind, from.name, from.path, strings.Replace(options(), "1", "0", r.IntN(4)))
		fmt.Fprintf(&base, "  targets: [{select: {kind: %s, name: %s}, fieldPaths: [%s], options: {create: true, %s}}]\n",
			to.kind, to.name, to.path, options())
	}
	replace(objectField{"v1", "Secret", "doomed", "stringData.a"}, targets[r.IntN(len(targets))])
	for range 2 + r.IntN(8) {
		to := targets[r.IntN(len(targets))]
		replace(sources[r.IntN(len(sources))], to)
		to.path = strings.TrimSuffix(to.path, ".in.side")
		sources = append(sources, to, to)
	}
	top.WriteString("resources: [base]\nvars:\n")
	for i := range 2 {
		from := sources[r.IntN(len(sources))]
		fmt.Fprintf(&top, "- {name: V%d, objref: {apiVersion: %s, kind: %s, name: %s}, fieldref: {fieldPath: %s}}\n",
			i, from.apiVersion, from.kind, from.name, from.path)
	}
	top.WriteString("patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: doomed}, $patch: delete}'\n")
	for _, more := range []string{
		`- {target: {kind: Deployment}, patch: '[{"op": "copy", "from": "/spec/template/spec/containers/0/args", ` +
			`"path": "/spec/template/spec/containers/0/command"}]'}`,
		`- {target: {kind: ConfigMap, name: config}, patch: '[{"op": "move", "from": "/data/yaml", "path": "/data/moved"}]'}`,
		`- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: side, image: side}]}}}}'`,
		"namePrefix: p-", "images: [{name: 'zq.*', newTag: v2}, {name: zq1x}]", "commonAnnotations: {b: c}",
		"replacements:\n- source: {kind: Secret, name: plain, fieldPath: stringData.b}\n  targets: [{select: {kind: ConfigMap, name: config}}]",
		"replacements:\n- source: {kind: Secret, name: plain, fieldPath: stringData}\n" +
			"  targets: [{select: {kind: Template}, fieldPaths: [all], options: {create: true}}]",
	} {
		if key, _, _ := strings.Cut(more, "\n"); r.IntN(3) == 0 && !strings.Contains(top.String(), key) {
			top.WriteString(more + "\n")
		}
	}
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"kustomization.yaml": top.String(), "base/kustomization.yaml": base.String(),
		"base/objects.yaml": markedSecrets + "---" + secretTakers, "base/made.env": "a=zq#l\nzq#mZQ\n",
	} {
		files[version+"/"+name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "#", version))}
	}
	return files
}

func TestNoReportShowsACopyOfASecret(t *testing.T) {
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	marker := regexp.MustCompile(`zq[12][a-m]|77[12]77|` + encoded("zq1") + "|" + encoded("zq2"))
	// Every tree is explained, which is quick. Some are put to every command.
	const trees, thoroughEvery = 300, 15
	planned := 0
	for seed := range uint64(trees) {
		files := randomCopies(seed, "1")
		maps.Copy(files, randomCopies(seed, "2"))
		files["empty/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: []")}
		options, reports := kply.Options{FS: files, SaveConfig: seed%4 == 1}, map[string]string{}
		if seed%thoroughEvery == 0 {
			reports = reportsOnCopies(t, options, seed%2 == 0)
		}
		for _, object := range []string{"ConfigMap/config", "Deployment/web"} {
			reports["explain "+object] = asJSON(kply.Explain(t.Context(), "1", object, kply.ExplainOptions{Options: options}))
		}
		for what, text := range reports {
			if at := marker.FindStringIndex(text); at != nil {
				t.Fatalf("seed %d: %s shows %s\n%s\n%s",
					seed, what, text[max(at[0]-150, 0):at[1]], files["1/base/kustomization.yaml"].Data, files["1/kustomization.yaml"].Data)
			}
		}
		// One public value is in the ConfigMap, which may have got a new name, and one in the Deployment.
		if text, ok := reports["diff 1 2"]; ok && strings.Count(text, `"shown1"`) < 2 {
			t.Fatalf("seed %d: diff hides public values: %s", seed, text)
		}
		if strings.Contains(reports["plan"], `"shown1"`) {
			planned++
		}
	}
	if planned < trees/thoroughEvery/3 {
		t.Errorf("only %d plans show the public value", planned)
	}
}

// asJSON returns all that a call would let a command print.
func asJSON(report any, err error) string {
	if failure, ok := errors.AsType[*kply.Error](err); ok {
		report = failure.Diagnostics
	}
	text, _ := json.Marshal(report)
	return string(text)
}

// reportsOnCopies returns what each command says of the two versions of a tree.
func reportsOnCopies(t *testing.T, options kply.Options, serverSide bool) map[string]string {
	before, err := kply.Build(t.Context(), "1", options)
	reports := map[string]string{"build": asJSON(before, err)}
	if err != nil {
		return reports
	}
	reports["validation"] = asJSON(kply.Build(t.Context(), "1", kply.Options{FS: options.FS, Validate: true}))
	for _, dirs := range [][2]string{{"1", "2"}, {"empty", "1"}, {"1", "empty"}} {
		difference, err := kply.Diff(t.Context(), dirs[0], dirs[1], kply.DiffOptions{Options: options})
		if err != nil {
			t.Fatal(err)
		}
		reports["diff "+dirs[0]+" "+dirs[1]] = asJSON([]any{difference, difference.Warnings, difference.Groups()}, nil)
	}
	for _, asked := range [][2]string{
		{"Secret/plain"}, {"Secret/made"}, {"Template/holder"}, {"ConfigMap/nothing"},
		{"ConfigMap/relay", "data"}, {"Deployment/web", "spec"},
		{"Deployment/web", "spec.template.spec.containers[name=zq1x]"}, {"Secret/made", "data.zq1xZQ"},
	} {
		reports["explain "+asked[0]+" "+asked[1]] = asJSON(kply.Explain(t.Context(), "1", asked[0], kply.ExplainOptions{Options: options,
			Field: asked[1]}))
	}
	first, err := kply.Plan(kply.Manifests{Built: before}, kply.PlanOptions{ServerSide: serverSide})
	if err != nil {
		reports["plan"] = asJSON(nil, err)
		return reports
	}
	var live []kply.InputFile
	for _, object := range first.Objects {
		// Under a new name it would be only live, and nothing would tell where the old one came from.
		if object.Ref.Name != "(hidden)" {
			live = append(live, kply.InputFile{Name: "live.json", Data: []byte(asJSON(object.Object, nil))})
		}
	}
	after, _ := kply.Build(t.Context(), "2", options)
	plan, err := kply.Plan(kply.Manifests{Built: after}, kply.PlanOptions{Live: live, ServerSide: serverSide})
	for i := 0; err == nil && i < len(plan.Objects); i++ {
		plan.Objects[i].Object, plan.Objects[i].Request = nil, nil // These are the objects themselves.
	}
	reports["plan"] = asJSON(plan, err)
	return reports
}

func TestACopyStaysHiddenThroughAProgram(t *testing.T) {
	files := fstest.MapFS{"kustomization.yaml": {Data: []byte(`
secretGenerator: [{name: s, literals: [a=hunter2]}]
configMapGenerator: [{name: c, literals: [a=x, b=x]}]
replacements: [{source: {kind: Secret, fieldPath: data.a}, targets: [{select: {name: c}, fieldPaths: [data.a]}]}]`)}}
	embed := transformers.Each("embed", func(r *resource.Resource) (*resource.Resource, error) {
		value, _ := r.Get("data.a")
		return r.With("metadata.annotations.url", fmt.Sprintf("db://%s@host", value))
	})
	for _, object := range []string{"cm/c", "secret/s"} {
		explanation, err := kply.Explain(t.Context(), ".", object, kply.ExplainOptions{
			Options: kply.Options{FS: files, Transformers: []transformers.Transformer{embed}},
		})
		if err != nil || !slices.ContainsFunc(explanation.Lines, func(line kply.BlamedLine) bool { return line.Text == "    url: (hidden)" }) {
			t.Errorf("got %+v, %v", explanation, err)
		}
	}
}

func TestNoMessageShowsAMisplacedValue(t *testing.T) {
	const generator, object = "secretGenerator:\n- name: s\n  ", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  "
	const asResource, asEnv = "resources: [f]", generator + "envs: [f]"
	for _, c := range [][2]string{
		{generator + "files:\n  - p=hunter2"}, {generator + "files: [hunter2]"},
		{generator + "files: [p=../hunter2]"}, {generator + "files: [a=b=hunter2]"},
		{generator + "envs: [hunter2]"}, {generator + "env: p=hunter2"}, {generator + "literals: p=hunter2"}, {generator + "literals: [p: hunter2]"},
		{generator + "literals: [hunter2==]"}, {generator + "literals: [p hunter2=a, p hunter2=b]"}, {generator + "literals: [p=hunter2]\n  typo: a"},
		{"secretsGenerator: [{name: s, literals: [p=hunter2]}]"}, {"secretGenerator: [{name: s, literals: a=b, p=hunter2}]"},
		{asEnv, "p: hunter2"}, {asEnv, "p = a\nhunter2+/"}, {asEnv, "{\"p\": \"hunter2\"}"}, {asEnv, "p: hunter2=a"}, {asEnv, "p=a\n12342\n"},
		{asResource, "# note: x\nP = hunter2"}, {asResource, "p: hunter2"},
		{asResource, object + "p: {hunter2}"}, {asResource, object + "p: {{hunter2}}"},
		{asResource, object + "p: {hunter2, hunter2}"}, {asResource, object + "p: [hunter2]"},
		{asResource, object + "{p:hunter2}"}, {asResource, object + "{p: a, hunter2}"},
		{asResource, object + "hunter2"}, {asResource, object + "- p=hunter2"},
		{asResource, object + "p: *hunter2"}, {asResource, object + "p: !hunter2"},
		{asResource, object + "p: !!hunter2 a"}, {asResource, object + "p: &hunter2"},
		{asResource, object + "p: 012342"}, {asResource, object + "p: !!int hunter2"}, {asResource, object + "p: 'hunter2"},
		{"resources: [f]\npatches: [{target: {kind: Secret}, patch: '{kind: a, metadata: {name: a}, stringData: [hunter2]}'}]", object + "p: a"},
	} {
		files := fstest.MapFS{
			"kustomization.yaml":       {Data: []byte(c[0])},
			"f":                        {Data: []byte(c[1])},
			"empty/kustomization.yaml": {Data: []byte("resources: []")},
		}
		reports := asJSON(kply.Build(t.Context(), ".", kply.Options{FS: files})) +
			asJSON(kply.Build(t.Context(), ".", kply.Options{FS: files, Validate: true})) +
			asJSON(kply.Diff(t.Context(), "empty", ".", kply.DiffOptions{Options: kply.Options{FS: files}})) +
			asJSON(kply.Explain(t.Context(), ".", "Secret/s", kply.ExplainOptions{Options: kply.Options{FS: files}}))
		if _, err := kply.Plan(kply.Manifests{Files: []kply.InputFile{{Name: "f", Data: []byte(c[1])}}}, kply.PlanOptions{}); err != nil {
			reports += asJSON(nil, err)
		}
		if strings.Contains(reports, "hunter2") || strings.Contains(reports, "12342") {
			t.Errorf("%q: %s", c, reports)
		}
	}
}
