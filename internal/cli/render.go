package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/project"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/outtree"
)

func (a *app) renderCommand() *cobra.Command {
	var output string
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
units, or the name of an entry in kply.yaml.

If a unit cannot be rendered, it is named, no objects are printed, and the exit
status is 1.`,
		Example: `  kply render clusters/production
  kply render -o tree clusters/production
  kply render --enable-helm --output-tree rendered clusters/production`,
	}
	external := externalFlags{cmd: cmd}
	cmd.Flags().VarP(oneOf(&output, "tree", "json"), "output", "o", "in place of the objects, print the units: `format` is tree or json")
	cmd.Flags().BoolVar(&allowPartial, "allow-partial", false, "succeed although some units lack an input; they are still named")
	tree.addTo(cmd.Flags(), "write each unit to `OUT`/KIND/NAMESPACE/NAME.yaml")
	supplied.addTo(cmd.Flags())
	warnings.addTo(cmd.Flags())
	external.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, entries []string) error {
		options := kply.RenderOptions{AllowPartial: allowPartial, Strict: warnings.strict}
		var errs [3]error
		options.GitOps, errs[0] = supplied.options(cmd.Context(), a)
		options.IgnoreWarnings, errs[1] = warnings.ignored()
		options.External, errs[2] = external.options()
		if err := errors.Join(append(errs[:], tree.check())...); err != nil {
			return err
		}
		p, err := project.Find(cmd.Context())
		if err == nil && len(entries) == 0 {
			entries, err = onlyEntry(p)
		}
		cluster := kply.Cluster{Entries: entries, GitOps: options.GitOps}
		if err == nil {
			err = a.addSettings(cmd.Context(), &cluster, p, cmd.Flags())
		}
		if options.GitOps, options.Ignore = cluster.GitOps, ignoreRules(p); err != nil {
			return err
		}
		return a.render(cmd.Context(), cluster.Entries, options, output, tree)
	}
	return cmd
}

func onlyEntry(p project.Project) ([]string, error) {
	names := p.EntryNames()
	switch len(names) {
	case 0:
		return nil, errors.New("render takes the file or folder that a cluster starts from")
	case 1:
		return names, nil
	}
	return nil, fmt.Errorf("render takes one cluster at a time, and %s has these: %s", project.FileName, firstOf(names, 20))
}

func (a *app) render(ctx context.Context, entries []string, options kply.RenderOptions, output string, tree treeFlags) error {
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
	case output == "json":
		err = a.printJSON(rendering)
	case output == "tree":
		err = a.print(unitTree(rendering.Units))
	case tree.out == "" && failure == nil:
		_, err = rendering.WriteTo(a.stdout)
	}
	if err == nil && tree.out != "" {
		err = a.writeUnits(ctx, rendering, options.Given, tree)
	}
	if err != nil {
		return err
	}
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
		a.summarize("rendered %d of %d units into %s", rendered, len(rendering.Units), onOneLine(out))
	case !rendering.Complete:
		a.summarize("rendered %d of %d units", rendered, len(rendering.Units))
	}
}

// writeUnits writes those that were rendered.
func (a *app) writeUnits(ctx context.Context, rendering *kply.Rendering, given []kply.InputFile, flags treeFlags) error {
	tree, err := outtree.Open(ctx, flags.out)
	if err != nil {
		return err
	}
	defer tree.Close()
	var errs []error
	for _, u := range rendering.Units {
		if u.State == kply.UnitRendered {
			errs = append(errs, tree.Stage(u.String()+".yaml", u.YAML()))
		}
	}
	inputs := atomicfile.NewInputs(func() []string {
		paths := rendering.Inputs()
		for _, file := range given {
			paths = append(paths, file.Name)
		}
		return paths
	})
	// What a unit that is not rendered would have led to is not known, so nothing is known to be gone.
	isStale := func(name string) bool {
		parts := strings.Split(name, "/")
		return rendering.Complete && len(parts) == 3 && strings.HasSuffix(name, ".yaml") &&
			slices.Contains([]string{"Kustomization", "HelmRelease", "Application", "ApplicationSet"}, parts[0])
	}
	unwritten, err := a.commitTree(ctx, tree, outtree.Options{Inputs: inputs, Stale: isStale, Prune: flags.prune})
	for _, u := range rendering.Units {
		errs = append(errs, unwritten[u.String()+".yaml"])
	}
	return errors.Join(append(errs, err)...)
}
