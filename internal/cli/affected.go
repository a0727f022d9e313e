package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

func (a *app) affectedCommand() *cobra.Command {
	var options kply.AffectedOptions
	var entries entryFlags
	cmd := &cobra.Command{
		Use:   "affected [--root DIR]... [--entry PATH]... [FILE... | --against REV]",
		Short: "List the kustomizations and units that a change reaches",
		Long: `List, one a line, the kustomizations and the units of Flux or Argo CD that a change to
the FILEs may alter, or that the changes since a git revision may have altered. A FILE
may be a folder, or be deleted. With neither, the revision is the default of diff.
With --root alone only kustomizations are listed, and with --entry alone only units.

A folder that cannot be searched, or a cluster that cannot be rendered, is named, and
makes the exit status 1.`,
		Example: `  kply affected base/web.yaml
  kply affected --root overlays --against origin/main...`,
	}
	flags := a.addBuildFlags(cmd)
	cmd.Flags().StringArrayVar(&options.Roots, "root", nil,
		"look for kustomizations under `DIR` (default the git repository, or else the working folder)")
	cmd.Flags().StringVar(&options.Against, "against", "",
		"take the files that differ from the git revision `REV`, or with REV... from the merge base")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		hasAgainst := cmd.Flags().Changed("against")
		if hasAgainst && (len(files) > 0 || options.Against == "") {
			return errors.New("expected either files or --against\nusage: " + cmd.UseLine())
		}
		if len(files) > 0 {
			options.Files = files
		}
		var errs [2]error
		options.Options, errs[0] = flags.options()
		options.Clusters, options.GitOps, errs[1] = entries.clusters(a, cmd.Flags(), options.Roots != nil, false)
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}

		result, failure := kply.FindAffected(cmd.Context(), options)
		if result == nil {
			return failure
		}
		if err := a.printAs(result, kply.FormatText); err != nil {
			return err
		}
		a.report(result.Notes)
		a.sayFound(result.Found)
		if result.Against != "" && !hasAgainst {
			a.summarize("%s", report.ComparedWith(result.Against))
		}
		return failure
	}
	return cmd
}
