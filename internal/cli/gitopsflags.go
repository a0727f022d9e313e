package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/project"
)

// gitopsFlags are the flags that supply what Flux or Argo CD has and the repository does not.
type gitopsFlags struct {
	sources, given, vars []string
	fluxVersion          string
}

func (f *gitopsFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.sources, "source", nil, "read a repository from a local folder, as `URL=DIR`")
	flags.StringArrayVar(&f.given, "given", nil, "a `file` or folder of what is in the cluster but not in git: ConfigMaps, Secrets, CRDs")
	flags.StringArrayVar(&f.vars, "var", nil, "a variable for Flux's postBuild, as `NAME=VALUE`")
	flags.StringVar(&f.fluxVersion, "flux-version", "2.9", "the `version` of Flux: 2.8 or 2.9")
}

// options returns what the flags supply. Its errors show no argument, which could hold a password.
func (f *gitopsFlags) options(ctx context.Context, a *app) (options kply.GitOps, err error) {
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
	options.Given, err = a.readGiven(ctx, f.given)
	return options, err
}

// readGiven reads the files of the flags, or those of one entry in kply.yaml. Only the former may override the latter.
func (a *app) readGiven(ctx context.Context, paths []string) ([]kply.InputFile, error) {
	given, err := a.readFiles(paths, false)
	if err != nil {
		return nil, err
	}
	files := make([]gitops.File, len(given))
	for i, file := range given {
		files[i] = gitops.File(file)
	}
	return given, gitops.CheckGiven(ctx, files)
}

// entryFlags let a command work on the units of clusters, in place of folders.
type entryFlags struct {
	entries  []string
	supplied gitopsFlags
}

func (f *entryFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.entries, "entry", nil, "the file or folder that a cluster of Flux or Argo CD starts from, as `PATH`, or its name in kply.yaml")
	f.supplied.addTo(flags)
}

// clusters returns one for each name, which may be a path. It refuses the flags that would have no effect.
func (f *entryFlags) clusters(ctx context.Context, a *app, flags *pflag.FlagSet, p project.Project, names []string, alsoFolders bool) ([]kply.Cluster, error) {
	var useless []string
	why := "goes with --entry"
	if names == nil {
		useless = []string{"source", "given", "var", "flux-version"}
	} else if !alsoFolders {
		useless = []string{"load-restrictor", "reorder", "enable-managedby-label", "corrected"}
		why = "does not go with --entry: the controller decides how a unit is built"
	}
	if i := slices.IndexFunc(useless, flags.Changed); i >= 0 {
		return nil, fmt.Errorf("--%s %s", useless[i], why)
	}
	supplied, err := f.supplied.options(ctx, a)
	var clusters []kply.Cluster
	for _, name := range names {
		cluster := kply.Cluster{Name: filepath.Clean(name), Entries: []string{name}, GitOps: supplied}
		if err == nil {
			err = a.addSettings(ctx, &cluster, p, flags)
		}
		clusters = append(clusters, cluster)
	}
	return clusters, err
}

// addSettings puts what kply.yaml says of a cluster's entries beneath what the flags have said.
func (a *app) addSettings(ctx context.Context, cluster *kply.Cluster, p project.Project, flags *pflag.FlagSet) error {
	for n, name := range cluster.Entries {
		i := slices.IndexFunc(p.Entries, func(e project.Entry) bool { return e.Name == name })
		if i < 0 {
			i = slices.IndexFunc(p.Entries, func(e project.Entry) bool { return isSameFile(e.Path, name) })
		}
		if i < 0 {
			continue
		}
		entry := p.Entries[i]
		given, err := a.readGiven(ctx, entry.Given)
		if err != nil {
			return err
		}
		cluster.Entries[n], cluster.Given = entry.Path, slices.Concat(cluster.Given, given)
		if entry.FormerPath != "" {
			cluster.Entries = append(cluster.Entries, entry.FormerPath)
		}
		cluster.Vars, cluster.Sources = over(cluster.Vars, entry.Vars, strings.Clone), over(cluster.Sources, entry.Sources, gitops.ComparableURL)
		for _, url := range slices.Sorted(maps.Keys(entry.Missing)) {
			if cluster.Sources[url] == entry.Sources[url] {
				return entry.Missing[url]
			}
		}
		if !flags.Changed("flux-version") && entry.FluxVersion != "" {
			cluster.FluxVersion = entry.FluxVersion
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// over returns some pairs, and those of the defaults whose keys they lack once keys are canonical.
func over(pairs, defaults map[string]string, canonical func(string) string) map[string]string {
	all := maps.Clone(defaults)
	for key := range pairs {
		maps.DeleteFunc(all, func(other, _ string) bool { return canonical(other) == canonical(key) })
	}
	maps.Copy(all, pairs)
	return all
}
