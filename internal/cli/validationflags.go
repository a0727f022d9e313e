package cli

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
)

// validationFlags are the flags of the commands that can check objects against schemas.
type validationFlags struct {
	validate bool
	schemas  []string
}

func (f *validationFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.validate, "validate", false, "check the objects against the Kubernetes schemas and the CRDs in the build")
	flags.StringArrayVar(&f.schemas, "schema", nil, "with --validate, a `file` or folder of more CRDs or OpenAPI documents")
}

// apply reads the schemas into options.
func (f *validationFlags) apply(a *app, options *kply.Options) (err error) {
	if len(f.schemas) > 0 && !f.validate {
		return errors.New("--schema goes with --validate")
	}
	options.Validate = f.validate
	options.Schemas, err = (&manifestFlags{app: a}).read(f.schemas)
	return err
}
