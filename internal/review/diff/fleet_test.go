package diff

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/kply/kply/internal/kube/fielddiff"
)

func numbered(format string, count int) (names []string) {
	for i := 1; i <= count; i++ {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func TestSets(t *testing.T) {
	clusters, apps := numbered("clusters/c%d", 9), numbered("apps/a%d", 30)
	units := numbered("Kustomization/c%d/apps", 6)
	fleet := NewFleet(slices.Concat(clusters, apps, units, numbered("Kustomization/c%d/infra", 6)), []string{"clusters/c9"})
	for want, names := range map[string][]string{
		"[{clusters/* 7 9 [c8] [c9]}]":                       clusters[:7],
		"[{apps/a1 0 0 [] []} {clusters/* 8 9 [] [c9]}]":     slices.Concat(apps[:1], clusters[:8]),
		"[{Kustomization/*/apps 6 6 [] []} {new 0 0 [] []}]": append([]string{"new"}, units...),
	} {
		if got := fmt.Sprint(fleet.Sets(names)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := fleet.Sets(apps[:15]); len(got) != 15 {
		t.Errorf("half is not most: %v", got)
	}
}

// A reader who expands the patterns and takes out the exceptions gets the names back.
func TestSetsLoseNoName(t *testing.T) {
	patterns := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		var all, chosen []string
		for range 60 {
			parts := make([]string, 1+r.IntN(3))
			for i := range parts {
				parts[i] = fmt.Sprint(r.IntN(2 + 5*(i%2)))
			}
			all = append(all, strings.Join(parts, "/"))
		}
		slices.Sort(all)
		all = slices.Compact(all)
		share := r.Float64()
		chosen = slices.DeleteFunc(slices.Clone(all), func(string) bool { return r.Float64() > share })
		var said []string
		for _, set := range NewFleet(all, nil).Sets(chosen) {
			patterns += min(set.Size, 1)
			fixed := strings.Split(set.Pattern, "*")
			for _, name := range all {
				if fits, _ := path.Match(set.Pattern, name); fits && !slices.ContainsFunc(set.Except, func(other string) bool {
					return name == fixed[0]+other+fixed[len(fixed)-1]
				}) {
					said = append(said, name)
				}
			}
		}
		if slices.Sort(said); !slices.Equal(said, chosen) {
			t.Errorf("seed %d: %v are said as %v", seed, chosen, said)
		}
	}
	if patterns < 100 {
		t.Errorf("only %d patterns were tried", patterns)
	}
}

// The time for each build is to stay level as the fleet grows.
func BenchmarkGrouping(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		names := numbered("clusters/c%d", size)
		builds := make([]Build, size)
		for i, name := range names {
			fields := []Field{
				{Change: fielddiff.Change{After: "all"}},
				{Change: fielddiff.Change{After: i / 10}},
				{Change: fielddiff.Change{Before: i}},
			}
			builds[i] = Build{Dir: name, Objects: []Object{{Op: fielddiff.Changed, Fields: fields}}}
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				fleet := NewFleet(names, nil)
				for _, group := range Groups(builds) {
					fleet.Sets(group.Dirs)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/build")
		})
	}
}
