package cli

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagsOnlyOfDiff shape its report. The action hands every other flag to both commands.
var flagsOnlyOfDiff = []string{"fail-on", "output", "show-hidden", "show-secrets"}

func TestCheckAndDiffTakeTheSameFlags(t *testing.T) {
	type form struct{ Shorthand, Type string }
	formsOf := func(cmd *cobra.Command, except ...string) map[string]form {
		forms := map[string]form{}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(except, flag.Name) {
				forms[flag.Name] = form{flag.Shorthand, flag.Value.Type()}
			}
		})
		return forms
	}
	ofCheck := formsOf(new(app).checkCommand())
	ofDiff := formsOf(new(app).diffCommand(), flagsOnlyOfDiff...)
	if diff := cmp.Diff(ofCheck, ofDiff); diff != "" {
		t.Errorf("-check +diff:\n%s", diff)
	}
}
