package cli

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/template"
	"unicode/utf8"

	"github.com/spf13/pflag"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/budget"
)

// An objectPrinter appends one object to the output, as one of kubectl's -o formats does.
type objectPrinter func(out *bytes.Buffer, object apiobject.Map) error

// printObjects prints nothing unless it can print everything.
func (a *app) printObjects(printer objectPrinter, objects ...apiobject.Map) error {
	var out bytes.Buffer
	for _, object := range objects {
		if err := printer(&out, object); err != nil {
			return err
		}
	}
	_, err := out.WriteTo(a.stdout)
	return err
}

func printObjectYAML(out *bytes.Buffer, object apiobject.Map) error {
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

func printObjectJSON(out *bytes.Buffer, object apiobject.Map) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "    ")
	return encoder.Encode(object)
}

func printObjectName(out *bytes.Buffer, object apiobject.Map) error {
	_, err := fmt.Fprintln(out, onOneLine(apiobject.RefOf(object).String()))
	return err
}

// printFlags are kubectl's flags for printing objects.
type printFlags struct {
	output, template                string
	allowMissing, showManagedFields bool
}

func (f *printFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVarP(&f.output, "output", "o", "", "print the objects: yaml, json, name, jsonpath=TEMPLATE or go-template=TEMPLATE")
	flags.StringVar(&f.template, "template", "", "template for -o jsonpath or -o go-template")
	flags.BoolVar(&f.allowMissing, "allow-missing-template-keys", true, "let a template name fields that are absent")
	flags.BoolVar(&f.showManagedFields, "show-managed-fields", false, "keep managedFields in -o yaml and -o json")
}

// printer returns nil if no format was asked for.
func (f *printFlags) printer(a *app) (objectPrinter, error) {
	format, argument, _ := strings.Cut(f.output, "=")
	if format == "" && f.template != "" {
		format = "go-template"
	}
	switch strings.ToLower(f.output) {
	case "yaml":
		return f.hidingManagedFields(printObjectYAML), nil
	case "json":
		return f.hidingManagedFields(printObjectJSON), nil
	case "name":
		return printObjectName, nil
	}
	switch format {
	case "":
		return nil, nil
	case "go-template", "go-template-file", "template", "templatefile", "jsonpath", "jsonpath-file", "jsonpath-as-json":
		return f.templatePrinter(a, format, cmp.Or(f.template, argument))
	}
	return nil, fmt.Errorf("unable to match a printer suitable for the output format %q, allowed formats are: "+
		"go-template,go-template-file,json,jsonpath,jsonpath-as-json,jsonpath-file,name,template,templatefile,yaml", f.output)
}

func (f *printFlags) hidingManagedFields(printer objectPrinter) objectPrinter {
	return func(out *bytes.Buffer, object apiobject.Map) error {
		if !f.showManagedFields {
			delete(apiobject.MapAt(object, "metadata"), "managedFields")
		}
		return printer(out, object)
	}
}

func (f *printFlags) templatePrinter(a *app, format, text string) (objectPrinter, error) {
	if text == "" {
		return nil, errors.New("template format specified but no template given")
	}
	if strings.HasSuffix(format, "file") {
		data, err := a.readTemplate(text)
		if err != nil {
			return nil, fmt.Errorf("error reading the template: %w", err)
		}
		text = string(data)
	}
	execute, err := f.parseTemplate(format, text)
	if err != nil {
		return nil, fmt.Errorf("error parsing the template: %w", err)
	}
	return func(out *bytes.Buffer, object apiobject.Map) error {
		_, err := apiobject.Guard(func() (any, error) { return nil, execute(out, object) })
		switch {
		case err == nil:
			return nil
		case object["kind"] == "Secret":
			return fmt.Errorf("error executing the template on %s; the reason could quote its values", apiobject.Describe(object))
		}
		return fmt.Errorf("error executing the template on %s: %w", apiobject.Describe(object), err)
	}, nil
}

func (f *printFlags) parseTemplate(format, text string) (func(io.Writer, any) error, error) {
	if strings.HasPrefix(format, "jsonpath") {
		path := jsonpath.New("output").AllowMissingKeys(f.allowMissing)
		path.EnableJSONOutput(format == "jsonpath-as-json")
		// Executing a range consumes what was parsed.
		return func(w io.Writer, object any) error {
			return cmp.Or(path.Parse(text), path.Execute(w, object))
		}, path.Parse(text)
	}
	t := template.New("output").Funcs(template.FuncMap{"exists": existsInTemplate, "base64decode": func(text string) (string, error) {
		data, err := base64.StdEncoding.DecodeString(text)
		return string(data), err
	}})
	if !f.allowMissing {
		t.Option("missingkey=error")
	}
	_, err := t.Parse(text)
	return t.Execute, err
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

// readTemplate takes a pipe too, as kubectl does.
func (a *app) readTemplate(path string) ([]byte, error) {
	if err := a.checkReach("read", path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return budget.New(budget.Aside).ReadAll(file)
}
