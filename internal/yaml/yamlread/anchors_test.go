package yamlread_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A tangle writes random maps that are full of anchors, aliases and merges.
type tangle struct {
	*rand.Rand
	// maps counts the anchors so far, which are named m0, m1 and so on.
	maps int
}

func (g *tangle) alias() string { return fmt.Sprint("*m", g.IntN(g.maps)) }

func (g *tangle) value(depth int) string {
	switch choice := g.IntN(6); {
	case choice == 0 && g.maps > 0:
		return g.alias()
	case choice < 3 && depth < 3:
		return g.mapping(depth + 1)
	}
	return fmt.Sprint(g.IntN(100))
}

func (g *tangle) mapping(depth int) string {
	var entries []string
	for _, key := range g.Perm(5)[:1+g.IntN(4)] {
		switch {
		case key > 0:
			entries = append(entries, fmt.Sprintf("k%d: %s", key, g.value(depth)))
		case g.maps > 0 && g.IntN(2) == 0:
			entries = append(entries, "<<: "+g.alias())
		case g.maps > 0:
			entries = append(entries, fmt.Sprintf("<<: [%s, %s]", g.alias(), g.alias()))
		}
	}
	g.maps++
	return fmt.Sprintf("&m%d {%s}", g.maps-1, strings.Join(entries, ", "))
}

func TestRandomAnchors(t *testing.T) {
	for seed := range uint64(200) {
		g := tangle{Rand: rand.New(rand.NewPCG(seed, 0))}
		text := fmt.Sprintf("a: %s\nb: %s\nc: %s\nd: %s\n", g.mapping(1), g.mapping(1), g.mapping(1), g.mapping(1))
		if !compareDocuments(t, text, text) {
			t.Fatalf("not compared: %s", text)
		}
		compareSettings(t, text, text)
	}
}
