package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

type diffFlags struct {
	build      *buildFlags
	validation validationFlags
	entries    entryFlags
	options    kply.DiffOptions
	against    string
	output     kply.Format
	failOn     kply.FailOn
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [DIR_A DIR_B | [--against REV] [DIR... | --entry PATH...]]",
		Short: "Show how the objects of two folders, or of two revisions, differ",
		Long: `Build both sides and show, field by field, how their objects differ and which line
wrote each change. What would be destroyed in a cluster comes first.

Given two folders and no --against, compare those. Otherwise compare the working tree
with a git revision: the DIRs, each --entry, or else every cluster and kustomization
that the change affects. REV... means the merge base of REV and HEAD. The default is
the merge base with the remote's default branch, or else HEAD.

The exit status is 0 if nothing differs, 1 if something does or could not be compared,
and 2 for an error. With --fail-on data-loss, a difference counts only if it puts data
at stake. --strict makes errors of new warnings and of what is not compared.
With --against, --validate fails only on the faults that the change brings.`,
		Example: `  kply diff
  kply diff overlays/staging overlays/production
  kply diff --against main... --entry clusters/production
  kply diff --against origin/main... --keep-going -o markdown`,
	}
	f := &diffFlags{build: a.addBuildFlags(cmd), output: "text", failOn: kply.FailOnChange}
	cmd.Flags().StringVar(&f.against, "against", "", "compare the working tree with the git revision `REV`, or with REV... the merge base")
	cmd.Flags().StringArrayVar(&f.options.Roots, "root", nil,
		"with no DIR, look for kustomizations and clusters under `DIR` (default the repository)")
	cmd.Flags().VarP(oneOf(&f.output, "text", "markdown", "json"), "output", "o", "`format` of the result: text, markdown or json")
	cmd.Flags().BoolVar(&f.options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	cmd.Flags().BoolVar(&f.options.ShowHidden, "show-hidden", false, "show the fields that kply.yaml hides")
	cmd.Flags().Var(oneOf(&f.failOn, kply.FailOnChange, kply.FailOnDataLoss), "fail-on", "`what` gives the status 1: change or data-loss")
	cmd.Flags().BoolVar(&f.options.KeepGoing, "keep-going", false, "report on the others even if some builds fail")
	cmd.Flags().BoolVar(&f.options.AllowPartial, "allow-partial", false, "under --strict, make no error of a unit that only lacks an input")
	f.validation.addTo(cmd.Flags())
	f.entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		result, err := f.compare(a, cmd, dirs)
		if err == nil {
			a.report(result.Warnings) // An error holds them too.
		}
		if result != nil {
			if err := a.printAs(result, f.output); err != nil {
				return err
			}
			a.sayFound(result.Found)
			if result.Against != "" && !cmd.Flags().Changed("against") {
				a.summarize("%s", report.ComparedWith(result.Against))
			}
		}
		if err == nil && result.Fails(f.failOn) {
			return statusDifferent
		}
		return err
	}
	return cmd
}

func (f *diffFlags) compare(a *app, cmd *cobra.Command, dirs []string) (*kply.DiffResult, error) {
	hasAgainst := cmd.Flags().Changed("against")
	isTwoFolders := len(dirs) == 2 && !hasAgainst
	switch {
	case hasAgainst && f.against == "":
		return nil, errors.New("--against takes a revision")
	case len(dirs) > 0 && !isTwoFolders && !hasAgainst:
		return nil, errors.New("expected two folders, or --against\nusage: " + cmd.UseLine())
	case len(dirs) > 0 && f.options.Roots != nil:
		return nil, errors.New("--root goes only with no DIR")
	case isTwoFolders && f.entries.entries != nil:
		return nil, errors.New("--entry does not go with two folders")
	}

	options := f.options
	var errs [3]error
	options.Options, errs[0] = f.build.options()
	options.Clusters, options.GitOps, errs[1] = f.entries.clusters(a, cmd.Flags(), len(dirs) > 0, options.Roots != nil)
	f.validation.implyValidate(cmd.Flags())
	errs[2] = f.validation.apply(a, &options.Options)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if isTwoFolders {
		return kply.Diff(cmd.Context(), dirs[0], dirs[1], options)
	}
	return kply.DiffAgainst(cmd.Context(), f.against, dirs, options)
}
