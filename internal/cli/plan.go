package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/apiobject"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			changes, err := a.runPlan(cmd, &f)
			switch {
			case f.exitCode && err != nil:
				a.reportError(err)
				return statusTrouble
			case f.exitCode && changes:
				return statusDifferent
			}
			return err
		},
	}
	f.inputs = a.addManifestFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.live, "live", nil, "file or folder of the objects in the cluster")
	flags.StringArrayVar(&f.schemas, "schema", nil, "file of CRDs, or an OpenAPI document, for custom resources")
	flags.StringVarP(&f.options.Namespace, "namespace", "n", "", `namespace of objects that name none (default "default")`)
	flags.BoolVar(&f.options.ServerSide, "server-side", false, "plan a server-side apply")
	flags.StringVar(&f.options.FieldManager, "field-manager", "", "name under which managedFields record the apply (default kubectl's)")
	flags.BoolVar(&f.options.ForceConflicts, "force-conflicts", false, "with --server-side, take fields from other managers")
	flags.StringVarP(&f.output, "output", "o", "", "print the resulting objects (yaml, json) or kubectl's requests (patch)")
	flags.BoolVar(&f.exitCode, "exit-code", false, "exit as diff does: with 1 if the apply would change something, and 2 for an error")
	clockFlag{&f.options.Now}.addTo(flags)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if !f.exitCode {
			return err
		}
		a.reportError(err)
		return statusTrouble
	})
	return cmd
}

// runPlan also tells whether the apply would change anything.
func (a *app) runPlan(cmd *cobra.Command, f *planFlags) (changes bool, err error) {
	printPlan, err := a.planPrinter(f.output)
	if err != nil {
		return false, err
	}
	build, err := f.inputs.build.options()
	if err != nil {
		return false, err
	}
	f.options.Strict, f.options.IgnoreWarnings = build.Strict, build.IgnoreWarnings
	if f.options.Live, err = f.inputs.read(f.live); err != nil {
		return false, err
	}
	if f.options.Schemas, err = f.inputs.read(f.schemas); err != nil {
		return false, err
	}
	manifests, err := f.inputs.manifests(cmd)
	if err != nil {
		return false, err
	}
	result, err := kply.Plan(manifests, f.options)
	if err != nil {
		return false, err
	}
	a.report(result.Warnings)
	return slices.ContainsFunc(result.Objects, func(o kply.PlannedObject) bool { return o.Action != kply.PlanUnchanged }), printPlan(result)
}

func (a *app) planPrinter(output string) (func(*kply.PlanResult) error, error) {
	switch output {
	case "":
		return func(result *kply.PlanResult) error {
			_, err := io.WriteString(a.stdout, planText(result, a.paletteFor(a.stdout)))
			return err
		}, nil
	case "yaml":
		return func(result *kply.PlanResult) error { return a.printObjects(printObjectYAML, plannedObjects(result)...) }, nil
	case "json":
		return func(result *kply.PlanResult) error {
			return a.printObjects(printObjectJSON, asList(plannedObjects(result)))
		}, nil
	case "patch":
		return a.printRequests, nil
	}
	return nil, unknownFormat(output, "yaml, json or patch")
}

func plannedObjects(result *kply.PlanResult) []apiobject.Map {
	var objects []apiobject.Map
	for _, planned := range result.Objects {
		objects = append(objects, planned.Object)
	}
	return objects
}

func asList(objects []apiobject.Map) apiobject.Map {
	return apiobject.Map{"apiVersion": "v1", "kind": "List", "items": objects}
}

// printRequests prints a line of JSON for each write.
func (a *app) printRequests(result *kply.PlanResult) error {
	type line struct {
		Target kply.ObjectRef `json:"target"`
		Type   string         `json:"type"`
		Patch  apiobject.Map  `json:"patch"`
	}
	var out bytes.Buffer
	for _, planned := range result.Objects {
		if planned.Request == nil {
			continue
		}
		if err := json.NewEncoder(&out).Encode(line{apiobject.RefOf(planned.Object), planned.Request.Type, planned.Request.Body}); err != nil {
			return err
		}
	}
	_, err := io.WriteString(a.stdout, inertJSON(out.String()))
	return err
}
