package main

import (
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// kubernetesVersions has one for each release from apischema.Assumed to apischema.Newest.
var kubernetesVersions = []string{"v1.34.3", "v1.35.4", "v1.36.3", "v1.37.2"}

//go:embed defaults.yaml
var defaultsYAML []byte

// groups holds the embedded files of one release, by name.
type groups map[string]*apischema.Group

// of returns the file of an API group, or of a definition.
func (g groups) of(name string) *apischema.Group {
	file, _, _ := strings.Cut(name, ".")
	if g[file] == nil {
		g[file] = &apischema.Group{Definitions: map[string]*apischema.Schema{}}
	}
	return g[file]
}

// writeKubernetes writes the first release whole, and of each later one what differs from the one before.
func writeKubernetes(dir string) {
	earlier := groups{}
	for _, version := range kubernetesVersions {
		release, err := apischema.ParseRelease(version)
		check(err)
		files := readKubernetes(version)
		for name, group := range files {
			changes := changesOf(earlier.of(name), group)
			if len(changes.Kinds)+len(changes.Definitions) > 0 || !slices.Equal(earlier.of(name).Optional, group.Optional) {
				write(filepath.Join(dir, release.String(), name+".json"), encodeGroup(changes))
			}
		}
		earlier = files
	}
}

func changesOf(before, after *apischema.Group) *apischema.Group {
	changes := &apischema.Group{Optional: after.Optional, Definitions: maps.Clone(after.Definitions)}
	for _, kind := range after.Kinds {
		isSame := func(old *apischema.Kind) bool { return old.APIVersion == kind.APIVersion && old.Kind == kind.Kind }
		if !slices.ContainsFunc(before.Kinds, isSame) {
			changes.Kinds = append(changes.Kinds, kind)
		}
	}
	maps.DeleteFunc(changes.Definitions, func(name string, definition *apischema.Schema) bool {
		return compact(definition) == compact(before.Definitions[name])
	})
	return changes
}

// readKubernetes reads the OpenAPI documents and the discovery that a release has recorded, with all its APIs switched on.
func readKubernetes(version string) groups {
	api := filepath.Join(moduleDir("k8s.io/kubernetes@"+version), "api")
	documents, err := filepath.Glob(filepath.Join(api, "openapi-spec", "v3", "api*__v*_openapi.json"))
	check(err)
	types := newGoTypes(version)
	files := groups{}
	for _, path := range documents {
		parsed := apischema.ParseOpenAPI(readJSON(path))
		// Only the kinds that are stored have an address for one object.
		parsed.Kinds = slices.DeleteFunc(parsed.Kinds, func(kind *apischema.Kind) bool { return kind.Aliases == nil })
		name := strings.TrimSuffix(filepath.Base(path), "_openapi.json")
		if strings.Contains(name, "alpha") || strings.Contains(name, "beta") {
			for _, kind := range parsed.Kinds {
				file := files.of(kind.APIVersion)
				file.Optional = append(file.Optional, kind.APIVersion+" "+kind.Kind)
			}
		} else {
			collect(files, parsed, readJSON(filepath.Join(api, "discovery", name+".json")), types)
		}
	}
	amend(files)
	return files
}

// collect adds the kinds that a group version stores, and all that they refer to.
func collect(files groups, parsed apischema.Group, discovery apiobject.Map, types *goTypes) {
	var visit func(s *apischema.Schema)
	visit = func(s *apischema.Schema) {
		if s == nil {
			return
		}
		if isZero(s.Default) {
			s.Default = nil // Zero says it better.
		}
		if definition := parsed.Definitions[s.Name]; definition != nil && files.of(s.Name).Definitions[s.Name] == nil {
			files.of(s.Name).Definitions[s.Name] = definition
			types.annotate(s.Name, definition)
			visit(definition)
		}
		for _, property := range s.Properties {
			visit(property)
		}
		visit(s.Values)
		visit(s.Items)
	}
	for _, kind := range parsed.Kinds {
		for _, resource := range apiobject.MapsAt(discovery, "resources") {
			if resource["name"] == kind.Aliases[0] {
				for _, short := range apiobject.ListAt(resource, "shortNames") {
					kind.Aliases = append(kind.Aliases, apiobject.Text(short))
				}
			}
		}
		file := files.of(kind.Schema.Name)
		file.Kinds = append(file.Kinds, kind)
		visit(kind.Schema)
	}
}

// amend adds what the server does and its documents do not say.
func amend(files groups) {
	definition := func(name string) *apischema.Schema { return files.of(name).Definitions[name] }
	var defaults map[string]apiobject.Map
	check(yaml.Unmarshal(defaultsYAML, &defaults))
	for name, fields := range defaults {
		for key, value := range fields {
			definition(name).Properties[key].Default = value
		}
	}
	// Where these unions hold a map, it is a schema.
	const props = "apiextensions.v1.JSONSchemaProps"
	definition(props + "OrArray").Properties = definition(props).Properties
	definition(props + "OrBool").Properties = definition(props).Properties
}

func isZero(value any) bool {
	m, isMap := value.(apiobject.Map)
	return isMap && len(m) == 0 || value == "" || value == 0.0 || value == false
}

func encodeGroup(group *apischema.Group) string {
	const format = "{\"kinds\":%s,\"optional\":%s,\"definitions\":%s}\n"
	return fmt.Sprintf(format, listByLines(group.Kinds), listByLines(group.Optional), mapByLines(group.Definitions))
}
