package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/edit"
)

func (a *app) editCommand() *cobra.Command {
	cmd := group(&cobra.Command{
		Use:   "edit",
		Short: "Change the kustomization in this folder, keeping its comments and layout",
		Long: `Change the kustomization in this folder, or in the one that -C names.

The subcommands and flags are kustomize's, and what is built afterwards is the same.
Comments, key order and the lines that an edit does not touch stay as they are.
An edit that is refused changes nothing.`,
		Example: `  kply edit add resource service.yaml
  kply edit set image web=registry.example/web:1.10
  kply edit remove label team`,
	}, a.editAddCommand(), a.editSetCommand(), a.editRemoveCommand(), a.editFixCommand(), a.listBuiltinsCommand())
	dir := cmd.PersistentFlags().StringP("directory", "C", "", "run in `DIR`, where the other paths then start too")
	cmd.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if err := cmd.Root().PersistentPreRunE(cmd, args); err != nil || *dir == "" {
			return err
		}
		return os.Chdir(*dir)
	}
	// After a mistyped "-from-literal=KEY=VALUE" the flag parser would repeat the value.
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if message, _, quotes := strings.Cut(err.Error(), " in -"); quotes {
			return errors.New(message)
		}
		return err
	})
	return cmd
}

// editing makes cmd apply a change to the kustomization.
func (a *app) editing(cmd *cobra.Command, change func(f *edit.File, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		disk, err := a.disk()
		if err != nil {
			return err
		}
		notes, err := edit.Apply(cmd.Context(), disk, func(f *edit.File) error { return change(f, args) })
		a.report(notes)
		return err
	}
	return cmd
}

// withList adapts a change whose one argument is a list with commas.
func withList(change func(*edit.File, string) error) func(*edit.File, []string) error {
	return func(f *edit.File, args []string) error { return change(f, args[0]) }
}

func (a *app) buildMetadataCommand(verb, short string, change func(*edit.File, string) error) *cobra.Command {
	return a.editing(&cobra.Command{
		Use:       "buildmetadata OPTION[,OPTION...]",
		Short:     short,
		Long:      short + ".\n\nThe options are " + strings.Join(edit.BuildMetadataOptions(), ", ") + ".",
		Example:   "  kply edit " + verb + " buildmetadata originAnnotations,managedByLabel",
		Args:      takesOne("argument, with commas between the options"),
		ValidArgs: edit.BuildMetadataOptions(),
	}, withList(change))
}

func (a *app) patchEditCommand(verb, short string, change func(*edit.File, edit.Patch) error) *cobra.Command {
	var patch edit.Patch
	cmd := a.editing(&cobra.Command{
		Use:   "patch (--path FILE | --patch TEXT)",
		Short: short,
		Example: "  kply edit " + verb + " patch --path resources.yaml --kind Deployment --name web\n" +
			"  kply edit " + verb + ` patch --kind Service --patch '[{"op": "remove", "path": "/spec/type"}]'`,
		Args: a.ignoresArguments,
	}, func(f *edit.File, _ []string) error { return change(f, patch) })
	flags := cmd.Flags()
	flags.StringVar(&patch.Path, "path", "", "the file that holds the patch")
	flags.StringVar(&patch.Text, "patch", "", "the patch itself")
	flags.StringVar(&patch.Target.Group, "group", "", "the target's API group")
	flags.StringVar(&patch.Target.Version, "version", "", "the target's API version")
	flags.StringVar(&patch.Target.Kind, "kind", "", "the target's kind")
	flags.StringVar(&patch.Target.Name, "name", "", "the target's name")
	flags.StringVar(&patch.Target.Namespace, "namespace", "", "the target's namespace")
	flags.StringVar(&patch.Target.LabelSelector, "label-selector", "", "a selector for the target's labels")
	flags.StringVar(&patch.Target.AnnotationSelector, "annotation-selector", "", "a selector for the target's annotations")
	return cmd
}

// generatedKind is how the commands speak of one kind of edit.Generators.
type generatedKind struct {
	in            edit.Generators
	command, noun string
}

func configMapKind() generatedKind { return generatedKind{edit.ConfigMaps, "configmap", "ConfigMap"} }

func secretKind() generatedKind { return generatedKind{edit.Secrets, "secret", "Secret"} }

// generatedCommand makes cmd change the generated object that its argument and --namespace name.
func (a *app) generatedCommand(kind generatedKind, cmd *cobra.Command, change func(*edit.File, edit.Generated) error) *cobra.Command {
	namespace := cmd.Flags().String("namespace", "", "the namespace in the "+kind.noun+`'s entry; none is the same as "default"`)
	return a.editing(cmd, func(f *edit.File, args []string) error {
		return change(f, edit.Generated{In: kind.in, Name: args[0], Namespace: *namespace})
	})
}

func (a *app) listBuiltinsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "alpha-list-builtin-plugin",
		Short:   "List the kinds that apiVersion: builtin offers",
		Example: "  kply edit alpha-list-builtin-plugin",
		Args:    a.ignoresArguments,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "Builtin plugins:\n\n * %s\n", strings.Join(build.BuiltinKinds(), "\n * "))
			return err
		},
	}
}
