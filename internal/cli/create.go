package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply/internal/edit"
)

func (a *app) createCommand() *cobra.Command {
	var t edit.Template
	cmd := &cobra.Command{
		Use:     "create",
		Aliases: []string{"init"},
		Short:   "Start a kustomization in this folder",
		Example: `  kply create --autodetect --recursive
  kply create --resources ../base --namespace staging --labels team:shop,tier:web`,
		Args: a.ignoresArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			disk, err := a.disk()
			if err != nil {
				return err
			}
			notes, err := edit.Create(cmd.Context(), disk, t)
			a.report(notes)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&t.Resources, "resources", "", "files, folders, patterns or URLs to list, with commas between them")
	flags.BoolVar(&t.Detect, "autodetect", false, "list the manifests in this folder")
	flags.BoolVar(&t.Recursive, "recursive", false, "with --autodetect, list the manifests and kustomizations below it too")
	flags.StringVar(&t.Namespace, "namespace", "", "the namespace of every object")
	flags.StringVar(&t.NamePrefix, "nameprefix", "", "a prefix for every name")
	flags.StringVar(&t.NameSuffix, "namesuffix", "", "a suffix for every name")
	flags.StringVar(&t.Labels, "labels", "", "commonLabels, as `KEY:VALUE,...`")
	flags.StringVar(&t.Annotations, "annotations", "", "commonAnnotations, as `KEY:VALUE,...`")
	return cmd
}
