package diag_test

import (
	"fmt"
	"testing"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

func TestOnlyTheFirstProblemsGetASuggestion(t *testing.T) {
	var rep diag.Reporter
	searches := 0
	for i := range diag.MaxSuggestions + 1 {
		rep.Warn(diag.UnmatchedImage, source.Pos{}, "%d", i).Hint("general").Suggest(func() string {
			searches++
			return "found"
		})
	}
	for range 2 {
		all, _ := rep.Conclude(new(source.Set), diag.Policy{}, nil)
		if first, last := all[0].Hint, all[diag.MaxSuggestions].Hint; first != "found" || last != "general" || searches != diag.MaxSuggestions {
			t.Errorf("the hints are %q and %q, after %d searches", first, last, searches)
		}
	}
}

func TestShortlistKeepsWhatWasMeant(t *testing.T) {
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprintf("service-%d.yaml", i))
	}
	near := diag.Shortlist(names)
	for _, word := range []string{"service-417.yml", "xervice-417.yaml", "service_417.yaml", "Service-417.yaml"} {
		if got := diag.Nearest(word, near(word)); got != names[417] || len(near(word)) > 200 {
			t.Errorf("%s is taken for %q, among %d", word, got, len(near(word)))
		}
	}
}

func TestIsTypo(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"setings", "settings"}: true, {"wbe", "web"}: true, {"sonarr", "sonart"}: true, {"app_db", "app-db"}: true, {"Web", "web"}: true,
		{"web", "web"}: false, {"db1", "db2"}: false, {"web", "web2"}: false, {"shard-a", "shard-b"}: false, {"app", "app-a"}: false,
		{"ab", "ac"}: false, {"stetigns", "settings"}: false,
	} {
		if diag.IsTypo(pair[0], pair[1]) != want || diag.IsTypo(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
