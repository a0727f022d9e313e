// Command generate writes the embedded schemas into a folder, one file for each
// API group and one line for each kind or definition.
//
// It takes the OpenAPI v3 documents and discovery of the API server that
// KUBECONFIG names, through kubectl, and drops the descriptions and whatever no
// stored kind refers to. What each field does with its zero value comes from the
// Go types of the same release, which the go command downloads, and the
// defaults that OpenAPI leaves out from defaults.yaml.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

//go:embed defaults.yaml
var defaultsYAML []byte

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIR")
	}
	types := newGoTypes(apiobject.Text(fetch("/version"), "gitVersion"))
	files := map[string]*apischema.Group{}
	for _, path := range apiobject.Keys(apiobject.MapAt(fetch("/openapi/v3"), "paths")) {
		if path == "api/v1" || strings.HasPrefix(path, "apis/") && strings.Count(path, "/") == 2 {
			collect(files, apischema.ParseOpenAPI(fetch("/openapi/v3/"+path)), fetch("/"+path), types)
		}
	}
	amend(files)
	for name, group := range files {
		check(os.WriteFile(filepath.Join(os.Args[1], name+".json"), encode(group), 0o644))
	}
}

// collect adds the kinds that a group version stores, and all that they refer to.
func collect(files map[string]*apischema.Group, parsed apischema.Group, discovery apiobject.Map, types *goTypes) {
	fileOf := func(definition string) *apischema.Group {
		name, _, _ := strings.Cut(definition, ".")
		if files[name] == nil {
			files[name] = &apischema.Group{Definitions: map[string]*apischema.Schema{}}
		}
		return files[name]
	}
	var visit func(s *apischema.Schema)
	visit = func(s *apischema.Schema) {
		if s == nil {
			return
		}
		if isZero(s.Default) {
			s.Default = nil // Zero says it better.
		}
		if definition := parsed.Definitions[s.Name]; definition != nil && fileOf(s.Name).Definitions[s.Name] == nil {
			fileOf(s.Name).Definitions[s.Name] = definition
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
		if kind.Aliases == nil {
			continue
		}
		for _, resource := range apiobject.MapsAt(discovery, "resources") {
			if resource["name"] == kind.Aliases[0] {
				for _, short := range apiobject.ListAt(resource, "shortNames") {
					kind.Aliases = append(kind.Aliases, apiobject.Text(short))
				}
			}
		}
		file := fileOf(kind.Schema.Name)
		file.Kinds = append(file.Kinds, kind)
		visit(kind.Schema)
	}
}

// amend adds what the server does and its documents do not say.
func amend(files map[string]*apischema.Group) {
	definition := func(name string) *apischema.Schema {
		file, _, _ := strings.Cut(name, ".")
		return files[file].Definitions[name]
	}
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

func encode(group *apischema.Group) []byte {
	var kinds, definitions []string
	for _, kind := range group.Kinds {
		kinds = append(kinds, compact(kind))
	}
	for _, name := range slices.Sorted(maps.Keys(group.Definitions)) {
		definitions = append(definitions, compact(name)+":"+compact(group.Definitions[name]))
	}
	return fmt.Appendf(nil, "{\"kinds\":[\n%s\n],\"definitions\":{\n%s\n}}\n", strings.Join(kinds, ",\n"), strings.Join(definitions, ",\n"))
}

func compact(value any) string {
	data, err := json.Marshal(value)
	check(err)
	return string(data)
}

func fetch(path string) apiobject.Map { return runForJSON("kubectl", "get", "--raw", path) }

func runForJSON(program string, args ...string) apiobject.Map {
	cmd := exec.Command(program, args...)
	cmd.Dir = os.TempDir() // Outside the module, whose go.sum must stay as it is.
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	check(err)
	var document apiobject.Map
	check(json.Unmarshal(out, &document))
	return document
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
