package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
)

func (a *app) affectedCommand() *cobra.Command {
	var roots []string
	var revision string
	var entries entryFlags
	cmd := &cobra.Command{
		Use:   "affected [--root DIR... | --entry PATH...] (FILE... | --against REV)",
		Short: "List the kustomizations that a change reaches",
		Long: `List, one a line, the kustomizations that a change to the FILEs may alter, or that the
changes since a git revision may have altered. A FILE may be a folder, or be deleted.
A folder that cannot be searched is named, and makes the exit status 1.
With --entry, list the units of Flux or Argo CD.`,
		Example: `  kply affected base/web.yaml
  kply affected --root overlays --against origin/main...`,
	}
	flags := addBuildFlags(cmd)
	cmd.Flags().StringArrayVar(&roots, "root", nil, "look for kustomizations under `DIR` (default the git repository, or else the working folder)")
	cmd.Flags().StringVar(&revision, "against", "", "take the files that differ from the git revision `REV`, or with REV... from the merge base")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		options, err := flags.options()
		var clusters []kply.Cluster
		if err == nil {
			clusters, err = entries.clusters(a, cmd.Flags())
		}
		against := cmd.Flags().Changed("against")
		switch {
		case err != nil:
			return err
		case against == (len(files) > 0):
			return errors.New("expected either files or --against\nusage: " + cmd.UseLine())
		case clusters != nil && roots != nil:
			return errors.New("--entry and --root cannot be used together")
		}
		return a.printAffected(roots, func(root string) ([]string, error) {
			switch {
			case clusters != nil && against:
				return kply.AffectedUnitsAgainst(cmd.Context(), clusters, revision, options)
			case clusters != nil:
				return kply.AffectedUnits(cmd.Context(), clusters, files, options)
			case against:
				return kply.AffectedAgainst(cmd.Context(), root, revision, options)
			}
			return kply.Affected(cmd.Context(), root, files, options)
		})
	}
	return cmd
}

// printAffected prints all that is found under the roots, and then what could not be searched.
func (a *app) printAffected(roots []string, search func(root string) ([]string, error)) error {
	if len(roots) == 0 {
		roots = []string{""}
	}
	var dirs []string
	var failures []kply.Diagnostic
	for _, root := range roots {
		found, err := search(root)
		if dirs = append(dirs, found...); err != nil {
			failures = append(failures, diagnosticsOf(err)...)
		}
	}
	slices.Sort(dirs)
	if _, err := io.WriteString(a.stdout, oneALine(slices.Compact(dirs))); err != nil || failures == nil {
		return err
	}
	return &kply.Error{Diagnostics: diag.Distinct(failures)}
}
