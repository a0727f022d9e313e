// Command generate writes the embedded schemas into the folders builtin and addons:
// one file for each API group, and one line for each kind or definition.
//
// Those of Kubernetes come from the OpenAPI v3 documents in its Go module, without
// the descriptions and whatever no stored kind refers to. The Go types of the same
// release tell the fixed choices and what each field does with its zero value, and
// defaults.yaml the defaults that OpenAPI leaves out. Those of the add-ons come from their CRDs.
package main

import (
	"encoding/json"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

func main() {
	log.SetFlags(0)
	writeKubernetes("builtin")
	writeAddons("addons")
}

// moduleDir has the go command download a module, and returns its folder.
func moduleDir(module string) string {
	var downloaded struct{ Dir string }
	check(json.Unmarshal(run("go", "mod", "download", "-json", module), &downloaded))
	return downloaded.Dir
}

func run(program string, args ...string) []byte {
	cmd := exec.Command(program, args...)
	cmd.Dir = os.TempDir() // Outside the module, whose go.sum must stay as it is.
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return out
}

func readJSON(path string) apiobject.Map {
	data, err := os.ReadFile(path)
	check(err)
	var document apiobject.Map
	check(json.Unmarshal(data, &document))
	return document
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func listByLines[T any](items []T) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, compact(item))
	}
	return "[" + joinLines(lines) + "]"
}

func mapByLines(definitions map[string]*apischema.Schema) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		lines = append(lines, compact(name)+":"+compact(definitions[name]))
	}
	return "{" + joinLines(lines) + "}"
}

func joinLines(lines []string) string {
	if lines == nil {
		return ""
	}
	return "\n" + strings.Join(lines, ",\n") + "\n"
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(value))
	return strings.TrimSuffix(text.String(), "\n")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
