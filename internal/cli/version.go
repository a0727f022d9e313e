package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/support/version"
)

func (a *app) versionCommand() *cobra.Command {
	var short bool
	var output string
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version of kustomize that kply matches, then kply's own",
		Long: `Print the version of kustomize that kply matches, then kply's own.

Programs such as Argo CD read the first version to learn what they may ask for.`,
		Example: `  kply version --short
  kply version -o json`,
		Args: a.ignoresArguments,
		RunE: func(*cobra.Command, []string) error { return a.printVersion(version.Get(), short, output) },
	}
	cmd.Flags().BoolVar(&short, "short", false, "print only the two versions")
	cmd.Flags().VarP(oneOf(&output, "json", "yaml"), "output", "o", "print every detail, as json or yaml")
	return cmd
}

// addVersionFlag makes --version do what the command does.
func (a *app) addVersionFlag(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "print the versions")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asked {
			return a.printVersion(version.Get(), false, "")
		}
		return cmd.Help()
	}
}

func (a *app) printVersion(info version.Info, short bool, output string) error {
	switch {
	case short && output != "":
		return errors.New("--short and --output cannot be used together")
	case short:
		return a.print(fmt.Sprintf("%s (kply %s)\n", info.Kustomize, info.Kply))
	case output == "json":
		return report.WriteJSON(a.stdout, info)
	case output == "yaml":
		return yaml.NewEncoder(a.stdout).Encode(info)
	}
	return a.print(fmt.Sprintf("%s (kply %s, %s/%s)\n", info.Kustomize, info.Kply, info.OS, info.Arch))
}
