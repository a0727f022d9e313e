package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/report"
)

type planFlags struct {
	inputs        *manifestFlags
	options       kply.PlanOptions
	live, schemas []string
	output        string
	exitCode      bool
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan (-k DIR | -f FILE) [--live FILE]",
		Short: "Show what kubectl apply would do, without a cluster",
		Long: `Work out what kubectl apply would do to the objects in the --live file, which is what
kubectl get -o yaml --show-managed-fields prints. Without one, everything is created.`,
		Example: `  kply build overlays/prod | kubectl get -f - --ignore-not-found -o yaml --show-managed-fields > live.yaml
  kply plan -k overlays/prod --live live.yaml
  kply plan -k overlays/prod --live live.yaml --server-side --field-manager ci -o yaml`,
		Args: takesNoPath,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runPlan(cmd, &f) },
	}
	f.inputs = a.addManifestFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.live, "live", nil, "file or folder of the objects in the cluster")
	flags.StringArrayVar(&f.schemas, "schema", nil, "file of CRDs, or an OpenAPI document, for custom resources")
	flags.StringVarP(&f.options.Namespace, "namespace", "n", "", `namespace of objects that name none (default "default")`)
	flags.BoolVar(&f.options.ServerSide, "server-side", false, "plan a server-side apply")
	flags.StringVar(&f.options.FieldManager, "field-manager", "", "name under which managedFields record the apply (default kubectl's)")
	flags.BoolVar(&f.options.ForceConflicts, "force-conflicts", false, "with --server-side, take fields from other managers")
	flags.VarP(oneOf(&f.output, "yaml", "json", "patch"), "output", "o",
		"print the resulting objects (yaml, json) or kubectl's requests (patch)")
	flags.BoolVar(&f.exitCode, "exit-code", false, "exit as diff does: with 1 if the apply would change something, and 2 for an error")
	clockFlag{&f.options.Now}.addTo(flags)
	return cmd
}

func (a *app) runPlan(cmd *cobra.Command, f *planFlags) error {
	build, err := f.inputs.build.options()
	if err != nil {
		return err
	}
	f.options.Strict = build.Strict
	f.options.IgnoreWarnings = build.IgnoreWarnings
	f.options.Live, err = f.inputs.read(f.live)
	if err != nil {
		return err
	}
	f.options.Schemas, err = f.inputs.read(f.schemas)
	if err != nil {
		return err
	}
	manifests, err := f.inputs.manifests(cmd)
	if err != nil {
		return err
	}
	result, err := kply.Plan(manifests, f.options)
	if err != nil {
		return err
	}
	a.report(result.Warnings)
	err = a.printPlan(result, f.output)
	isChanged := func(o kply.PlannedObject) bool { return o.Action != kply.PlanUnchanged }
	if err == nil && f.exitCode && slices.ContainsFunc(result.Objects, isChanged) {
		return statusDifferent
	}
	return err
}

func (a *app) printPlan(result *kply.PlanResult, format string) error {
	var objects []apiobject.Map
	for _, planned := range result.Objects {
		objects = append(objects, planned.Object)
	}
	switch format {
	case "yaml":
		return report.WriteObjects(a.stdout, report.ObjectYAML, objects...)
	case "json":
		return report.WriteObjects(a.stdout, report.ObjectJSON, apiobject.Map{"apiVersion": "v1", "kind": "List", "items": objects})
	case "patch":
		return a.printRequests(result)
	}
	return a.printAs(result, kply.FormatText)
}

// printRequests prints a line of JSON for each write.
func (a *app) printRequests(result *kply.PlanResult) error {
	type line struct {
		Target kply.ObjectRef `json:"target"`
		Type   string         `json:"type"`
		Patch  apiobject.Map  `json:"patch"`
	}
	var lines []line
	for _, planned := range result.Objects {
		if planned.Request != nil {
			lines = append(lines, line{apiobject.RefOf(planned.Object), planned.Request.Type, planned.Request.Body})
		}
	}
	return report.WriteJSONLines(a.stdout, lines)
}
