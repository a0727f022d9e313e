package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"text/template"
	"unicode/utf8"

	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
)

// An ObjectPrinter appends one object to the output, as one of kubectl's -o formats does.
type ObjectPrinter func(out *bytes.Buffer, object apiobject.Map) error

// WriteObjects writes nothing unless it can print them all.
func WriteObjects(w io.Writer, printer ObjectPrinter, objects ...apiobject.Map) error {
	var out bytes.Buffer
	for _, object := range objects {
		if err := printer(&out, object); err != nil {
			return err
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// ObjectYAML prints a document of a stream.
func ObjectYAML(out *bytes.Buffer, object apiobject.Map) error {
	if out.Len() > 0 {
		out.WriteString("---\n")
	}
	text, err := marshalYAML(object)
	out.Write(text)
	return err
}

// marshalYAML goes through JSON as kubectl does, which shows in how numbers print.
// JSON may hold characters that YAML's parser takes only as escapes.
func marshalYAML(value any) ([]byte, error) {
	var escaped []byte
	for _, r := range string(apiobject.JSON(value)) {
		if r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return yaml.JSONToYAML(escaped)
}

// ObjectJSON prints an indented document.
func ObjectJSON(out *bytes.Buffer, object apiobject.Map) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "    ")
	return encoder.Encode(object)
}

// ObjectName prints only KIND/NAME.
func ObjectName(out *bytes.Buffer, object apiobject.Map) error {
	_, err := fmt.Fprintln(out, OneLine(apiobject.RefOf(object).String()))
	return err
}

// JSONPathPrinter prints what a JSONPath template picks, as text or as JSON.
func JSONPathPrinter(text string, allowMissing, asJSON bool) (ObjectPrinter, error) {
	path := jsonpath.New("output").AllowMissingKeys(allowMissing)
	path.EnableJSONOutput(asJSON)
	if err := path.Parse(text); err != nil {
		return nil, fmt.Errorf("error parsing the template: %w", err)
	}
	// Executing a range consumes what was parsed.
	return executing(func(w io.Writer, object any) error { return cmp.Or(path.Parse(text), path.Execute(w, object)) }), nil
}

// TemplatePrinter prints what a Go template makes of each object.
func TemplatePrinter(text string, allowMissing bool) (ObjectPrinter, error) {
	t := template.New("output").Funcs(template.FuncMap{"exists": existsInTemplate, "base64decode": decodeInTemplate})
	if !allowMissing {
		t.Option("missingkey=error")
	}
	if _, err := t.Parse(text); err != nil {
		return nil, fmt.Errorf("error parsing the template: %w", err)
	}
	return executing(t.Execute), nil
}

func executing(execute func(io.Writer, any) error) ObjectPrinter {
	return func(out *bytes.Buffer, object apiobject.Map) error {
		_, err := apiobject.Guard(func() (any, error) { return nil, execute(out, object) })
		switch {
		case err == nil:
			return nil
		case object["kind"] == "Secret":
			return fmt.Errorf("error executing the template on %s; the reason could quote its values", apiobject.Describe(object))
		}
		return fmt.Errorf("error executing the template on %s: %w", apiobject.Describe(object), err)
	}
}

func decodeInTemplate(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return string(data), err
}

// existsInTemplate reports whether keys and indexes lead to a value.
func existsInTemplate(value any, steps ...any) bool {
	for _, step := range steps {
		list := apiobject.ListAt(value)
		if index, ok := step.(int); ok && index >= 0 && index < len(list) {
			value = list[index]
		} else {
			value = apiobject.Get(value, fmt.Sprint(step))
		}
	}
	return value != nil
}
