package suite

import (
	"io"
	"path/filepath"
	"runtime"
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
	benchmarkBuild(b, top+"/examples/shop/overlays/production", kply.Options{})
}

func BenchmarkCorpus(b *testing.B) {
	for name, dir := range map[string]string{
		"argo-cd": "manifests/ha/cluster-install", "kube-prometheus": ".", "kubeflow": "example", "sourcegraph": top + "/examples/gke/default",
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
