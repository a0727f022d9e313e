package cli

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diskpath"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [DIR | --entry PATH] KIND/NAME [FIELD]",
		Short: "Show which lines gave a field its value",
		Long: `Show every step that wrote FIELD, oldest first, each with its file and line and
the value that it left. Without FIELD, print the object with the last writer
beside each line. NAME may be the final name or an earlier one. With --entry,
the object is one that Flux or Argo CD gives a cluster. With neither that nor a
DIR, the cluster is the only one that kply.yaml lists, or that is found.`,
		Example: `  kply explain overlays/production Deployment/web
  kply explain overlays/production Deployment/web 'spec.template.spec.containers.[name=app].image'`,
	}
	var options kply.ExplainOptions
	output := "text"
	var entries entryFlags
	flags := a.addBuildFlags(cmd)
	cmd.Flags().StringVarP(&options.Namespace, "namespace", "n", "", "the object's final namespace, if several have its name")
	cmd.Flags().VarP(oneOf(&output, "text", "json"), "output", "o", "`format` of the result: text or json")
	cmd.Flags().BoolVar(&options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	cmd.Flags().StringVar(&options.Unit, "unit", "", "in a cluster, the `unit` that renders the object, if several render one of that name")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.Options, err = flags.options(); err != nil {
			return err
		}
		explanation, err := a.explainArguments(cmd, args, &entries, options)
		if err != nil {
			return err
		}
		a.report(explanation.Warnings)
		if output == "json" {
			return a.printJSON(explanation)
		}
		colours := a.paletteFor(a.stdout)
		return a.print(stepsText(explanation.Steps, colours) + blameText(explanation.Lines, colours))
	}
	return cmd
}

func (a *app) explainArguments(cmd *cobra.Command, args []string, entries *entryFlags, options kply.ExplainOptions) (*kply.Explanation, error) {
	dir := ""
	if entries.entries == nil && startsWithFolder(args) {
		dir, args = args[0], args[1:]
	}
	clusters, supplied, err := entries.clusters(a, cmd.Flags(), dir != "", false)
	switch {
	case err != nil:
		return nil, err
	case len(args) < 1 || len(args) > 2 || len(clusters) > 1:
		return nil, errors.New("expected a folder or one --entry, an object and perhaps a field\nusage: " + cmd.UseLine())
	case dir != "" && options.Unit != "":
		return nil, errors.New("--unit goes with --entry")
	case len(args) == 2:
		options.Field = args[1]
	}
	if dir != "" {
		return kply.Explain(cmd.Context(), dir, args[0], options)
	}
	return kply.ExplainInCluster(cmd.Context(), kply.Cluster{Entries: entries.entries, GitOps: supplied}, args[0], options)
}

// startsWithFolder tells DIR KIND/NAME from KIND/NAME FIELD.
func startsWithFolder(args []string) bool {
	isObject := func(arg string) bool {
		kind, name, _ := strings.Cut(arg, "/")
		return kind != "" && name != "" && !strings.Contains(name, "/") && !strings.ContainsAny(kind, "[:")
	}
	return len(args) > 2 || len(args) > 0 && (diskpath.IsDir(args[0]) || !isObject(args[0])) || len(args) == 2 && isObject(args[1]) && !strings.Contains(args[1], ".")
}

func placeText(at kply.Location) string { return onOneLine(fileAndLine(at)) }

func stepsText(steps []kply.FieldStep, colours palette) string {
	placeWidth, actionWidth := 0, 0
	for _, step := range steps {
		placeWidth, actionWidth = max(placeWidth, utf8.RuneCountInString(placeText(step.Location))), max(actionWidth, len(step.Action))
	}
	var text strings.Builder
	for _, step := range steps {
		value, block := inlineValue(step.Value), blockLines(step.Value)
		if step.Removed {
			value = colours.paint("removed", color.FgRed)
		} else if value = onOneLine(value); block != nil {
			value = ""
		}
		if step.From != nil {
			value += colours.paint("  from "+placeText(*step.From), color.Faint)
		}
		place := colours.paint(fmt.Sprintf("%-*s", placeWidth, placeText(step.Location)), color.Bold)
		text.WriteString(strings.TrimRight(fmt.Sprintf("%s  %-*s  %s", place, actionWidth, onOneLine(step.Action), value), " ") + "\n")
		for _, line := range block {
			text.WriteString("    " + onOneLine(line) + "\n")
		}
	}
	return text.String()
}

func blameText(lines []kply.BlamedLine, colours palette) string {
	width := 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(placeText(line.Location)))
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%s %s\n", colours.paint(fmt.Sprintf("%-*s |", width, placeText(line.Location)), color.Faint), onOneLine(line.Text))
	}
	return text.String()
}
