package apischema

import (
	"embed"
	"fmt"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// The generator needs flux 2.8 on PATH. CREDITS.md says whose the schemas are.
//
//go:generate go run ./generate
//go:embed builtin addons
var embedded embed.FS

// load reads an embedded file into content, but for its definitions, which it adds to into.
// It reports whether there is such a file.
func load(name string, content any, into lazyDefinitions) bool {
	data, err := embedded.ReadFile(name)
	if err != nil {
		return false
	}
	// The generator writes the definitions last, and each on a line of its own.
	head, lines, _ := strings.Cut(string(data), `,"definitions":{`)
	decode(name, head+"}", content)
	for line := range strings.Lines(lines) {
		quotedName, text, isDefinition := strings.Cut(line, ":")
		if isDefinition {
			into[strings.Trim(quotedName, `"`)] = &lazyDefinition{text: strings.TrimRight(text, ",\r\n")}
		}
	}
	return true
}

func decode(name, text string, content any) {
	if err := kubejson.Unmarshal([]byte(text), content); err != nil {
		panic(fmt.Sprintf("embedded schemas of %s: %v", name, err))
	}
}

// lazyDefinitions holds embedded ones by name. Each is parsed when it is first needed, since most never are.
type lazyDefinitions map[string]*lazyDefinition

type lazyDefinition struct {
	text   string
	parsed *Schema
}

// get returns nil if there is none of that name.
func (all lazyDefinitions) get(name string) *Schema {
	definition := all[name]
	if definition == nil {
		return nil
	}
	if definition.parsed == nil {
		definition.parsed = new(Schema)
		decode(name, definition.text, definition.parsed)
	}
	return definition.parsed
}
