package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/support/source"
)

// read takes what helm template has printed, and places it at the line that names the chart.
// The program tells nothing of where a value goes, so what has the text of one of the secrets gets their mark.
func (r Release) read(text []byte, secrets []*values.Value) (Output, error) {
	printed := function.Output{Label: "helm template", Text: text, Source: templates(text)}
	documents, isUndivided, err := printed.Placed(r.Files, r.At, r.Report)
	if err != nil {
		return Output{}, err
	}
	var spellings []*yaml.Node
	for _, v := range secrets {
		if _, isBool := v.Data.(bool); !isBool {
			spellings = append(spellings, secret.Spellings(fmt.Sprint(v.Data))...)
		}
	}
	isTemplate := regexp.MustCompile(`^[^/]+/(charts/[^/]+/)*templates/`)
	output := Output{Outcome: Outcome{Asked: engine.Asked{All: true}}, isUndivided: isUndivided}
	for _, document := range documents {
		root := secret.Carried(node.List(source.Pos{}, spellings...), document.Root)
		// helm prints the CRDs first.
		if output.Objects == nil && !isTemplate.MatchString(document.Source) {
			output.CRDs = append(output.CRDs, root)
		} else {
			output.Objects = append(output.Objects, root)
		}
	}
	return output, nil
}

// templates returns a function that names the template from which a line of a
// chart's output came. helm says so in a comment above each object.
func templates(output []byte) func(line int) string {
	var starts []int
	var names []string
	number := 0
	for line := range bytes.Lines(output) {
		number++
		if name, ok := bytes.CutPrefix(line, []byte("# Source: ")); ok {
			starts = append(starts, number)
			names = append(names, string(bytes.TrimSpace(name)))
		}
	}
	return func(line int) string {
		if above, _ := slices.BinarySearch(starts, line+1); above > 0 {
			return names[above-1]
		}
		return ""
	}
}
