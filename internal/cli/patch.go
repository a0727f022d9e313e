package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/report"
)

type patchFlags struct {
	inputs                         *manifestFlags
	print                          printFlags
	options                        kply.PatchOptions
	patch, patchFile, kind, dryRun string
	schemas                        []string
}

func (a *app) patchCommand() *cobra.Command {
	var f patchFlags
	cmd := &cobra.Command{
		Use:   "patch (-f FILE | -k DIR) (-p PATCH | --patch-file FILE) [KIND/NAME...]",
		Short: "Patch objects as kubectl patch --local does",
		Long: `Apply a strategic merge patch, a JSON merge patch or a JSON patch to objects, and print the result.
No file is changed. The patch is YAML or JSON. KIND/NAME arguments pick among several objects.`,
		Example: `  kply patch -f web.yaml -p '{"spec":{"replicas":3}}' -o yaml
  kply patch -k overlays/prod deployment/web --type json -p '[{"op":"remove","path":"/spec/replicas"}]' -o yaml
  kply patch -f widget.yaml --schema crd.yaml --patch-file parts.yaml -o yaml`,
		RunE: func(cmd *cobra.Command, targets []string) error { return a.runPatch(cmd, &f, targets) },
	}
	f.inputs = a.addManifestFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.patch, "patch", "p", "", "the patch")
	flags.StringVar(&f.patchFile, "patch-file", "", "file that holds the patch")
	flags.StringVar(&f.kind, "type", string(kply.PatchStrategic), "type of the patch: strategic, merge or json")
	flags.StringArrayVar(&f.schemas, "schema", nil, "file of CRDs, or an OpenAPI document, for strategic patches of custom resources")
	flags.StringVar(&f.options.Subresource, "subresource", "", "patch through a subresource: status or scale")
	flags.StringVar(&f.options.FieldManager, "field-manager", "", "record the change in managedFields under this name")
	clockFlag{&f.options.Now}.addTo(flags)
	f.print.addTo(flags)

	const noEffect = "accepted for kubectl's sake, with no effect"
	flags.Bool("local", true, noEffect)
	flags.Bool("record", false, noEffect)
	flags.StringP("namespace", "n", "", noEffect)
	flags.StringVar(&f.dryRun, "dry-run", "none", "none or client: "+noEffect)
	flags.Lookup("dry-run").NoOptDefVal = "client"
	return cmd
}

func (f *patchFlags) check() error {
	switch {
	case f.patch != "" && f.patchFile != "":
		return errors.New("cannot specify --patch and --patch-file together")
	case f.patch == "" && f.patchFile == "":
		return errors.New("must specify --patch or --patch-file containing the contents of the patch")
	}
	switch f.dryRun {
	case "none", "client", "true", "false":
		return nil
	case "server":
		return errors.New("cannot specify --local and --dry-run=server - did you mean --dry-run=client?")
	}
	return fmt.Errorf(`invalid dry-run value (%s): must be "none" or "client"`, f.dryRun)
}

func (a *app) runPatch(cmd *cobra.Command, f *patchFlags, targets []string) error {
	if err := f.check(); err != nil {
		return err
	}
	printer, err := f.print.printer(a)
	if err != nil {
		return err
	}
	change := kply.InputFile{Name: "<patch>", Data: []byte(f.patch)}
	if f.patchFile != "" {
		change, err = f.inputs.readFile(f.patchFile)
		if err != nil {
			return fmt.Errorf("unable to read patch file: %w", err)
		}
	}
	f.options.Type = kply.PatchType(f.kind)
	f.options.Targets = targets
	f.options.Schemas, err = f.inputs.read(f.schemas)
	if err != nil {
		return err
	}
	manifests, err := f.inputs.manifests(cmd)
	if err != nil {
		return err
	}
	result, err := kply.Patch(manifests, change, f.options)
	if err != nil {
		return err
	}
	a.report(result.Warnings)

	var verdicts strings.Builder
	var objects []apiobject.Map
	for _, object := range result.Objects {
		objects = append(objects, object.Object)
		verdicts.WriteString(report.OneLine(object.Ref.String()) + " patched")
		if !object.Changed {
			verdicts.WriteString(" (no change)")
		}
		verdicts.WriteString("\n")
	}
	if printer != nil {
		return report.WriteObjects(a.stdout, printer, objects...)
	}
	return a.print(verdicts.String())
}
