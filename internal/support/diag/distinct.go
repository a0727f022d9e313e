package diag

import (
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// An identity is all that a diagnostic says. One line may have the same kind of
// fault in two builds and name other objects in each.
type identity struct {
	at       source.Location
	severity Severity
	code     Code
	message  string
}

func (d Diagnostic) identity() identity { return identity{d.Location, d.Severity, d.Code, d.Message} }

// Distinct keeps the first of each diagnostic that several builds share. It reuses the slice.
func Distinct(diagnostics []Diagnostic) []Diagnostic {
	seen := map[identity]bool{}
	return slices.DeleteFunc(diagnostics, func(d Diagnostic) bool {
		repeated := seen[d.identity()]
		seen[d.identity()] = true
		return repeated
	})
}

// Gathering collects the diagnostics of many builds: each once, with the builds
// that it is about. The zero value is empty.
type Gathering struct {
	all     []Diagnostic
	indexes map[identity]int
}

// Add takes diagnostics of a build, or with an empty name of none. Those of one build come together.
func (g *Gathering) Add(build string, diagnostics ...Diagnostic) {
	if g.indexes == nil {
		g.indexes = map[identity]int{}
	}
	for _, d := range diagnostics {
		i, known := g.indexes[d.identity()]
		if !known {
			i = len(g.all)
			d.Builds = slices.Clip(d.Builds)
			g.indexes[d.identity()] = i
			g.all = append(g.all, d)
		}
		if builds := g.all[i].Builds; build != "" && (len(builds) == 0 || builds[len(builds)-1] != build) {
			g.all[i].Builds = append(g.all[i].Builds, build)
		}
	}
}

// All returns the diagnostics in the order in which they first came.
func (g *Gathering) All() []Diagnostic { return g.all }
