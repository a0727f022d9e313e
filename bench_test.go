package kply_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/testing/peer"
)

func benchmarkBuild(b *testing.B, dir string, options kply.Options) {
	b.Helper()
	b.ReportAllocs()
	for b.Loop() {
		result, err := kply.Build(b.Context(), dir, options)
		if err != nil {
			b.Fatal(err)
		}
		size, _ := result.WriteTo(io.Discard)
		b.SetBytes(size)
	}
}

func BenchmarkExample(b *testing.B) {
	benchmarkBuild(b, "examples/shop/overlays/production", kply.Options{})
}

func BenchmarkCorpus(b *testing.B) {
	for name, dir := range map[string]string{
		"argo-cd": "manifests/ha/cluster-install", "kube-prometheus": ".", "kubeflow": "example", "sourcegraph": "examples/gke/default",
	} {
		b.Run(name, func(b *testing.B) {
			roots, _ := filepath.Glob(filepath.Join(peer.RequireCorpus(b), name+"-*"))
			if len(roots) == 0 {
				b.Skip("not in the corpus")
			}
			benchmarkBuild(b, filepath.Join(roots[0], dir), kply.Options{})
		})
	}
}

// BenchmarkGrowth builds each shape at two sizes. Ten times the size should cost about ten times as much.
func BenchmarkGrowth(b *testing.B) {
	web, err := os.ReadFile("examples/shop/base/web.yaml")
	if err != nil {
		b.Fatal(err)
	}
	tenants := func(change string) func(int) map[string]string {
		return func(n int) map[string]string {
			files := map[string]string{
				"kustomization.yaml":      "resources:\n" + numbered(n, "- tN\n"),
				"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: settings}]\n", "base/web.yaml": string(web),
			}
			for i := range n {
				files[fmt.Sprintf("t%d/kustomization.yaml", i)] = "resources: [../base]\n" + strings.ReplaceAll(change, "N", fmt.Sprint(i))
			}
			return files
		}
	}
	const deployment = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: aN}\nspec: {template: {spec: {containers: [{name: a, image: iN}]}}}\n"
	for name, shape := range map[string]func(n int) map[string]string{
		"tenants by prefix":    tenants("namePrefix: tN-\n"),
		"tenants by namespace": tenants("namespace: tN\n"),
		"patches": func(n int) map[string]string {
			return withObject(numbered(n, deployment), "patches:\n"+numbered(n, "- {target: {name: aN}, patch: '{kind: Deployment, metadata: {name: a}, spec: {replicas: N}}'}\n"))
		},
		"images": func(n int) map[string]string {
			return withObject(numbered(n, deployment), "images:\n"+numbered(n, "- {name: iN, newTag: v}\n"))
		},
		"generators of one name": func(n int) map[string]string {
			return withObject("", "configMapGenerator:\n"+numbered(n, "- {name: a, namespace: tN}\n"))
		},
		"keys": func(n int) map[string]string {
			return withObject(configMap+"data:\n"+numbered(10*n, "  kN: v\n"), "configMapGenerator: [{name: a, behavior: merge, literals: [x=y]}]\n")
		},
	} {
		for _, n := range []int{400, 4000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				dir := b.TempDir()
				if err := os.CopyFS(dir, tree(shape(n))); err != nil {
					b.Fatal(err)
				}
				benchmarkBuild(b, dir, kply.Options{})
			})
		}
	}
}

// BenchmarkCheck reports what checking a repository costs, as a multiple of building all of it. That is to stay under three.
func BenchmarkCheck(b *testing.B) {
	roots, _ := filepath.Glob(filepath.Join(peer.RequireCorpus(b), "gitops-catalog-*"))
	if len(roots) == 0 {
		b.Skip("not in the corpus")
	}
	// On one processor, the time that passes is the time that it costs.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var building, checking time.Duration
	for b.Loop() {
		began := time.Now()
		dirs, err := discover.Kustomizations(roots[0])
		if err != nil {
			b.Fatal(err)
		}
		builder := kply.NewBuilder(kply.Options{})
		for _, dir := range dirs {
			_, _ = builder.Build(b.Context(), dir) // Some need remotes or Helm.
		}
		built := time.Now()
		if _, err := kply.Check(b.Context(), kply.CheckOptions{Roots: roots[:1]}); err != nil {
			b.Fatal(err)
		}
		building, checking = building+built.Sub(began), checking+time.Since(built)
	}
	b.ReportMetric(float64(checking)/float64(building), "check/build")
}
