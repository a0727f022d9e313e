package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/report"
)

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
func (f *printFlags) printer(a *app) (report.ObjectPrinter, error) {
	format, argument, _ := strings.Cut(f.output, "=")
	if format == "" && f.template != "" {
		format = "go-template"
	}
	switch strings.ToLower(f.output) {
	case "yaml":
		return f.hidingManagedFields(report.ObjectYAML), nil
	case "json":
		return f.hidingManagedFields(report.ObjectJSON), nil
	case "name":
		return report.ObjectName, nil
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

func (f *printFlags) hidingManagedFields(printer report.ObjectPrinter) report.ObjectPrinter {
	return func(out *bytes.Buffer, object apiobject.Map) error {
		if !f.showManagedFields {
			delete(apiobject.MapAt(object, "metadata"), "managedFields")
		}
		return printer(out, object)
	}
}

func (f *printFlags) templatePrinter(a *app, format, text string) (report.ObjectPrinter, error) {
	if text == "" {
		return nil, errors.New("template format specified but no template given")
	}
	if strings.HasSuffix(format, "file") {
		var err error
		text, err = a.readText(text)
		if err != nil {
			return nil, fmt.Errorf("error reading the template: %w", err)
		}
	}
	if strings.HasPrefix(format, "jsonpath") {
		return report.JSONPathPrinter(text, f.allowMissing, format == "jsonpath-as-json")
	}
	return report.TemplatePrinter(text, f.allowMissing)
}
