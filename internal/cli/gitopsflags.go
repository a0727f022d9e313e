package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

// gitopsFlags are the flags that supply what Flux or Argo CD has and the repository does not.
type gitopsFlags struct {
	sources, given, values, vars []string
	fluxVersion, argoCDVersion   string
}

func (f *gitopsFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.sources, "source", nil, "read a repository from a local folder, as `URL=DIR`")
	flags.StringArrayVar(&f.given, "given", nil, "a `file` or folder of what is in the cluster but not in git: ConfigMaps, Secrets, CRDs")
	flags.StringArrayVar(&f.values, "values", nil, "a `file` of values, for an entry that is a chart; the later wins")
	flags.StringArrayVar(&f.vars, "var", nil, "a variable for Flux's postBuild, as `NAME=VALUE`")
	flags.StringVar(&f.fluxVersion, "flux-version", "", "the `version` of Flux, such as 2.8 (default the cluster's own, or 2.9)")
	flags.StringVar(&f.argoCDVersion, "argocd-version", "",
		"the `version` of Argo CD: from 3.5 on it has Helm 4, and before that Helm 3 (default 3.4)")
}

// options returns what the flags supply. Its errors show no argument, which could hold a password.
func (f *gitopsFlags) options(a *app) (options kply.GitOps, err error) {
	options = kply.GitOps{
		FluxVersion:   f.fluxVersion,
		ArgoCDVersion: f.argoCDVersion,
		Sources:       map[string]string{},
		Vars:          map[string]string{},
	}
	options.Values = f.values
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
	options.Given, options.GivenPaths, err = a.splitStreams(f.given)
	return options, err
}

// entryFlags let a command work on the units of clusters, in place of folders.
type entryFlags struct {
	entries  []string
	supplied gitopsFlags
}

func (f *entryFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.entries, "entry", nil,
		"the file or folder that a cluster of Flux or Argo CD starts from, as `PATH`, or its name in kply.yaml")
	f.supplied.addTo(flags)
}

// clusters returns a Cluster for each --entry, and what is supplied to all. It refuses the flags that would
// have no effect. onlyFolders means that folders are named, and alsoFolders that they may be looked for.
func (f *entryFlags) clusters(a *app, flags *pflag.FlagSet, onlyFolders, alsoFolders bool) ([]kply.Cluster, kply.GitOps, error) {
	var useless []string
	var why string
	switch {
	case f.entries == nil && onlyFolders:
		useless = []string{"source", "given", "values", "var", "flux-version", "argocd-version"}
		why = "goes with --entry"
	case f.entries != nil && !onlyFolders && !alsoFolders:
		useless = []string{"load-restrictor", "reorder", "enable-managedby-label", "corrected"}
		why = "does not go with --entry: the controller decides how a unit is built"
	}
	if i := slices.IndexFunc(useless, flags.Changed); i >= 0 {
		return nil, kply.GitOps{}, fmt.Errorf("--%s %s", useless[i], why)
	}

	var clusters []kply.Cluster
	for _, entry := range f.entries {
		clusters = append(clusters, kply.Cluster{Entries: []string{entry}})
	}
	supplied, err := f.supplied.options(a)
	return clusters, supplied, err
}

// sayFound prints the clusters that kply has found by itself, so that a wrong guess is noticed.
func (a *app) sayFound(clusters []string) {
	if len(clusters) > 0 {
		a.summarize("%s", report.Found(clusters))
	}
}
