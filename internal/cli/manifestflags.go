package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/budget"
)

// manifestFlags are kubectl's -f, -R and -k. They also read the command's other files.
type manifestFlags struct {
	app       *app
	paths     []string
	recursive bool
	dir       string
	build     *buildFlags
	stdinRead bool
	// payer bounds all files together. It is nil until one is read.
	payer *budget.Budget
}

func (a *app) addManifestFlags(cmd *cobra.Command) *manifestFlags {
	f := &manifestFlags{app: a, build: addBuildFlags(cmd)}
	f.addTo(cmd.Flags())
	return f
}

func (f *manifestFlags) addTo(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&f.paths, "filename", "f", nil, "file or folder of objects, or - for standard input")
	flags.BoolVarP(&f.recursive, "recursive", "R", false, "read the subfolders of -f too")
	flags.StringVarP(&f.dir, "kustomize", "k", "", "kustomization to build")
}

// manifests reads the files, or builds the kustomization and prints its warnings.
func (f *manifestFlags) manifests(cmd *cobra.Command) (kply.Manifests, error) {
	switch {
	case f.dir != "" && len(f.paths) > 0:
		return kply.Manifests{}, errors.New("only one of -f or -k can be specified")
	case f.dir != "" && f.recursive:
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
	result, err := kply.Build(cmd.Context(), f.dir, options)
	if err != nil {
		return kply.Manifests{}, err
	}
	f.app.report(result.Warnings)
	return kply.Manifests{Built: result}, nil
}

// read returns the files that paths name, and the YAML and JSON files of the folders.
func (f *manifestFlags) read(paths []string) ([]kply.InputFile, error) {
	var files []kply.InputFile
	for _, path := range paths {
		names, err := f.expand(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file, err := f.readFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func (f *manifestFlags) expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // Reading it will say what is wrong.
	}
	extensions := []string{".json", ".yaml", ".yml"}
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("error reading %s: %w", root, err)
		case entry.IsDir() && path != "." && !f.recursive:
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(path)):
			names = append(names, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("error reading %s: recognized file extensions are %v", root, extensions)
	}
	return names, err
}

func (f *manifestFlags) readFile(path string) (kply.InputFile, error) {
	name, reader := filepath.ToSlash(path), f.app.stdin
	switch {
	case path == "-" && f.stdinRead:
		return kply.InputFile{}, errors.New("standard input can be read only once")
	case path == "-":
		name, f.stdinRead = "<stdin>", true
	case strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://"):
		return kply.InputFile{}, errors.New("kply works offline, and reads no URL: download the file first")
	default:
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the path %q does not exist", path)
		}
		if err != nil {
			return kply.InputFile{}, err
		}
		defer file.Close()
		reader = file
	}
	if f.payer == nil {
		f.payer = budget.New(budget.Limit)
	}
	data, err := f.payer.ReadAll(reader)
	if err != nil {
		err = fmt.Errorf("error reading %s: %w", name, err)
	}
	return kply.InputFile{Name: name, Data: data}, err
}

// takesNoPath is for commands whose objects come only from -f and -k, where build's habit gives a bare path.
func takesNoPath(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q: give a kustomization with -k, or a file with -f\nusage: %s", args[0], cmd.UseLine())
	}
	return nil
}
