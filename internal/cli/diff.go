package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
)

type diffFlags struct {
	build           *buildFlags
	validation      validationFlags
	entries         entryFlags
	options         kply.DiffOptions
	against, output string
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff (DIR_A DIR_B | --against REV [DIR... | --entry PATH...])",
		Short: "Show how the objects of two folders, or of two revisions, differ",
		Long: `Build both sides and show, field by field, how their objects differ and which line
wrote each change. What would be destroyed in a cluster comes first. With --against,
compare the working tree with a git revision: the DIRs, or else every kustomization
that the change affects. REV... means the merge base of REV and HEAD. With --entry,
compare what Flux or Argo CD gives a cluster.

The exit status is 0 if nothing differs, 1 if something does or could not be compared,
and 2 for an error. --strict makes errors of new warnings and of what is not compared.
With --against, --validate fails only on the faults that the change brings.`,
		Example: `  kply diff overlays/staging overlays/production
  kply diff --against main...
  kply diff --against main... --entry clusters/production
  kply diff --against origin/main... --keep-going -o markdown`,
	}
	f := &diffFlags{build: addBuildFlags(cmd), output: "text"}
	cmd.Flags().StringVar(&f.against, "against", "", "compare the working tree with the git revision `REV`, or with REV... the merge base")
	cmd.Flags().StringArrayVar(&f.options.Roots, "root", nil, "with --against and no DIR, look for kustomizations under `DIR` (default the repository)")
	cmd.Flags().VarP(oneOf(&f.output, "text", "markdown", "json"), "output", "o", "`format` of the result: text, markdown or json")
	cmd.Flags().BoolVar(&f.options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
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
			if err := a.printDiff(result, f.output); err != nil {
				return err
			}
		}
		if err == nil && len(result.Builds)+len(result.NotCompared) > 0 {
			return statusDifferent
		}
		return err
	}
	return cmd
}

// configure completes the options from the flags and from kply.yaml.
func (f *diffFlags) configure(a *app, cmd *cobra.Command, dirs []string) error {
	scope, err := a.scopeOf(cmd, f.build, &f.entries, slices.Concat(dirs, f.options.Roots), f.against)
	if err != nil {
		return err
	}
	f.options.Options, f.options.Exclude, f.options.Ignore, f.options.Clusters = scope.options, scope.Exclude, scope.ignore, scope.clusters
	var deleted []string
	if f.against != "" && len(dirs)+len(f.options.Roots)+len(f.entries.entries) == 0 {
		if deleted, err = scope.DeletedRoots(cmd.Context(), f.against); err != nil {
			return err
		}
	}
	if len(dirs) == 0 {
		f.options.Roots = slices.Concat(scope.roots, deleted)
	}
	f.validation.implyValidate(cmd.Flags())
	if f.validation.validate {
		f.validation.addSettings(scope.Project, cmd.Flags())
	}
	return f.validation.apply(a, &f.options.Options)
}

func (f *diffFlags) compare(a *app, cmd *cobra.Command, dirs []string) (result *kply.DiffResult, err error) {
	givenRoots := f.options.Roots
	err = f.configure(a, cmd, dirs)
	switch against := cmd.Flags().Changed("against"); {
	case err != nil:
		return nil, err
	case len(givenRoots) > 0 && (!against || len(dirs) > 0):
		return nil, errors.New("--root goes only with --against and no DIR")
	case f.entries.entries != nil && !against:
		return nil, errors.New("--entry goes only with --against")
	case against:
		return kply.DiffAgainst(cmd.Context(), f.against, dirs, f.options)
	case len(dirs) != 2:
		return nil, errors.New("expected two folders, or --against\nusage: " + cmd.UseLine())
	}
	return kply.Diff(cmd.Context(), dirs[0], dirs[1], f.options)
}

// diffJSON is what -o json prints.
type diffJSON struct {
	Builds      []kply.BuildDiff   `json:"builds"`
	NotCompared []kply.NotCompared `json:"notCompared,omitempty"`
	Warnings    []kply.Diagnostic  `json:"warnings,omitempty"`
}

func (a *app) printDiff(result *kply.DiffResult, format string) error {
	var text string
	switch format {
	case "json":
		return a.printJSON(diffJSON{append([]kply.BuildDiff{}, result.Builds...), result.NotCompared, result.Warnings})
	case "markdown":
		text = newDiffReport(result).markdown()
	default:
		text = newDiffReport(result).text(a.paletteFor(a.stdout))
	}
	return a.print(text)
}
