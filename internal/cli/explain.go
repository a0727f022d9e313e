package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diskpath"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [DIR | --entry PATH] KIND/NAME [FIELD]",
		Short: "Show which lines gave a field its value",
		Long: `Show every step that wrote FIELD, oldest first, each with its file and line and
the value that it left. Without FIELD, print the object with the last writer
beside each line. NAME may be the final name or an earlier one. With --entry,
the object is one that Flux or Argo CD gives a cluster. With neither that nor a
DIR, the cluster is the only one that kply.yaml lists, or that is found.`,
		Example: `  kply explain overlays/production Deployment/web
  kply explain overlays/production Deployment/web 'spec.template.spec.containers.[name=app].image'`,
	}
	var options kply.ExplainOptions
	output := kply.FormatText
	var entries entryFlags
	flags := a.addBuildFlags(cmd)
	cmd.Flags().StringVarP(&options.Namespace, "namespace", "n", "", "the object's final namespace, if several have its name")
	cmd.Flags().VarP(oneOf(&output, "text", "json"), "output", "o", "`format` of the result: text or json")
	cmd.Flags().BoolVar(&options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	cmd.Flags().StringVar(&options.Unit, "unit", "", "in a cluster, the `unit` that renders the object, if several render one of that name")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		options.Options, err = flags.options()
		if err != nil {
			return err
		}
		explanation, err := a.explainArguments(cmd, args, &entries, options)
		if err != nil {
			return err
		}
		a.report(explanation.Warnings)
		return a.printAs(explanation, output)
	}
	return cmd
}

func (a *app) explainArguments(
	cmd *cobra.Command, args []string, entries *entryFlags, options kply.ExplainOptions,
) (*kply.Explanation, error) {
	dir := ""
	if entries.entries == nil && startsWithFolder(args) {
		dir, args = args[0], args[1:]
	}
	clusters, supplied, err := entries.clusters(a, cmd.Flags(), dir != "", false)
	switch {
	case err != nil:
		return nil, err
	case len(args) < 1 || len(args) > 2 || len(clusters) > 1:
		return nil, errors.New("expected a folder or one --entry, an object and perhaps a field\nusage: " + cmd.UseLine())
	case dir != "" && options.Unit != "":
		return nil, errors.New("--unit goes with --entry")
	case len(args) == 2:
		options.Field = args[1]
	}
	if dir != "" {
		return kply.Explain(cmd.Context(), dir, args[0], options)
	}
	return kply.ExplainInCluster(cmd.Context(), kply.Cluster{Entries: entries.entries, GitOps: supplied}, args[0], options)
}

// startsWithFolder tells DIR KIND/NAME from KIND/NAME FIELD.
func startsWithFolder(args []string) bool {
	isObject := func(arg string) bool {
		kind, name, _ := strings.Cut(arg, "/")
		return kind != "" && name != "" && !strings.Contains(name, "/") && !strings.ContainsAny(kind, "[:")
	}
	switch {
	case len(args) == 0:
		return false
	case len(args) > 2, diskpath.IsDir(args[0]), !isObject(args[0]):
		return true
	}
	// Both may look like KIND/NAME. With a dot, the second is taken for a field.
	return len(args) == 2 && isObject(args[1]) && !strings.Contains(args[1], ".")
}
