package source

import (
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestLocate(t *testing.T) {
	var set Set
	empty := set.Add("empty.yaml", "")
	first := set.Add("first.yaml", "\n\n")
	second := set.AddUnquoted("second.env", 4)
	for want, pos := range map[string]Pos{
		"":               {},
		"empty.yaml:1:1": empty.Pos(1, 1),
		"first.yaml":     first.Pos(0, 0),
		"first.yaml:3":   first.Pos(3, 0),
		"second.env:1:4": Of(second.Pos(1, 4).Stamp(&yaml.Node{})),
	} {
		if got := set.Locate(pos).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
