package helm

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Options is what helm template is told of a release.
type Options struct {
	// Name may be empty, and then NameTemplate too.
	Name, NameTemplate, Namespace string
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

func (o Options) args() []string {
	args := withValue(nil, "--name-template", o.NameTemplate)
	args = withSwitch(args, "--generate-name", o.Name == "")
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

// write puts the files of o into a folder, and returns all of o but its Name as helm's arguments.
func (o Options) write(dir string) ([]string, error) {
	var errs []error
	put := func(name string, data []byte) string {
		name = filepath.Join(dir, name)
		errs = append(errs, os.WriteFile(name, data, 0o600))
		return name
	}
	args := o.args()
	for i, file := range o.Values {
		args = append(args, "--values="+put(valuesFileName(i, filepath.Base(file.Name)), file.Data))
	}
	for i, file := range o.SetFile {
		args = append(args, "--set-file="+file.Name+"="+filepath.ToSlash(put("set-"+strconv.Itoa(i), file.Data)))
	}
	return args, errors.Join(errs...)
}

// valuesFileName keeps a name recognizable, since helm names the file in its errors. It splits a path at commas.
func valuesFileName(i int, name string) string {
	return strconv.Itoa(i) + "-" + strings.NewReplacer(",", "_", `"`, "_").Replace(name)
}
