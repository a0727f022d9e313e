package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
)

// gitopsFlags are the flags that supply what Flux or Argo CD has and the repository does not.
type gitopsFlags struct {
	sources, given, vars []string
	fluxVersion          string
}

func (f *gitopsFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.sources, "source", nil, "the folder that stands for a repository, as `URL=DIR`")
	flags.StringArrayVar(&f.given, "given", nil, "a `file` or folder of what is in the cluster but not in git: ConfigMaps, Secrets, CRDs")
	flags.StringArrayVar(&f.vars, "var", nil, "a variable for Flux's postBuild, as `NAME=VALUE`")
	flags.StringVar(&f.fluxVersion, "flux-version", "2.9", "the `version` of Flux: 2.8 or 2.9")
}

// options returns what the flags supply. Its errors show no argument, which could hold a password.
func (f *gitopsFlags) options(a *app) (options kply.GitOps, err error) {
	options = kply.GitOps{FluxVersion: f.fluxVersion, Sources: map[string]string{}, Vars: map[string]string{}}
	for _, pair := range f.sources {
		// A URL may have a "=" in its query.
		i := strings.LastIndexByte(pair, '=')
		if i <= 0 || i == len(pair)-1 {
			return options, errors.New("--source takes URL=DIR")
		}
		if dir, repeated := options.Sources[pair[:i]]; repeated && dir != pair[i+1:] {
			return options, fmt.Errorf("--source gives both %s and %s for one URL", dir, pair[i+1:])
		}
		options.Sources[pair[:i]] = pair[i+1:]
	}
	for _, pair := range f.vars {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return options, errors.New("--var takes NAME=VALUE")
		}
		if earlier, repeated := options.Vars[name]; repeated && earlier != value {
			return options, fmt.Errorf("--var gives %s two values", name)
		}
		options.Vars[name] = value
	}
	options.Given, err = (&manifestFlags{app: a}).read(f.given)
	return options, err
}
