package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply/internal/edit"
)

func (a *app) editRemoveCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "remove",
		Short: "Remove from the kustomization",
		Example: `  kply edit remove resource service.yaml
  kply edit remove label team,tier`,
	},
		a.editing(&cobra.Command{
			Use:     "resource PATTERN...",
			Short:   "Remove the entries of resources that patterns match",
			Example: "  kply edit remove resource service.yaml 'jobs/*.yaml'",
			Args:    takesSome("resources"),
		}, (*edit.File).RemoveResources),
		a.editing(&cobra.Command{
			Use:     "transformer PATTERN...",
			Short:   "Remove the entries of transformers that patterns match",
			Example: "  kply edit remove transformer transformer.yaml",
			Args:    takesSome("transformers"),
		}, (*edit.File).RemoveTransformers),
		a.editing(&cobra.Command{
			Use:     "component PATTERN...",
			Short:   "Remove the entries of components that patterns match",
			Example: "  kply edit remove component ../components/monitoring",
			Args:    takesSome("components"),
		}, (*edit.File).RemoveComponents),
		a.editing(&cobra.Command{
			Use:     "image NAME...",
			Short:   "Remove the entries of images that have these names",
			Example: "  kply edit remove image web",
			Args:    takesSome("images"),
		}, (*edit.File).RemoveImages),
		a.removePairsCommand("label", edit.Labels),
		a.removePairsCommand("annotation", edit.Annotations),
		a.removeGeneratedCommand(configMapKind()),
		a.removeGeneratedCommand(secretKind()),
		a.patchEditCommand("remove", "Remove the entries of patches that have exactly these fields", (*edit.File).RemovePatch),
		a.buildMetadataCommand("remove", "Remove options from buildMetadata", (*edit.File).RemoveBuildMetadata),
	)
}

func (a *app) removePairsCommand(name string, from edit.Metadata) *cobra.Command {
	var lenient bool
	cmd := a.editing(&cobra.Command{
		Use:     name + " KEY[,KEY...]",
		Short:   "Remove " + name + "s from " + string(from),
		Example: "  kply edit remove " + name + " --ignore-non-existence team,release",
		Args:    takesOne("argument, with commas between the keys"),
	}, func(f *edit.File, args []string) error { return f.RemovePairs(from, args[0], lenient) })
	cmd.Flags().BoolVarP(&lenient, "ignore-non-existence", "i", false, "skip keys that are not there")
	return cmd
}

func (a *app) removeGeneratedCommand(kind generatedKind) *cobra.Command {
	return a.generatedCommand(kind, &cobra.Command{
		Use:     kind.command + " NAME[,NAME...]",
		Short:   "Stop generating " + kind.noun + "s",
		Example: "  kply edit remove " + kind.command + " settings",
		Args:    takesOne("argument, with commas between the names"),
	}, (*edit.File).RemoveGenerated)
}
