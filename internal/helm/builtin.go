package helm

// The objects that Helm hands to templates. Templates can tell their types, fields and methods, so these are Helm's.

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/matchcost"
)

// sharedData returns what the templates of all members get alike. A change that one makes to it reaches the others.
func (r *run) sharedData(helm Version) (Values, error) {
	seen, err := helm.capabilities(*r.release)
	return Values{
		"Capabilities": seen,
		"Release": map[string]any{
			"Name": r.release.Name, "Namespace": r.release.Namespace,
			"IsInstall": true, "IsUpgrade": false, "Revision": 1, "Service": "Helm",
		},
	}, err
}

// helm3Chart is .Chart in Helm 3.
type helm3Chart struct {
	Metadata
	IsRoot bool
}

// chartObject returns .Chart, with nothing in it that a template could change for another release.
func (m *member) chartObject() any {
	c := m.metadata
	c.Name = m.name
	c.Dependencies = m.dependencies
	c.Maintainers = cloneEach(c.Maintainers)
	c.Annotations = maps.Clone(c.Annotations)
	c.Sources = slices.Clone(c.Sources) // sortAlpha sorts these in place.
	c.Keywords = slices.Clone(c.Keywords)
	if m.helm == Helm3 {
		return helm3Chart{c, m.parent == nil}
	}
	return map[string]any{
		"Name": c.Name, "Home": c.Home, "Sources": listOf(c.Sources, asAny), "Version": c.Version, "Description": c.Description,
		"Keywords": listOf(c.Keywords, asAny), "Icon": c.Icon, "APIVersion": c.APIVersion, "Condition": c.Condition, "Tags": c.Tags,
		"AppVersion": c.AppVersion, "Deprecated": c.Deprecated, "Annotations": c.Annotations, "KubeVersion": c.KubeVersion,
		"Type": c.Type, "IsRoot": m.parent == nil,
		"Maintainers": listOf(c.Maintainers, func(each *Maintainer) any {
			return map[string]any{"Name": each.Name, "Email": each.Email, "URL": each.URL}
		}),
		"Dependencies": listOf(c.Dependencies, func(d *Dependency) any {
			return map[string]any{
				"Name": d.Name, "Version": d.Version, "Repository": d.Repository, "Condition": d.Condition, "Alias": d.Alias,
				"Tags": listOf(d.Tags, asAny), "Enabled": d.Enabled, "ImportValues": append([]any{}, d.ImportValues...),
			}
		}),
	}
}

func listOf[T any](items []T, convert func(T) any) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

func asAny(text string) any { return text }

// Values is the type of a template's dot and of its .Values. Only templates have a use for it.
type Values map[string]any

// AsMap returns v as the functions want it that check the type of an argument.
func (v Values) AsMap() map[string]any { return v }

// YAML returns v as text.
func (v Values) YAML() (string, error) {
	text, err := sigsyaml.Marshal(v)
	return string(text), err
}

// Table returns the map under some keys with dots between them.
func (v Values) Table(dotted string) (Values, error) {
	for key := range strings.SplitSeq(dotted, ".") {
		switch inner := v[key].(type) {
		case map[string]any:
			v = inner
		case Values:
			v = inner
		default:
			return nil, fmt.Errorf("%q is not a table", key)
		}
	}
	return v, nil
}

// PathValue is Table for what is no map.
func (v Values) PathValue(dotted string) (any, error) {
	dot := strings.LastIndexByte(dotted, '.')
	if dot >= 0 {
		v, _ = v.Table(dotted[:dot]) // Without one, there is no value in it either.
	}
	value, has := v[dotted[dot+1:]]
	if _, isMap := value.(map[string]any); isMap || !has {
		return nil, fmt.Errorf("%q is not a value", dotted)
	}
	return value, nil
}

// files is a template's .Files.
type files map[string][]byte

// Get returns "" for a file that is not there.
func (f files) Get(name string) string { return shared(f[name]) }

// GetBytes is never nil.
func (f files) GetBytes(name string) []byte {
	if data := f[name]; data != nil {
		return data
	}
	return []byte{}
}

// Lines returns those of a file.
func (f files) Lines(name string) ([]string, error) {
	text := f.Get(name)
	switch _, has := f[name]; {
	case !has:
		return []string{}, nil
	case text == "":
		return nil, fmt.Errorf("Helm cannot take the lines of %s, which is empty", name) //nolint:staticcheck // It is a name.
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), nil
}

// Glob returns the files that match a pattern, and all of them for one that is malformed.
func (f files) Glob(pattern string) (files, error) { return f.matching(pattern, new(matchcost.Meter)) }

func (f files) matching(pattern string, meter *matchcost.Meter) (files, error) {
	compiled, err := matchcost.CompileGobwas(pattern, meter, '/')
	if errors.Is(err, matchcost.ErrTooCostly) || errors.Is(err, matchcost.ErrCrashes) {
		return nil, err
	}
	if err != nil {
		return maps.Clone(f), nil //nolint:nilerr // So does Helm.
	}
	found := files{}
	for name, data := range f {
		matches, err := compiled.Match(name)
		if err != nil {
			return nil, err
		}
		if matches {
			found[name] = data
		}
	}
	return found, nil
}

// globbing is the Cost of Glob, which only a trial can tell.
func globbing(a gotemplate.Arguments) gotemplate.Estimate {
	const workPerFile = 10_000 // The Meter leaves out what an ordinary match takes.
	f, _ := a.Value(0).(files)
	a.Afford(gotemplate.Estimate{Work: workPerFile * float64(len(f)+1)})
	var meter matchcost.Meter
	_, _ = f.matching(a.Text(1), &meter) // The call itself reports a failure.
	return gotemplate.Estimate{Work: 2 * meter.Spent(), Memory: memoryPerEntry * float64(len(f))}
}

// AsConfig returns the files as the data of a ConfigMap.
func (f files) AsConfig() string { return f.asData(shared) }

// AsSecrets returns the files as the data of a Secret.
func (f files) AsSecrets() string { return f.asData(base64.StdEncoding.EncodeToString) }

func (f files) asData(encode func([]byte) string) string {
	data := make(map[string]any, len(f))
	for _, name := range slices.Sorted(maps.Keys(f)) {
		data[path.Base(name)] = encode(f[name])
	}
	// The Cost of the method has paid.
	text, err := new(yamlWriter).write(data, func(gotemplate.Estimate) error { return nil })
	if err != nil {
		printed, _ := sigsyaml.Marshal(data) // As in Helm, a failure gives no text.
		return strings.TrimSuffix(string(printed), "\n")
	}
	return text
}

// methodCosts holds those of the methods above whose work grows with their receiver.
func methodCosts() map[string]gotemplate.Cost {
	return map[string]gotemplate.Cost{
		"YAML": gotemplate.Encoding, "AsConfig": gotemplate.Encoding, "AsSecrets": gotemplate.Encoding,
		"Glob": globbing, "Has": askingForAPI,
	}
}
