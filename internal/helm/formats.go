package helm

// Helm's functions for YAML, JSON and TOML. Unless their names start with must, they hide
// an error, or return its text as data. Charts print that, so it has the library's words.

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/yaml/blockyaml"
)

func addFormats(library gotemplate.Library, helm Version) {
	library["toYaml"] = gotemplate.Bound(func(e *gotemplate.Execution) func(any) (string, error) { return hidingErrors(toYAML(e)) })
	library["toYamlPretty"] = gotemplate.Priced(gotemplate.Encoding, toPrettyYAML)
	library["fromYaml"] = gotemplate.Bound(func(e *gotemplate.Execution) func(string) map[string]any {
		return asMap(newYAMLReader(e).read)
	})
	library["fromYamlArray"] = gotemplate.Bound(func(e *gotemplate.Execution) func(string) []any {
		return asList(newYAMLReader(e).read)
	})
	library["fromJson"] = gotemplate.Priced(gotemplate.Decoding, asMap(readJSON))
	library["fromJsonArray"] = gotemplate.Priced(gotemplate.Decoding, asList(readJSON))
	library["fromToml"] = gotemplate.Priced(decodingTOML,
		asMap(func(text string, into any) error { return toml.Unmarshal([]byte(text), into) }))
	library["toToml"] = gotemplate.Priced(encodingTOML, func(value any) string {
		text, err := toTOML(value)
		if err != nil {
			return err.Error()
		}
		return text
	})
	if helm >= Helm4 {
		library["mustToYaml"] = gotemplate.Bound(toYAML)
		library["mustToToml"] = gotemplate.Priced(encodingTOML, toTOML)
	}
}

func hidingErrors(write func(any) (string, error)) func(any) (string, error) {
	return func(value any) (string, error) {
		text, err := write(value)
		if _, isLimit := errors.AsType[gotemplate.LimitError](err); isLimit {
			return "", err
		}
		return text, nil
	}
}

func asMap(read func(text string, into any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		m := map[string]any{}
		if err := read(text, &m); err != nil {
			m["Error"] = err.Error()
		}
		return m
	}
}

func asList(read func(text string, into any) error) func(string) []any {
	return func(text string) []any {
		list := []any{}
		if err := read(text, &list); err != nil {
			return []any{err.Error()}
		}
		return list
	}
}

func readJSON(text string, into any) error { return json.Unmarshal([]byte(text), into) }

// yamlReader gives the results of sigs.k8s.io/yaml, which it asks only about what kply's fast reader declines.
type yamlReader struct {
	execution *gotemplate.Execution
	fast      blockyaml.Reader
}

func newYAMLReader(e *gotemplate.Execution) *yamlReader {
	r := &yamlReader{execution: e, fast: blockyaml.Reader{AnyComment: true}}
	r.fast.Pay = func(nodes int) bool {
		return e.Pay(gotemplate.Estimate{Memory: float64(nodes * budget.PerNode)}) == nil
	}
	return r
}

func (r *yamlReader) read(text string, into any) error {
	r.pay(gotemplate.Estimate{Work: 20 * float64(len(text)), Memory: float64(len(text))})
	if r.readQuickly(text, into) {
		return nil
	}
	r.execution.Afford(gotemplate.DecodingYAML, text)
	err := sigsyaml.Unmarshal([]byte(text), into)
	size, limitErr := r.execution.SizeOf(into)
	if limitErr != nil {
		panic(limitErr)
	}
	r.pay(gotemplate.Estimate{Memory: size.Bytes()})
	return err
}

// pay ends the call at a limit, as a Cost does. That error must not become data.
func (r *yamlReader) pay(taken gotemplate.Estimate) {
	if err := r.execution.Pay(taken); err != nil {
		panic(err)
	}
}

func (r *yamlReader) readQuickly(text string, into any) bool {
	r.fast.Recycle()
	root, ok := r.fast.Read(text, 0)
	if !ok || root == nil {
		return ok
	}
	r.pay(gotemplate.Estimate{Memory: float64(memoryPerEntry * countNodes(root.Content))})
	value, err := values.Decode(root)
	if err != nil {
		return false
	}
	switch into := into.(type) {
	case *map[string]any:
		if root.Kind == yaml.MappingNode {
			*into = value.(map[string]any)
			return true
		}
	case *[]any:
		if root.Kind == yaml.SequenceNode {
			*into = value.([]any)
			return true
		}
	}
	return false
}

func toPrettyYAML(value any) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if encoder.Encode(value) != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func toTOML(value any) (string, error) {
	var text strings.Builder
	err := toml.NewEncoder(&text).Encode(value)
	return text.String(), err
}

// encodingTOML allows for the header of each table, which repeats the keys of all around it.
func encodingTOML(a gotemplate.Arguments) gotemplate.Estimate {
	estimate := gotemplate.Encoding(a)
	size := a.Size()
	headers := size.Nodes * min(size.Text, float64(size.Depth)*size.Longest)
	return gotemplate.Estimate{Work: estimate.Work + headers/8, Memory: estimate.Memory + headers/8}
}

// decodingTOML allows for the parser, which goes through all keys around a value for each, and recurses for each bracket.
func decodingTOML(a gotemplate.Arguments) gotemplate.Estimate {
	estimate := gotemplate.Decoding(a)
	text := a.Text(0)
	levels := float64(strings.Count(text, ".") + strings.Count(text, "{") + strings.Count(text, "["))
	repeated := levels * float64(len(text))
	return gotemplate.Estimate{Work: estimate.Work + 4*repeated, Memory: estimate.Memory + repeated}
}
