package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

func (a *app) setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Find the repository's clusters, and write them to a new kply.yaml",
		Long: `Look for the clusters of Flux and Argo CD, as the other commands do when no entry is
named, and write them to kply.yaml at the top of the repository, with comments on
what else the file can say. An existing kply.yaml is never replaced.`,
		Example: "  kply setup",
		Args:    cobra.NoArgs,
	}
	external := externalFlags{app: a, cmd: cmd}
	external.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		allowed, err := external.options()
		if err != nil {
			return err
		}
		result, err := kply.Setup(cmd.Context(), kply.SetupOptions{External: allowed})
		if err != nil {
			return err
		}
		a.report(result.Notes)
		if len(result.Clusters) == 0 {
			a.summarize("Wrote %s. It lists no cluster, since none was found.", report.OneLine(result.File))
		} else {
			names := report.OneLine(report.FirstOf(result.Clusters, 10))
			a.summarize("Wrote %s with %s: %s.", report.OneLine(result.File), report.Counted(len(result.Clusters), "cluster"), names)
		}
		return nil
	}
	return cmd
}
