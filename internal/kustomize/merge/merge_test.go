package merge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/kply/kply/internal/kustomize/merge"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: main
        image: web:1.2
        args: [--verbose]
        env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]
        ports: [{containerPort: 80}, {containerPort: 53, protocol: UDP}]
        resources: {limits: {cpu: 100m, memory: 128Mi}}
      - name: proxy
        image: envoy
      volumes: [{name: cache, emptyDir: {}}]
`

const deploymentPatch = `spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: main
        env: [{name: B, value: changed}, {name: D, value: d}]
`

func apply(t testing.TB, target, patch *yaml.Node, rep *diag.Reporter) *yaml.Node {
	t.Helper()
	merged, err := merge.Apply(target, patch, nil, rep)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func TestSharesNodesAndSoKeepsTheirPositions(t *testing.T) {
	target, patch := parse(t, deployment), parse(t, deploymentPatch)
	merged := apply(t, target, patch, new(diag.Reporter))
	containers := func(n *yaml.Node) []*yaml.Node {
		return node.Items(node.Get(n, "spec", "template", "spec", "containers"))
	}
	for what, same := range map[string][2]*yaml.Node{
		"metadata": {node.Get(merged, "metadata"), node.Get(target, "metadata")},
		"volumes":  {node.Get(merged, "spec", "template", "spec", "volumes"), node.Get(target, "spec", "template", "spec", "volumes")},
		"proxy":    {containers(merged)[1], containers(target)[1]},
		"ports":    {node.Get(containers(merged)[0], "ports"), node.Get(containers(target)[0], "ports")},
		"replicas": {node.Get(merged, "spec", "replicas"), node.Get(patch, "spec", "replicas")},
		"new item": {node.Get(containers(merged)[0], "env").Content[1], node.Get(containers(patch)[0], "env").Content[1]},
	} {
		if same[0] == nil || same[0] != same[1] {
			t.Errorf("%s is not shared", what)
		}
	}
	if source.Of(node.Get(merged, "spec")) != source.Of(node.Get(target, "spec")) {
		t.Error("a merged map has lost the target's position")
	}
	if apply(t, target, parse(t, "spec: {template: {}}"), new(diag.Reporter)) != target {
		t.Error("a patch that says nothing made a copy")
	}
}

func TestRestyledValueKeepsThePositionOfThePatch(t *testing.T) {
	patch := parse(t, "\n\na:   new")
	got := node.Get(apply(t, parse(t, "a: 'old'"), patch, new(diag.Reporter)), "a")
	if got.Style != yaml.SingleQuotedStyle || source.Of(got) != source.Of(node.Get(patch, "a")) {
		t.Errorf("got style %d at %d:%d", got.Style, got.Line, got.Column)
	}
}

// A replacement that creates a field leaves it without a tag.
func TestQuotesUntaggedNumber(t *testing.T) {
	target := node.WithPath(parse(t, deployment), node.Scalar(source.Pos{}, "", "5"), "spec", "minReadySeconds")
	for corrected, want := range map[bool]struct {
		style yaml.Style
		codes []diag.Code
	}{false: {yaml.DoubleQuotedStyle, []diag.Code{diag.ChangedType}}, true: {}} {
		rep := &diag.Reporter{Corrected: corrected}
		got := node.Get(apply(t, target, parse(t, deploymentPatch), rep), "spec", "minReadySeconds")
		if got.Style != want.style || !slices.Equal(rep.Codes(), want.codes) {
			t.Errorf("corrected %t: got style %d and %v", corrected, got.Style, rep.Codes())
		}
	}
}

func TestAllocatesOnlyAlongThePath(t *testing.T) {
	patch := parse(t, "metadata: {labels: {a: b}}")
	allocations := func(fields int) float64 {
		target := parse(t, largeObject(fields))
		return testing.AllocsPerRun(3, func() { apply(t, target, patch, new(diag.Reporter)) })
	}
	if small, large := allocations(1), allocations(2000); large > small {
		t.Errorf("%v allocations for a large object, and %v for a small one", large, small)
	}
}

func TestRefusesWorkThatDoublesWithDepth(t *testing.T) {
	var b strings.Builder
	for depth := range 40 {
		fmt.Fprintf(&b, "%[1]slist: # {\"x-kubernetes-patch-strategy\": \"merge\", \"x-kubernetes-list-map-keys\": [\"a\", \"b\"]}\n"+
			"%[1]s- a: 1\n%[1]s- a: 1\n%[1]s  b: 1\n", strings.Repeat("  ", depth))
	}
	_, err := merge.Apply(parse(t, b.String()), parse(t, b.String()), nil, new(diag.Reporter))
	if err == nil || !strings.Contains(err.Error(), "too many nested lists") {
		t.Errorf("got %v", err)
	}
}

// repeat returns format filled in with each number below count.
func repeat(count int, format string) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func largeObject(fields int) string {
	return "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: x}\nspec:\n" +
		repeat(fields, "  field%d: {type: string, description: 'What the field is for, at some length.', nested: {enum: [a, b], format: word}}\n")
}

func BenchmarkApply(b *testing.B) {
	type workload struct {
		name, target, patch string
		// merge2 is quadratic, so it is spared the largest.
		beside bool
	}
	workloads := []workload{
		{"deployment", deployment, deploymentPatch, true},
		{"1MB", largeObject(9000), "metadata: {labels: {a: b}}", true},
	}
	for _, n := range []int{400, 4000, 40000} {
		const env, ports = "apiVersion: v1\nkind: Pod\nspec:\n containers:\n - name: a\n   env:\n", "apiVersion: v1\nkind: Service\nspec:\n ports:\n"
		workloads = append(workloads,
			workload{fmt.Sprint("map-", n), repeat(n, "k%d: a\n"), repeat(n, "k%[1]d: b\nnew%[1]d: c\n"), n < 1000},
			workload{
				fmt.Sprint("env-", n),
				env + repeat(n, "   - {name: v%d, value: a}\n"),
				env + repeat(n, "   - {name: v%d0, value: $(v1)}\n"),
				n < 1000,
			},
			workload{
				fmt.Sprint("ports-", n),
				ports + repeat(n, " - {port: %d, protocol: TCP}\n"),
				ports + repeat(n, " - {port: %d0, name: a}\n"),
				n < 1000,
			},
		)
	}
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			target, patch := parse(b, w.target), parse(b, w.patch)
			b.Run("kply", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					apply(b, target, patch, new(diag.Reporter))
				}
			})
			if w.beside {
				b.Run("merge2", func(b *testing.B) { benchmarkMerge2(b, target, patch) })
			}
		})
	}
}

// benchmarkMerge2 leaves out the copies that merge2 needs, and its loading of the schema.
func benchmarkMerge2(b *testing.B, target, patch *yaml.Node) {
	if _, err := oracle(parse(b, deployment), parse(b, deploymentPatch)); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		dest, src := kyaml.NewRNode(kyaml.CopyYNode(target)), kyaml.NewRNode(kyaml.CopyYNode(patch))
		b.StartTimer()
		if _, err := merge2.Merge(src, dest, kyaml.MergeOptions{ListIncreaseDirection: kyaml.MergeOptionsListPrepend}); err != nil {
			b.Fatal(err)
		}
	}
}
