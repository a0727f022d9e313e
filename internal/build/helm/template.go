package helm

// No text from a repository can become a flag: each value is joined to its flag by "=",
// and a name that stands alone may not start with a dash.

import (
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

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// template is one run of helm template, with all that it reads.
type template struct {
	// chart holds the chart's files, with those of its dependencies.
	chart chartfiles.Files
	// name may be empty.
	name   string
	flags  []string
	values []file

	// configHome, if set, is helm's home, which is otherwise empty.
	configHome string
	debug      bool
}

// file is some content, and what helm is to call it.
type file struct {
	name string
	data []byte
}

// newTemplate has all of a release but its values.
func newTemplate(r Release) (template, error) {
	flags := withValue(nil, "--name-template", r.NameTemplate)
	flags = withSwitch(flags, "--generate-name", r.Name == "")
	flags = withValue(flags, "--namespace", r.Namespace)
	flags = withValue(flags, "--kube-version", r.KubeVersion)
	for _, version := range r.APIVersions {
		flags = withValue(flags, "--api-versions", version)
	}
	flags = withSwitch(flags, "--include-crds", r.IncludeCRDs)
	flags = withSwitch(flags, "--skip-tests", r.SkipTests)
	flags = withSwitch(flags, "--no-hooks", r.NoHooks)
	flags = withSwitch(flags, "--skip-schema-validation", r.SkipSchemas)
	files, err := r.Chart.rewritten()
	return template{chart: files, name: r.Name, flags: flags}, err
}

// rewritten returns the files of a chart with its Version and its Defaults in them.
func (s Source) rewritten() (files chartfiles.Files, err error) {
	files = maps.Clone(s.Files)
	if s.Defaults != nil {
		files[chartfiles.Values], err = sigsyaml.Marshal(s.Defaults.Plain(nil))
	}
	var metadata yaml.Node
	// helm reports a Chart.yaml that cannot be read.
	if err == nil && s.Version != "" && yaml.Unmarshal(files[chartfiles.Metadata], &metadata) == nil && len(metadata.Content) == 1 {
		files[chartfiles.Metadata], err = yaml.Marshal(node.With(metadata.Content[0], "version", node.String(source.Pos{}, s.Version)))
	}
	return files, err
}

// with returns t with some plain values.
func (t template) with(plain map[string]any) (template, error) {
	text, err := sigsyaml.Marshal(plain)
	t.values = []file{{"values.yaml", text}}
	t.flags = slices.Clone(t.flags)
	for _, assignment := range integersIn(plain, "") {
		t.flags = withValue(t.flags, "--set", assignment)
	}
	return t, err
}

// integersIn returns the integers among some values as arguments of --set.
// From a file helm would read them as floats, and print a large one as 1e+06.
func integersIn(value any, path string) (sets []string) {
	switch value := value.(type) {
	case int64:
		return []string{path[1:] + "=" + strconv.FormatInt(value, 10)}
	case []any:
		for i, item := range value {
			sets = append(sets, integersIn(item, path+"["+strconv.Itoa(i)+"]")...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			sets = append(sets, integersIn(value[key], path+"."+escapedKey(key))...)
		}
	}
	return sets
}

func escapedKey(key string) string {
	var escaped strings.Builder
	for _, r := range key {
		if strings.ContainsRune(`\.[=,`, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// key is the same for two templates only if helm gets the same input.
func (t template) key() string {
	sum := sha256.New()
	add := func(label string, data []byte) {
		_, _ = fmt.Fprintf(sum, "%q %d\n", label, len(data)) // A hash does not fail.
		sum.Write(data)
	}
	for _, name := range t.chart.Names() {
		add("chart/"+name, t.chart[name])
	}
	for _, values := range t.values {
		add("values", values.data)
	}
	for _, flag := range t.flags {
		add(flag, nil)
	}
	add(t.name, nil)
	return hex.EncodeToString(sum.Sum(nil))
}

// run returns what helm prints. It is the one way in which a chart reaches the program.
func (p *Program) run(ctx context.Context, t template) (output []byte, err error) {
	if strings.HasPrefix(t.name, "-") {
		return nil, errors.New("a release name that starts with a dash would be a flag to helm")
	}
	// Of an archive helm takes every file, whatever a .helmignore says, and it can follow no link.
	packed, err := t.chart.Pack()
	if err != nil {
		return nil, err
	}
	err = p.inScratch(ctx, t.configHome, func(dir string, run runner) error {
		archive := filepath.Join(dir, "chart.tgz")
		errs := []error{os.WriteFile(archive, packed, 0o600)}
		// Wrappers of helm expect the name and the chart first, as kustomize puts them.
		args := slices.Concat(withSwitch([]string{"template"}, t.name, t.name != ""), []string{archive}, t.flags)
		for i, values := range t.values {
			name := filepath.Join(dir, valuesFileName(i, values.name))
			errs = append(errs, os.WriteFile(name, values.data, 0o600))
			args = append(args, "--values="+name)
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		output, err = run(withSwitch(args, "--debug", t.debug)...)
		if err != nil && strings.Contains(err.Error(), dir) {
			return errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
		}
		return err
	})
	return output, err
}

// valuesFileName keeps a name recognizable, since helm names the file in its errors. It splits a path at commas.
func valuesFileName(i int, name string) string {
	return strconv.Itoa(i) + "-" + strings.NewReplacer(",", "_", `"`, "_").Replace(filepath.Base(name))
}
