package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

func (a *app) vendorCommand() *cobra.Command {
	var options kply.VendorOptions
	cmd := &cobra.Command{
		Use:   "vendor [DIR...] [--entry PATH]...",
		Short: "Store remote bases, files and charts, so that builds need no network",
		Long: `Fetch the git bases, https files and Helm charts that each DIR needs into
kply_vendor/, and pin them in kply.lock. Commit both. Kustomization files stay as
they are, and pins stay where they are until --update.

With --entry, do the same for a cluster of Flux or Argo CD: render it, and store
the other repositories, OCI artifacts and charts that its units need.

With neither, take the roots and entries of kply.yaml, or else all that the
nearest lock lists, or else the working folder and the clusters that are found.
The flags for Helm and plugins are accepted, but seldom needed.`,
		Example: `  kply vendor overlays/production overlays/staging
  kply vendor --update overlays/staging
  kply vendor --entry clusters/production
  kply vendor --check`,
	}
	cmd.Flags().BoolVar(&options.Update, "update", false, "move the pins to what their refs, URLs and version ranges name now")
	cmd.Flags().BoolVar(&options.Check, "check", false, "fetch and write nothing, and fail if anything is missing, altered or unused")
	cmd.MarkFlagsMutuallyExclusive("check", "update")
	cmd.Flags().BoolVar(&options.AllowPartial, "allow-partial", false,
		"succeed although some units lack an input, such as a Secret; they are still named")
	cmd.Flags().BoolVar(&options.Recursive, "recursive", false, "take every kustomization under each DIR")
	var entries entryFlags
	entries.addTo(cmd.Flags())
	flags := externalFlags{app: a, cmd: cmd}
	flags.addProgramsTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, dirs []string) (err error) {
		options.External, err = flags.options()
		if err != nil {
			return err
		}
		if len(dirs)+len(entries.entries) == 0 && options.Recursive {
			dirs = []string{"."}
		}
		options.Clusters, options.GitOps, err = entries.clusters(a, cmd.Flags(), len(dirs) > 0, true)
		if err != nil {
			return err
		}
		reports, err := kply.Vendor(cmd.Context(), dirs, options)
		for _, report := range reports {
			a.summarizeVendoring(report)
		}
		return err
	}
	return cmd
}

func (a *app) summarizeVendoring(done kply.VendorReport) {
	for _, change := range done.Changes {
		a.summarize("%s", report.OneLine(change))
	}
	for _, note := range done.Notes {
		a.say(kply.SeverityNote, report.OneLine(note))
	}
	for _, tree := range done.Unwalked {
		a.summarize("removed nothing, because %s cannot be loaded; `kply vendor` with no folder tells why", report.OneLine(tree))
	}
	if done.Lock == "" {
		a.summarize("there is nothing to vendor")
	} else {
		a.summarize("%s pins %s", report.OneLine(done.Lock), report.Counted(done.Remotes, "remote"))
	}
}
