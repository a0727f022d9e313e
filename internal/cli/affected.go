package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
)

func (a *app) affectedCommand() *cobra.Command {
	var roots []string
	var revision string
	var entries entryFlags
	cmd := &cobra.Command{
		Use:   "affected [--root DIR]... [--entry PATH]... (FILE... | --against REV)",
		Short: "List the kustomizations that a change reaches",
		Long: `List, one a line, the kustomizations that a change to the FILEs may alter, or that the
changes since a git revision may have altered. A FILE may be a folder, or be deleted.
A folder that cannot be searched, or a cluster that cannot be rendered, is named, and
makes the exit status 1. With --entry, list the units of Flux or Argo CD.`,
		Example: `  kply affected base/web.yaml
  kply affected --root overlays --against origin/main...`,
	}
	flags := addBuildFlags(cmd)
	cmd.Flags().StringArrayVar(&roots, "root", nil, "look for kustomizations under `DIR` (default the git repository, or else the working folder)")
	cmd.Flags().StringVar(&revision, "against", "", "take the files that differ from the git revision `REV`, or with REV... from the merge base")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		scope, err := a.scopeOf(cmd, flags, &entries, roots, revision)
		against := cmd.Flags().Changed("against")
		switch {
		case err != nil:
			return err
		case against == (len(files) > 0):
			return errors.New("expected either files or --against\nusage: " + cmd.UseLine())
		}
		excluded := glob.NewSet(scope.Exclude...)
		policy := diag.Policy{Ignore: scope.options.IgnoreWarnings, Silences: check.Silencer(cmd.Context(), scope.ignore)}
		var notes []kply.Diagnostic
		scope.options.OnNote = func(note kply.Diagnostic) {
			isMoot := note.Code == diag.NoEntry && (scope.clusters != nil || excluded.Covers(note.File))
			if !isMoot && !policy.Drops(note) {
				notes = append(notes, note)
			}
		}
		ctx := cmd.Context()
		var searches []func() ([]string, error)
		for _, root := range scope.roots {
			searches = append(searches, func() (dirs []string, err error) {
				if against {
					dirs, err = kply.AffectedAgainst(ctx, root, revision, scope.options)
				} else {
					dirs, err = kply.Affected(ctx, root, files, scope.options)
				}
				return slices.DeleteFunc(dirs, excluded.Covers), err
			})
		}
		if scope.clusters != nil {
			searches = append(searches, func() ([]string, error) {
				if against {
					return kply.AffectedUnitsAgainst(ctx, scope.clusters, revision, scope.options)
				}
				return kply.AffectedUnits(ctx, scope.clusters, files, scope.options)
			})
		}
		err = a.printAffected(searches)
		a.report(diag.Distinct(notes))
		return err
	}
	return cmd
}

// printAffected prints all that is found, and then what could not be searched.
func (a *app) printAffected(searches []func() ([]string, error)) error {
	var dirs []string
	var failures []kply.Diagnostic
	empty := 0
	for _, search := range searches {
		found, err := search()
		// An empty root matters only if there is nothing else to look at.
		if errors.Is(err, review.ErrNoKustomization) {
			if empty++; empty < len(searches) {
				continue
			}
		}
		if dirs = append(dirs, found...); err != nil {
			failures = append(failures, diagnosticsOf(err)...)
		}
	}
	slices.Sort(dirs)
	if err := a.print(oneALine(slices.Compact(dirs))); err != nil || failures == nil {
		return err
	}
	return &kply.Error{Diagnostics: diag.Distinct(failures)}
}
