package helm

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/kply/kply/internal/helm/gotemplate"
)

// newDialect returns the language of a chart's templates: sprig's functions, and Helm's own.
func (v Version) newDialect() gotemplate.Dialect {
	library := gotemplate.Sprig()
	addFormats(library, v)
	addChance(library)
	addClock(library)

	library["include"] = gotemplate.Bound(include)
	library["tpl"] = gotemplate.Bound(tpl)
	library["required"] = gotemplate.Constant(required)
	library["fail"] = gotemplate.Constant(func(message string) (string, error) { return "", refusal(message) })
	library["lookup"] = gotemplate.Bound(lookup)
	library["getHostByName"] = gotemplate.Constant(func(string) string { return "" })

	library["deepCopy"] = deepCopy(library["mustDeepCopy"])
	library["mustDeepCopy"] = library["deepCopy"]
	library["typeOf"] = gotemplate.Constant(v.typeOf)
	library["typeIs"] = gotemplate.Constant(func(name string, value any) bool { return name == v.typeOf(value) })
	library["typeIsLike"] = gotemplate.Constant(func(name string, value any) bool {
		actual := v.typeOf(value)
		return name == actual || name == strings.TrimPrefix(actual, "*")
	})
	return gotemplate.Dialect{Functions: library, Methods: methodCosts(), MissingKey: "zero"}
}

// maxIncludes is how deep Helm lets a template include itself.
const maxIncludes = 1000

func include(e *gotemplate.Execution) func(string, any) (string, error) {
	r := runOf(e)
	return func(name string, data any) (string, error) {
		if r.includes > maxIncludes {
			return "", fmt.Errorf("templates include each other more than %d deep", maxIncludes)
		}
		r.includes++
		text, err := e.Execute(name, data)
		r.includes--
		return text, err
	}
}

// tplSource names a text that is given to tpl. The name of every file has a slash.
const tplSource = "tpl"

func tpl(e *gotemplate.Execution) func(string, any) (string, error) {
	return func(text string, data any) (string, error) {
		printed, err := e.ExecuteText(gotemplate.Source{Name: tplSource, Text: text}, data)
		return strings.ReplaceAll(printed, noValue, ""), err
	}
}

// refusal is a chart's own message, from fail or required.
type refusal string

const maxRefusal = 8 << 10

func (r refusal) Error() string {
	return strings.ToValidUTF8(strings.TrimSpace(string(r[:min(len(r), maxRefusal)])), "")
}

func required(message string, value any) (any, error) {
	if text, isText := value.(string); value == nil || isText && text == "" {
		return nil, refusal(message)
	}
	return value, nil
}

// lookup finds nothing, as under helm template.
func lookup(e *gotemplate.Execution) func(apiVersion, kind, namespace, name string) map[string]any {
	r := runOf(e)
	return func(_, _, _, _ string) map[string]any {
		r.current.looksUp = true
		return map[string]any{}
	}
}

// typeOf gives the types of the built-in objects the names that they have in Helm.
func (v Version) typeOf(value any) string {
	home := "common."
	if v == Helm3 {
		home = "chartutil."
	}
	switch value.(type) {
	case string:
		return "string"
	case Values:
		return home + "Values"
	case *capabilities:
		return "*" + home + "Capabilities"
	case kubeVersion:
		return home + "KubeVersion"
	case versionSet:
		return home + "VersionSet"
	case files:
		return "engine.files"
	case helm3Chart:
		return "struct { chart.Metadata; IsRoot bool }"
	}
	return fmt.Sprintf("%T", value)
}

// deepCopy is sprig's, which is slow, and is left only the types that charts seldom have.
func deepCopy(sprigs gotemplate.Function) gotemplate.Function {
	return gotemplate.Bound(func(e *gotemplate.Execution) func(any) (any, error) {
		c := copier{e, sprigs.For(e).(func(any) (any, error))}
		return func(value any) (any, error) {
			if value == nil {
				return nil, errors.New("there is no value to copy")
			}
			return c.copy(value, 0)
		}
	})
}

type copier struct {
	*gotemplate.Execution
	general func(any) (any, error)
}

// memoryPerEntry is about that of an entry of a small map.
const memoryPerEntry = 64

// maxValueDepth is how deep a value may nest that is read whole. One that holds itself passes any bound.
const maxValueDepth = 1000

func errTooDeep() error {
	return gotemplate.LimitError(fmt.Sprintf("the template reads a value that holds itself, or is nested more than %d deep", maxValueDepth))
}

func (c copier) payFor(entries, depth int) error {
	if depth > maxValueDepth {
		return errTooDeep()
	}
	return c.Pay(gotemplate.Estimate{Work: float64(100 * (entries + 1)), Memory: float64(memoryPerEntry * (entries + 1))})
}

func (c copier) copy(value any, depth int) (any, error) {
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64, helm3Chart:
		return value, nil
	case map[string]any:
		return c.copyMap(value, depth)
	case Values:
		copied, err := c.copyMap(value, depth)
		return Values(copied), err
	case []any:
		return c.copyList(value, depth)
	case files:
		return maps.Clone(value), c.payFor(len(value), depth)
	case *capabilities:
		return value.Copy(), c.payFor(1, depth)
	}
	c.Afford(gotemplate.Encoding, value)
	return c.general(value)
}

func (c copier) copyMap(m map[string]any, depth int) (map[string]any, error) {
	if err := c.payFor(len(m), depth); err != nil {
		return nil, err
	}
	copied := maps.Clone(m)
	for key, value := range m {
		switch value.(type) {
		case nil, string, bool, float64:
			continue
		}
		var err error
		copied[key], err = c.copy(value, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return copied, nil
}

func (c copier) copyList(list []any, depth int) ([]any, error) {
	if err := c.payFor(len(list), depth); err != nil || list == nil {
		return nil, err
	}
	copied := make([]any, len(list))
	for i, item := range list {
		var err error
		copied[i], err = c.copy(item, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return copied, nil
}
