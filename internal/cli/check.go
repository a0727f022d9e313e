package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Find the mistakes in a repository before a cluster does",
		Long: `Build every kustomization under the DIRs that no other includes, and render the Flux
or Argo CD cluster of each --entry. Validate all objects, and warn of likely mistakes.
With no --entry, take the clusters that kply.yaml lists, or else those that are found.
With no DIR either, take the roots of kply.yaml, or else the working folder. Nothing
is written.

The findings go to standard output. The exit status is 1 if one of them is an error,
and under --strict also if one is a warning.`,
		Example: `  kply check
  kply check --strict --against origin/main...
  kply check --entry clusters/production --diagnostics sarif`,
	}
	var options kply.CheckOptions
	var entries entryFlags
	var validation validationFlags
	flags := a.addBuildFlags(cmd)
	entries.addTo(cmd.Flags())
	validation.addSchemaFlags(cmd.Flags())
	cmd.Flags().StringVar(&options.Against, "against", "",
		"report only what is new since the git revision `REV`, or with REV... since the merge base")
	cmd.Flags().BoolVar(&options.AllowPartial, "allow-partial", false, "make a note, not an error, of a unit that only lacks an input")
	// With these, one list of flags serves both check and diff.
	roots := cmd.Flags().StringArray("root", nil, "look for kustomizations under this `DIR` too")
	validate := cmd.Flags().Bool("validate", true, "validate the objects, as check always does")
	keepGoing := cmd.Flags().Bool("keep-going", true, "go on past a build that fails, as check always does")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if !*validate || !*keepGoing {
			return errors.New("check cannot turn off --validate or --keep-going")
		}
		if cmd.Flags().Changed("against") && options.Against == "" {
			return errors.New("--against takes a revision")
		}
		options.Roots = slices.Concat(dirs, *roots)
		var errs [3]error
		options.Options, errs[0] = flags.options()
		options.Clusters, options.GitOps, errs[1] = entries.clusters(a, cmd.Flags(), false, len(options.Roots) > 0)
		errs[2] = validation.applySchemas(a, &options.Options)
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		result, err := kply.Check(cmd.Context(), options)
		if err != nil {
			return err
		}
		a.diagnosticsAreResult = true
		if err := a.printAs(result, a.format); err != nil {
			return err
		}
		if result.Failed() {
			return statusFailed
		}
		return nil
	}
	return cmd
}
