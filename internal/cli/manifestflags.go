package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
)

// manifestFlags are kubectl's -f, -R and -k. They also read the command's other files.
type manifestFlags struct {
	fileReader
	paths []string
	dir   string
	build *buildFlags
}

func (a *app) addManifestFlags(cmd *cobra.Command) *manifestFlags {
	f := &manifestFlags{fileReader: fileReader{app: a}, build: a.addBuildFlags(cmd)}
	f.addTo(cmd.Flags())
	return f
}

func (f *manifestFlags) addTo(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&f.paths, "filename", "f", nil, "file or folder of objects, or - for standard input")
	flags.BoolVarP(&f.Recursive, "recursive", "R", false, "read the subfolders of -f too")
	flags.StringVarP(&f.dir, "kustomize", "k", "", "kustomization to build")
}

// manifests reads the files, or builds the kustomization and prints its warnings.
func (f *manifestFlags) manifests(cmd *cobra.Command) (kply.Manifests, error) {
	switch {
	case f.dir != "" && len(f.paths) > 0:
		return kply.Manifests{}, errors.New("only one of -f or -k can be specified")
	case f.dir != "" && f.Recursive:
		return kply.Manifests{}, errors.New("the -k flag can't be used with -f or -R")
	case f.dir == "" && len(f.paths) == 0:
		return kply.Manifests{}, errors.New("must specify one of -f and -k")
	case f.dir == "":
		files, err := f.read(f.paths)
		return kply.Manifests{Files: files}, err
	}
	options, err := f.build.options()
	if err != nil {
		return kply.Manifests{}, err
	}
	options.External.Charts = true
	result, err := kply.Build(cmd.Context(), f.dir, options)
	if err != nil {
		return kply.Manifests{}, err
	}
	f.app.report(result.Warnings)
	return kply.Manifests{Built: result}, nil
}

// takesNoPath is for commands whose objects come only from -f and -k, where build's habit gives a bare path.
func takesNoPath(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q: give a kustomization with -k, or a file with -f\nusage: %s", args[0], cmd.UseLine())
	}
	return nil
}
