package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
)

// takes accepts one argument, or up to most. Its error says what they are, and
// does not repeat them: a stray one may be part of a Secret's value.
func takes(most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > most {
			return fmt.Errorf("expected %s, found %d arguments\nusage: %s", what, len(args), cmd.UseLine())
		}
		return nil
	}
}

func takesOne(what string) cobra.PositionalArgs { return takes(1, "one "+what) }

func takesSome(what string) cobra.PositionalArgs { return takes(math.MaxInt, "one or more "+what) }

// ignoresArguments is for commands that take none, but that kustomize runs even so.
func (a *app) ignoresArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		a.say(kply.SeverityNote, fmt.Sprintf("%q takes no arguments, and ignores these", cmd.CommandPath()))
	}
	return nil
}

// group makes cmd hold subcommands, and refuse a word that is none of them.
func group(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(subcommands...)
	cmd.FParseErrWhitelist.UnknownFlags = true // They are those of the subcommand that was meant.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var names []string
		for _, subcommand := range cmd.Commands() {
			names = append(names, subcommand.Name())
		}
		return fmt.Errorf("unknown command %q for %q: expected one of %s", args[0], cmd.CommandPath(), strings.Join(names, ", "))
	}
	return cmd
}
