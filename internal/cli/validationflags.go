package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/validate"
)

// validationFlags are the flags of the commands that can check objects against schemas.
type validationFlags struct {
	validate       bool
	schemas        []string
	kubeVersion    string
	featureGates   []string
	requireSchemas bool
	flags          *pflag.FlagSet
}

func (f *validationFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.validate, "validate", false, "check the objects as the API server would, offline")
	f.addSchemaFlags(flags)
}

// addSchemaFlags adds all but --validate, for a command that always does.
func (f *validationFlags) addSchemaFlags(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringArrayVar(&f.schemas, "schema", nil,
		"validate with the CRDs, OpenAPI documents or JSON Schemas in this `file` or folder too")
	flags.StringVar(&f.kubeVersion, "kube-version", "",
		fmt.Sprintf("validate for this `release` of Kubernetes (default any from %s to %s)", apischema.Assumed, apischema.Newest))
	flags.StringArrayVar(&f.featureGates, "feature-gates", nil,
		"validate for an API server with these feature `gates`, as in HPAScaleToZero=true")
	flags.BoolVar(&f.requireSchemas, "require-schemas", false, "in validating, refuse an object whose kind has no schema")
}

// implyValidate takes a schema flag for --validate too, as check does.
func (f *validationFlags) implyValidate(flags *pflag.FlagSet) {
	if !flags.Changed("validate") {
		f.validate = len(f.schemas) > 0 || f.kubeVersion != "" || len(f.featureGates) > 0 || f.requireSchemas
	}
}

// apply sets the options, and refuses flags that would do nothing.
func (f *validationFlags) apply(a *app, options *kply.Options) error {
	options.Validate = f.validate
	switch {
	case f.validate:
		return f.applySchemas(a, options)
	case len(f.schemas) > 0:
		return errors.New("--schema goes with --validate")
	case f.kubeVersion != "":
		return errors.New("--kube-version goes with --validate")
	case len(f.featureGates) > 0:
		return errors.New("--feature-gates goes with --validate")
	case f.requireSchemas:
		return errors.New("--require-schemas goes with --validate")
	}
	return nil
}

// applySchemas sets the options of addSchemaFlags.
func (f *validationFlags) applySchemas(a *app, options *kply.Options) (err error) {
	if _, err := apischema.ParseRelease(f.kubeVersion); err != nil {
		return fmt.Errorf("--kube-version: %w", err)
	}
	options.FeatureGates, err = validate.ParseGates(strings.Join(f.featureGates, ","))
	if err != nil {
		return fmt.Errorf("--feature-gates: %w", err)
	}
	options.KubeVersion = f.kubeVersion
	options.RequireSchemas = f.requireSchemas
	options.AllowMissingSchemas = !f.requireSchemas && f.flags.Changed("require-schemas")
	options.Schemas, options.SchemaPaths, err = a.splitStreams(f.schemas)
	return err
}
