package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
)

// Every flag of every command keeps both of two values, or says that it does not.
func TestNoFlagDropsAValueInSilence(t *testing.T) {
	validValues := map[string][2]string{"now": {"2025-01-01T00:00:00Z", "2026-01-01T00:00:00Z"}, "diagnostics": {"json", "text"}}
	tried := 0
	for queue := []*cobra.Command{new(app).rootCommand("kply")}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, queue[0].Commands()...)
		path := strings.Fields(queue[0].CommandPath())[1:]
		queue[0].LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				return
			}
			values, ok := validValues[flag.Name]
			if !ok {
				values = [2]string{"1", "2"}
			}
			var said strings.Builder
			root := (&app{stdout: &said, stderr: &said, format: kply.FormatText}).rootCommand("kply")
			cmd, _, _ := root.Find(path)
			if cmd.ParseFlags([]string{"--" + flag.Name + "=" + values[0], "--" + flag.Name + "=" + values[1]}) != nil {
				return // It takes only certain words.
			}
			if err := root.PersistentPreRunE(cmd, nil); err != nil {
				said.WriteString(err.Error())
			}
			list, gathers := cmd.Flag(flag.Name).Value.(pflag.SliceValue)
			if tried++; gathers && !slices.Equal(list.GetSlice(), values[:]) || !gathers && !strings.Contains(said.String(), "--"+flag.Name) {
				t.Errorf("%s --%s drops its first value, and says %q", cmd.CommandPath(), flag.Name, &said)
			}
		})
	}
	if tried < 100 {
		t.Errorf("only %d flags were tried", tried)
	}
}
