package versions

import (
	"strings"
	"testing"
)

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		among              string
		choose             func(Rules, []string, string) ([]string, error)
		listed, wanted     string
		helm, flux, argoCD string
	}{
		{"tags", Rules.Highest, "v1.2.0 v2 20240131 main", ">=1", "20240131", "v1.2.0", "20240131"},
		{"tags", Rules.Highest, "1.9.0 1.10.0 1.11.0-rc.1", "1.x", "1.10.0", "1.10.0", "1.10.0"},
		{"tags", Rules.Highest, "1.0.0+a 0.9.0 v1.0.0+b", "*", "1.0.0+a v1.0.0+b", "1.0.0+a v1.0.0+b", "1.0.0+a v1.0.0+b"},
		{"index", Rules.InIndex, "1.2.5 1.2 1.3", "1.2", "1.2", "1.2", "1.2"},
		{"index", Rules.InIndex, "1.2.5 1.3", "1.x", "1.3", "1.2.5", "1.3"},
		{"index", Rules.InIndex, "v1.2.5", "1.2.5", "v1.2.5", "v1.2.5", "v1.2.5"},
		{"registry", Rules.InRegistry, "1.2.0 v1.4.0 latest", "1.x", "1.2.0", "1.2.0", "v1.4.0"},
		{"registry", Rules.InRegistry, "v1.4.0", "1.x", "", "", "v1.4.0"},
	} {
		for rules, want := range map[Rules]string{Helm: c.helm, Flux: c.flux, ArgoCD: c.argoCD} {
			got, err := c.choose(rules, strings.Fields(c.listed), c.wanted)
			if strings.Join(got, " ") != want || (err == nil) != (want != "") {
				t.Errorf("%q among the %s %q, by the rules %q: got %q and %v, want %q", c.wanted, c.among, c.listed, rules, got, err, want)
			}
		}
	}
}

func TestWhatIsAChartsTag(t *testing.T) {
	for wanted, want := range map[string][3]bool{
		"1.2.3":  {true, true, true},
		"v1.2.3": {true, true, true},
		"1.2":    {true, false, true},
		"1.2.x":  {false, false, false},
		"*":      {false, false, false},
		"latest": {false, false, true},
	} {
		if got := [3]bool{Helm.IsChartTag(wanted), Flux.IsChartTag(wanted), ArgoCD.IsChartTag(wanted)}; got != want {
			t.Errorf("%s: got %v, want %v", wanted, got, want)
		}
	}
}
