package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

func (a *app) renderCommand() *cobra.Command {
	var output kply.Format
	var unit string
	var allowPartial bool
	var supplied gitopsFlags
	var tree treeFlags
	var warnings warningFlags
	cmd := &cobra.Command{
		Use:   "render [ENTRY...]",
		Short: "Print what Flux or Argo CD will give a cluster",
		Long: `Render the Flux Kustomizations and HelmReleases, or the Argo CD Applications and
ApplicationSets, that a cluster starts from, and then those among their objects.
Each of these is called a unit. An ENTRY is a file or folder that holds the first
units, a chart, or the name of an entry in kply.yaml. With none, take the only
cluster that kply.yaml lists, or that is found.

If a unit cannot be rendered, it is named, no objects are printed, and the exit
status is 1.`,
		Example: `  kply render clusters/production
  kply render -o tree clusters/production
  kply render --unit web clusters/production
  kply render --output-tree rendered clusters/production`,
	}
	external := externalFlags{app: a, cmd: cmd}
	cmd.Flags().VarP(oneOf(&output, "tree", "json", "mermaid"), "output", "o",
		"in place of the objects, print the units: `format` is tree, json or mermaid")
	cmd.Flags().StringVar(&unit, "unit", "", "print only the unit of this `name`: KIND/NAMESPACE/NAME, or an end of that")
	cmd.Flags().BoolVar(&allowPartial, "allow-partial", false, "succeed although some units lack an input; they are still named")
	tree.addTo(cmd.Flags(), "write each unit to `OUT`/KIND/NAMESPACE/NAME.yaml")
	supplied.addTo(cmd.Flags())
	warnings.addTo(cmd.Flags())
	external.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, entries []string) error {
		options := kply.RenderOptions{Unit: unit, AllowPartial: allowPartial, Strict: warnings.strict}
		var errs [3]error
		options.GitOps, errs[0] = supplied.options(a)
		options.IgnoreWarnings, errs[1] = warnings.ignored()
		options.External, errs[2] = external.options()
		if err := errors.Join(append(errs[:], tree.check())...); err != nil {
			return err
		}
		return a.render(cmd.Context(), entries, options, output, tree)
	}
	return cmd
}

func (a *app) render(ctx context.Context, entries []string, options kply.RenderOptions, output kply.Format, tree treeFlags) error {
	rendering, failure := kply.Render(ctx, entries, options)
	switch {
	case rendering == nil:
		return failure
	case failure != nil:
		a.reportError(failure)
		failure = statusFailed
	default:
		a.report(rendering.Warnings)
	}
	var err error
	switch {
	case output != "":
		err = a.printAs(rendering, output)
	case tree.out == "" && failure == nil:
		_, err = rendering.WriteTo(a.stdout)
	}
	if err == nil && tree.out != "" {
		var stale []kply.StaleFile
		stale, err = rendering.WriteTree(ctx, tree.out, tree.prune)
		a.sayStale(stale)
	}
	if err != nil {
		return err
	}
	a.sayFound(rendering.Found)
	a.summarizeRendering(rendering, tree.out)
	return failure
}

func (a *app) summarizeRendering(rendering *kply.Rendering, out string) {
	rendered := 0
	for _, u := range rendering.Units {
		if u.State == kply.UnitRendered {
			rendered++
		}
	}
	switch {
	case out != "":
		a.summarize("rendered %d of %d units into %s", rendered, len(rendering.Units), report.OneLine(out))
	case !rendering.Complete:
		a.summarize("rendered %d of %d units", rendered, len(rendering.Units))
	}
}
