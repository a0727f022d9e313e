package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
)

// singleValue is a flag that holds one value, and notices when a second pushes out the first.
type singleValue struct {
	pflag.Value
	last              string
	given, overridden bool
}

func (v *singleValue) Set(text string) error {
	v.overridden = v.overridden || v.given && text != v.last
	v.given = true
	v.last = text
	return v.Value.Set(text)
}

// refuseRepeatedFlags keeps every command from dropping a value in silence.
func (a *app) refuseRepeatedFlags(root *cobra.Command) {
	watchFlags(root)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			switch value, ok := flag.Value.(*singleValue); {
			case !ok || !value.overridden:
			case isOverridable(flag.Name):
				a.say(kply.SeverityNote, fmt.Sprintf("--%s is given more than once, and only the last counts", flag.Name))
			case err == nil:
				err = fmt.Errorf("--%s takes one value, and is given several", flag.Name)
			}
		})
		return err
	}
}

func watchFlags(cmd *cobra.Command) {
	watch := func(flag *pflag.Flag) {
		if _, gathers := flag.Value.(pflag.SliceValue); !gathers && flag.Value.Type() != "bool" {
			flag.Value = &singleValue{Value: flag.Value}
		}
	}
	cmd.Flags().VisitAll(watch)
	cmd.PersistentFlags().VisitAll(watch)
	for _, subcommand := range cmd.Commands() {
		watchFlags(subcommand)
	}
}

// isOverridable reports whether a flag of kustomize build may be repeated. Callers such as Argo CD
// put their own value after the user's, and count on the last to win.
func isOverridable(flag string) bool {
	switch flag {
	case "load-restrictor", "reorder", "helm-command", "helm-kube-version", "network-name":
		return true
	}
	return false
}
