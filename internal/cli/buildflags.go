package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	restrictRootOnly = "LoadRestrictionsRootOnly"
	restrictNone     = "LoadRestrictionsNone"
)

// buildFlags are the flags of every command that builds a kustomization.
type buildFlags struct {
	restrictor, reorder  string
	kustomizeVersion     string
	managedBy, corrected bool
	warnings             warningFlags
	external             externalFlags
}

// addBuildFlags makes cmd a command that builds.
func (a *app) addBuildFlags(cmd *cobra.Command) *buildFlags {
	f := &buildFlags{external: externalFlags{app: a, cmd: cmd}}
	f.addTo(cmd.Flags())
	return f
}

func (f *buildFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.restrictor, "load-restrictor", restrictRootOnly,
		"with "+restrictNone+", a kustomization may read files outside its folder")
	flags.StringVar(&f.reorder, "reorder", "legacy", "with none, keep objects in the order of loading, unless there are sortOptions")
	flags.BoolVar(&f.managedBy, "enable-managedby-label", false, "label every object with app.kubernetes.io/managed-by")
	flags.BoolVar(&f.corrected, "corrected", false, "give the right result where kustomize loses or changes data")
	flags.StringVar(&f.kustomizeVersion, "kustomize-version", "", "the `version` of kustomize to follow: 5.8.1 or 5.8.2 (default 5.8.1)")
	f.warnings.addTo(flags)
	f.external.addTo(flags)
}

// options returns what the flags ask for.
func (f *buildFlags) options() (kply.Options, error) {
	options := kply.Options{
		LoadAnywhere: f.restrictor == restrictNone,
		LoadRootOnly: f.restrictor != restrictNone && f.external.cmd.Flags().Changed("load-restrictor"),
		// GitHub and GitLab say so, and the revision to compare with is then most often a commit.
		TargetBranch:     cmp.Or(os.Getenv("GITHUB_BASE_REF"), os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")),
		KeepOrder:        f.reorder == "none",
		ManagedByLabel:   f.managedBy || os.Getenv("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL") == "on",
		Corrected:        f.corrected,
		KustomizeVersion: f.kustomizeVersion,
		Strict:           f.warnings.strict,
	}
	if !options.LoadAnywhere && f.restrictor != restrictRootOnly && f.restrictor != "" {
		return options, fmt.Errorf("--load-restrictor takes %s or %s, not %q", restrictRootOnly, restrictNone, f.restrictor)
	}
	if !options.KeepOrder && f.reorder != "legacy" {
		return options, fmt.Errorf("--reorder takes legacy or none, not %q", f.reorder)
	}
	var err error
	options.IgnoreWarnings, err = f.warnings.ignored()
	if err != nil {
		return options, err
	}
	options.External, err = f.external.options()
	return options, err
}

// warningFlags say what becomes of warnings.
type warningFlags struct {
	strict bool
	ignore []string
}

func (f *warningFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.strict, "strict", false, "fail on warnings")
	flags.StringSliceVar(&f.ignore, "ignore-warning", nil, "drop the warnings or notes of this `code`")
}

func (f *warningFlags) ignored() (codes []kply.Code, err error) {
	for _, code := range f.ignore {
		if err := diag.CheckCode(kply.Code(code)); err != nil {
			return nil, diag.Resolve(new(source.Set), fmt.Errorf("--ignore-warning: %w", err))
		}
		codes = append(codes, kply.Code(code))
	}
	return codes, nil
}
