package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	statusFailed exitStatus = 1
	// These two are those of kubectl diff.
	statusDifferent exitStatus = 1
	statusTrouble   exitStatus = 2
)

// failureStatus returns the status for any error of a command, a mistake in its
// arguments included. Where 1 means a difference, no error may pass for one.
func failureStatus(cmd *cobra.Command, args []string) exitStatus {
	// The flags that follow a faulty one have not been parsed.
	exitCode := cmd.Flags().Lookup("exit-code")
	if cmd.Name() == "diff" || exitCode != nil && (exitCode.Value.String() == "true" || slices.Contains(args, "--exit-code")) {
		return statusTrouble
	}
	return statusFailed
}
