package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Template is one run of helm template, with all that it reads.
type Template struct {
	// Chart holds the chart's files, by their paths in it, with those of its dependencies.
	Chart map[string][]byte
	Options
}

// Options is what helm template is told of a release.
type Options struct {
	Name, Namespace string
	// Values holds files of values. The later wins.
	Values []File
	// Set and SetString hold arguments of --set and --set-string, in helm's syntax.
	Set, SetString []string
	// SetFile holds the keys of --set-file, with the content for each.
	SetFile []File

	IncludeCRDs, SkipTests, NoHooks, SkipSchemaValidation bool

	KubeVersion string
	APIVersions []string
}

// File is some content, and what helm is to call it.
type File struct {
	Name string
	Data []byte
}

// Key is the same for two Templates only if helm gets the same input.
func (t Template) Key() string {
	sum := sha256.New()
	add := func(label string, data []byte) {
		_, _ = fmt.Fprintf(sum, "%q %d\n", label, len(data)) // A hash does not fail.
		sum.Write(data)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Chart)) {
		add("chart/"+name, t.Chart[name])
	}
	for _, file := range t.Values {
		add("values", file.Data)
	}
	for _, file := range t.SetFile {
		add("set/"+file.Name, file.Data)
	}
	for _, arg := range t.args() {
		add(arg, nil)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (o Options) args() []string {
	args := withValue(nil, "--name-template", o.Name)
	args = withValue(args, "--namespace", o.Namespace)
	args = withValue(args, "--kube-version", o.KubeVersion)
	for _, version := range o.APIVersions {
		args = withValue(args, "--api-versions", version)
	}
	for _, set := range o.Set {
		args = withValue(args, "--set", set)
	}
	for _, set := range o.SetString {
		args = withValue(args, "--set-string", set)
	}
	args = withSwitch(args, "--include-crds", o.IncludeCRDs)
	args = withSwitch(args, "--skip-tests", o.SkipTests)
	args = withSwitch(args, "--no-hooks", o.NoHooks)
	return withSwitch(args, "--skip-schema-validation", o.SkipSchemaValidation)
}

// Template returns what helm prints, which must not be written. A Program runs
// helm once for each Key. With quiet, it does not run it with --debug.
func (p *Program) Template(ctx context.Context, t Template, quiet bool) ([]byte, error) {
	return p.rendered.Get(ctx, t.Key(), func() (output []byte, err error) {
		err = p.inScratch(ctx, "", func(dir string, run runner) error {
			args, err := t.write(dir)
			if err != nil {
				return err
			}
			if output, err = run(withSwitch(args, "--debug", p.Debug && !quiet)...); err != nil && strings.Contains(err.Error(), dir) {
				return errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
			}
			return err
		})
		return output, err
	})
}

// write puts what helm reads into a folder, and returns helm's arguments.
func (t Template) write(dir string) ([]string, error) {
	archive, err := pack(t.Chart)
	errs := []error{err}
	put := func(name string, data []byte) string {
		name = filepath.Join(dir, name)
		errs = append(errs, os.WriteFile(name, data, 0o600))
		return name
	}
	args := append([]string{"template", put("chart.tgz", archive)}, t.args()...)
	for i, file := range t.Values {
		args = append(args, "--values="+put(valuesFileName(i, filepath.Base(file.Name)), file.Data))
	}
	for i, file := range t.SetFile {
		args = append(args, "--set-file="+file.Name+"="+filepath.ToSlash(put("set-"+strconv.Itoa(i), file.Data)))
	}
	return args, errors.Join(errs...)
}

// valuesFileName keeps a name recognizable, since helm names the file in its errors. It splits a path at commas.
func valuesFileName(i int, name string) string {
	return strconv.Itoa(i) + "-" + strings.NewReplacer(",", "_", `"`, "_").Replace(name)
}

// pack makes a chart's archive. Of an archive helm takes every file, whatever a .helmignore says.
func pack(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression) // The level is valid.
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := w.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return archive.Bytes(), err
}
