package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
)

func (a *app) buildCommand() *cobra.Command {
	var output string
	var tree treeFlags
	var recursive, saveConfig bool
	var validation validationFlags
	cmd := &cobra.Command{
		Use:   "build [DIR]",
		Short: "Print the objects of a kustomization",
		Long: `Build the kustomization in DIR, or in the working folder, and print its objects
exactly as kustomize would. Warnings go to standard error. A failed build prints
nothing on standard output, and leaves any earlier output files whole.`,
		Example: `  kply build overlays/production | kubectl apply -f -
  kply build --strict -o manifests.yaml overlays/production
  kply build --recursive --output-tree rendered overlays`,
	}
	flags := a.addBuildFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file`, or if it is a folder, one file for each object in it")
	tree.addTo(cmd.Flags(), "build any number of DIRs, each to `OUT`/DIR/manifests.yaml")
	cmd.Flags().BoolVar(&recursive, "recursive", false, "with --output-tree, build every kustomization under each DIR")
	cmd.Flags().BoolVar(&saveConfig, "save-config", false, "give every object the last-applied annotation of kubectl apply")
	validation.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		options, err := flags.options()
		options.SaveConfig = saveConfig
		if err == nil {
			err = validation.apply(a, &options)
		}
		if out := cmp.Or(output, tree.out); err == nil && out != "" {
			err = a.checkReach("write to", out)
		}
		if len(dirs) == 0 {
			dirs = []string{"."}
		}
		switch {
		case err != nil:
			return err
		case tree.check() != nil:
			return tree.check()
		case tree.out != "" && output != "":
			return errors.New("--output and --output-tree cannot be used together")
		case tree.out != "":
			return a.buildTree(cmd.Context(), options, dirs, tree, recursive)
		case len(dirs) > 1 || recursive:
			return errors.New("build takes one folder; to build several, give --output-tree")
		}
		return a.build(cmd.Context(), options, dirs[0], output)
	}
	return cmd
}

func (a *app) build(ctx context.Context, options kply.Options, dir, output string) error {
	builder := kply.NewBuilder(options)
	result, err := builder.Build(ctx, dir)
	if err != nil {
		return err
	}
	a.report(result.Warnings)
	if output == "" {
		_, err := result.WriteTo(a.stdout)
		return err
	}
	return writeOutput(ctx, result, output, inputsOf(ctx, builder, dir))
}
