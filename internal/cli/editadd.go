package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kply/kply/internal/edit"
)

const pairSyntax = `

Each argument is one pair, split at its first colon. The value loses one pair of
double quotes, and is empty if there is no colon.`

func (a *app) editAddCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "add",
		Short: "Add to the kustomization",
		Example: `  kply edit add resource service.yaml
  kply edit add configmap settings --from-literal=MODE=fast`,
	},
		a.addResourceCommand(),
		a.editing(&cobra.Command{
			Use:     "base PATH[,PATH...]",
			Short:   "List folders under resources; each must exist and be new",
			Example: "  kply edit add base ../base",
			Args:    takesOne("argument, with commas between the paths"),
		}, withList((*edit.File).AddBases)),
		a.editing(&cobra.Command{
			Use:     "component PATTERN|URL...",
			Short:   "List folders or URLs under components",
			Example: "  kply edit add component ../components/monitoring",
			Args:    takesSome("components"),
		}, (*edit.File).AddComponents),
		a.editing(&cobra.Command{
			Use:     "generator PATTERN...",
			Short:   "List files under generators",
			Example: "  kply edit add generator generator.yaml",
			Args:    takesSome("files"),
		}, (*edit.File).AddGenerators),
		a.editing(&cobra.Command{
			Use:     "transformer PATTERN...",
			Short:   "List files under transformers",
			Example: "  kply edit add transformer transformer.yaml",
			Args:    takesSome("files"),
		}, (*edit.File).AddTransformers),
		a.editing(&cobra.Command{
			Use:     "configuration PATTERN...",
			Short:   "List files of field specs under configurations",
			Example: "  kply edit add configuration references.yaml",
			Args:    takesSome("files"),
		}, (*edit.File).AddConfigurations),
		a.addLabelCommand(),
		a.addAnnotationCommand(),
		a.addGeneratedCommand(configMapKind()),
		a.addGeneratedCommand(secretKind()),
		a.patchEditCommand("add", "List a strategic merge patch or a JSON patch under patches", (*edit.File).AddPatch),
		a.buildMetadataCommand("add", "List options under buildMetadata", (*edit.File).AddBuildMetadata),
	)
}

func (a *app) addResourceCommand() *cobra.Command {
	var unverified bool
	cmd := a.editing(&cobra.Command{
		Use:   "resource PATTERN|URL...",
		Short: "List files, folders or URLs under resources",
		Example: `  kply edit add resource service.yaml 'jobs/*.yaml'
  kply edit add resource --no-verify written-later.yaml`,
		Args: takesSome("resources"),
	}, func(f *edit.File, args []string) error { return f.AddResources(args, !unverified) })
	cmd.Flags().BoolVar(&unverified, "no-verify", false, "list the arguments as they are, whether or not they exist")
	return cmd
}

func (a *app) addLabelCommand() *cobra.Command {
	var force, withoutSelector, templates bool
	cmd := a.editing(&cobra.Command{
		Use:   "label KEY:VALUE...",
		Short: "Add labels to every object",
		Long:  "Add labels under commonLabels, which also reach selectors, or with --without-selector under labels." + pairSyntax,
		Example: `  kply edit add label team:shop tier:web
  kply edit add label --without-selector --include-templates version:1.10`,
		Args: takesSome("labels"),
	}, func(f *edit.File, args []string) error {
		switch {
		case withoutSelector:
			return f.AddLabelsWithoutSelector(args, templates, force)
		case templates:
			return errors.New("--include-templates needs --without-selector")
		}
		return f.AddPairs(edit.Labels, args, force)
	})
	cmd.Flags().BoolVarP(&force, "force", "f", false, "overwrite a label that is there")
	cmd.Flags().BoolVar(&withoutSelector, "without-selector", false, "leave selectors and pod templates alone")
	cmd.Flags().BoolVar(&templates, "include-templates", false, "with --without-selector, label pod templates too")
	return cmd
}

func (a *app) addAnnotationCommand() *cobra.Command {
	var force bool
	cmd := a.editing(&cobra.Command{
		Use:     "annotation KEY:VALUE...",
		Short:   "Add annotations to every object",
		Long:    "Add annotations under commonAnnotations." + pairSyntax,
		Example: "  kply edit add annotation owner:shop 'note:read me: twice'",
		Args:    takesSome("annotations"),
	}, func(f *edit.File, args []string) error { return f.AddPairs(edit.Annotations, args, force) })
	cmd.Flags().BoolVarP(&force, "force", "f", false, "overwrite an annotation that is there")
	return cmd
}

func (a *app) addGeneratedCommand(kind generatedKind) *cobra.Command {
	var sources edit.Sources
	cmd := a.generatedCommand(kind, &cobra.Command{
		Use:   kind.command + " NAME",
		Short: "Generate a " + kind.noun + ", or add keys to a generated one",
		Example: "  kply edit add " + kind.command + " settings --from-literal=MODE=fast --from-file=app.conf\n" +
			"  kply edit add " + kind.command + " settings --from-env-file=app.env",
		Args: takesOne("name"),
	}, func(f *edit.File, g edit.Generated) error { return f.AddGenerated(g, sources) })
	flags := cmd.Flags()
	flags.StringArrayVar(&sources.Literals, "from-literal", nil, "add `KEY=VALUE`")
	flags.StringSliceVar(&sources.Files, "from-file", nil, "add files by `[KEY=]PATTERN`; without a key, each under its own name")
	flags.StringVar(&sources.EnvFile, "from-env-file", "", "add the KEY=VALUE lines of a `file`")
	flags.BoolVar(&sources.DisableNameSuffixHash, "disableNameSuffixHash", false,
		"give the name no hash, and drop the entry's other options")
	if kind.in == edit.Secrets {
		flags.StringVar(&sources.Type, "type", "Opaque", "the type of a Secret that is not listed yet")
	} else {
		flags.StringVar(&sources.Behavior, "behavior", "", "create a ConfigMap, or merge with or replace that of a base")
	}
	return cmd
}
