package appset

import (
	"errors"
	"strings"
	"sync"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/gitops/gotemplates"
	"github.com/kply/kply/internal/helm/gotemplate"
)

// functions returns what Argo CD offers a template.
var functions = sync.OnceValue(func() gotemplate.Library {
	all := gotemplates.Functions()
	all["normalize"] = gotemplate.Priced(gotemplate.Linear(30, 4), normalize)
	all["slugify"] = gotemplate.Priced(gotemplate.Linear(30, 4).Plus(5000), slugify)
	all["fromYaml"] = gotemplate.Priced(gotemplate.DecodingYAML, fromYAML)
	all["fromYamlArray"] = gotemplate.Priced(gotemplate.DecodingYAML, fromYAMLArray)
	return all
})

// slugify takes a name, after an optional length and whether to cut only at a dash.
func slugify(args ...any) (string, error) {
	name := ""
	length := 50
	atDash := true
	ok := true
	for i := 0; i < len(args) && ok; i++ {
		switch i {
		case len(args) - 1:
			name, ok = args[i].(string)
		case 0:
			length, ok = args[i].(int)
		case 1:
			atDash, ok = args[i].(bool)
		}
	}
	if !ok || length < 0 {
		return "", errors.New("expected [LENGTH [BOOLEAN]] NAME")
	}
	name = normalize(name)
	if !atDash {
		name = name[:min(length, len(name))]
	}
	slug := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length == 0 || len(slug) <= length {
		return slug, nil
	}
	if dash := strings.LastIndexByte(slug[:length+1], '-'); dash >= 0 {
		length = dash
	}
	return slug[:length], nil
}

func fromYAML(text string) (map[string]any, error) {
	var read map[string]any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	if read == nil {
		read = map[string]any{}
	}
	return read, err
}

func fromYAMLArray(text string) ([]any, error) {
	var read []any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	return append([]any{}, read...), err
}
