package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

func (a *app) lastAppliedCommand() *cobra.Command {
	view := a.lastAppliedAction(&cobra.Command{
		Use:     "view -f FILE",
		Short:   "Print the configuration that client-side apply stored in objects",
		Example: `  kubectl get deployment web -o yaml | kply last-applied view -f -`,
	}, kply.ViewLastApplied)

	var options kply.SetLastAppliedOptions
	set := a.lastAppliedAction(&cobra.Command{
		Use:     "set -f FILE",
		Short:   "Print objects with their stored configuration refreshed",
		Example: `  kply last-applied set -f web.yaml --create-annotation`,
	}, func(manifests kply.Manifests) (*kply.LastAppliedResult, error) {
		return kply.SetLastApplied(manifests, options)
	})
	set.Flags().BoolVar(&options.CreateAnnotation, "create-annotation", false, "add the annotation where it is absent")

	return group(&cobra.Command{
		Use:     "last-applied",
		Short:   "Read or refresh kubectl's last-applied-configuration annotation",
		Example: view.Example + "\n" + set.Example,
	}, view, set)
}

func (a *app) lastAppliedAction(cmd *cobra.Command, action func(kply.Manifests) (*kply.LastAppliedResult, error)) *cobra.Command {
	inputs := a.addManifestFlags(cmd)
	output := "yaml"
	cmd.Flags().VarP(oneOf(&output, "yaml", "json"), "output", "o", "output format: yaml or json")
	cmd.Args = takesNoPath
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		manifests, err := inputs.manifests(cmd)
		if err != nil {
			return err
		}
		result, err := action(manifests)
		if err != nil {
			return err
		}
		a.report(result.Warnings)
		printer := report.ObjectYAML
		if output == "json" {
			printer = report.ObjectJSON
		}
		return report.WriteObjects(a.stdout, printer, result.Objects...)
	}
	return cmd
}
