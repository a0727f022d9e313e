package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
)

func (a *app) depsCommand() *cobra.Command {
	var output kply.Format
	cmd := &cobra.Command{
		Use:   "deps [DIR]",
		Short: "List the files that a build reads, or draw its bases",
		Long: `List every file that the kustomization in DIR, or in the working folder, reads, one a
line. With -o, draw its bases and components instead. If some of them cannot be
loaded, the rest is listed, and the exit status is 1.`,
		Example: `  kply deps overlays/production
  kply deps -o tree overlays/production
  kply deps -o dot overlays/production | dot -Tsvg > bases.svg`,
	}
	flags := a.addBuildFlags(cmd)
	cmd.Flags().VarP(oneOf(&output, "tree", "dot", "mermaid"), "output", "o", "draw the bases in this `format`: tree, dot or mermaid")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if len(dirs) > 1 {
			return errors.New("expected at most one folder\nusage: " + cmd.UseLine())
		}
		options, err := flags.options()
		if err != nil {
			return err
		}
		deps, err := kply.Deps(cmd.Context(), append(dirs, ".")[0], options)
		if deps == nil {
			return err
		}
		return cmp.Or(err, a.printAs(deps, cmp.Or(output, kply.FormatText)))
	}
	return cmd
}
