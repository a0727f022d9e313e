package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

// externalFlags are the flags that let a build use Helm, functions and the network.
type externalFlags struct {
	app     *app
	cmd     *cobra.Command
	allowed kply.External
}

func (f *externalFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.allowed.Fetch, "fetch", false, "fetch the remotes that are not vendored (or set KPLY_FETCH=1)")
	f.addProgramsTo(flags)
}

// addProgramsTo adds only the flags for Helm and functions.
func (f *externalFlags) addProgramsTo(flags *pflag.FlagSet) {
	e := &f.allowed
	flags.BoolVar(&e.Helm, "enable-helm", false, "in a build, render charts with helm; elsewhere, fail if a release lacks its chart")
	flags.StringVar(&e.HelmCommand, "helm-command", "",
		"a `program` to run in place of helm or of kply's own engine, which then also pulls helmCharts")
	flags.StringVar(&e.HelmKubeVersion, "helm-kube-version", "", "the Kubernetes `version` that charts see")
	flags.StringArrayVar(&e.HelmAPIVersions, "helm-api-versions", nil, "an API `version` that charts see")
	flags.BoolVar(&e.HelmDebug, "helm-debug", false, "run helm with --debug")
	flags.BoolVar(&e.Plugins, "enable-alpha-plugins", false, "run exec plugins and helm; only for trees that you trust")
	flags.BoolVar(&e.Exec, "enable-exec", false, "with --enable-alpha-plugins, run KRM exec functions too")
	flags.StringArrayVarP(&e.Env, "env", "e", nil, "a variable for KRM functions, as `NAME=VALUE`")

	// Callers pass these for container functions, which are refused where they are met.
	flags.Bool("network", false, "")
	flags.String("network-name", "", "")
	flags.StringArray("mount", nil, "")
	flags.Bool("as-current-user", false, "")
	for _, name := range []string{"network", "network-name", "mount", "as-current-user"} {
		flags.Lookup(name).Hidden = true
	}
}

// options returns what the flags allow.
func (f *externalFlags) options() (kply.External, error) {
	e := f.allowed
	e.Helm = e.Helm || e.Plugins
	e.Log = report.ProgramLog{Writer: f.cmd.ErrOrStderr()}
	e.AllowPaths = f.app.allowPaths
	if value := os.Getenv("KPLY_FETCH"); value != "" && !f.cmd.Flags().Changed("fetch") {
		var err error
		e.Fetch, err = strconv.ParseBool(value)
		if err != nil {
			return e, fmt.Errorf("KPLY_FETCH takes 1 or 0, not %q", value)
		}
	}
	return e, nil
}
