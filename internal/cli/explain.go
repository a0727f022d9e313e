package cli

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/project"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain (DIR | --entry PATH) KIND/NAME [FIELD]",
		Short: "Show which lines gave a field its value",
		Long: `Show every step that wrote FIELD, oldest first, each with its file and line and
the value that it left. Without FIELD, print the object with the last writer
beside each line. NAME may be the final name or an earlier one. With --entry,
the object is one that Flux or Argo CD gives a cluster.`,
		Example: `  kply explain overlays/production Deployment/web
  kply explain overlays/production Deployment/web 'spec.template.spec.containers.[name=app].image'`,
	}
	var options kply.ExplainOptions
	output := "text"
	var entries entryFlags
	flags := addBuildFlags(cmd)
	cmd.Flags().StringVarP(&options.Namespace, "namespace", "n", "", "the object's final namespace, if several have its name")
	cmd.Flags().VarP(oneOf(&output, "text", "json"), "output", "o", "`format` of the result: text or json")
	cmd.Flags().BoolVar(&options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	cmd.Flags().StringVar(&options.Unit, "unit", "", "with --entry, the `unit` that renders the object, if several render one of that name")
	entries.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.Options, err = flags.options(); err != nil {
			return err
		}
		var p project.Project
		if entries.entries != nil {
			if p, err = project.Find(cmd.Context()); err != nil {
				return err
			}
		}
		clusters, err := entries.clusters(cmd.Context(), a, cmd.Flags(), p, entries.entries, false)
		if err != nil {
			return err
		}
		explanation, err := explainArguments(cmd, args, clusters, options)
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

func explainArguments(cmd *cobra.Command, args []string, clusters []kply.Cluster, options kply.ExplainOptions) (*kply.Explanation, error) {
	dir := ""
	if clusters == nil && len(args) > 0 {
		dir, args = args[0], args[1:]
	}
	switch {
	case len(args) < 1 || len(args) > 2 || len(clusters) > 1:
		return nil, errors.New("expected a folder or one --entry, an object and perhaps a field\nusage: " + cmd.UseLine())
	case clusters == nil && options.Unit != "":
		return nil, errors.New("--unit goes with --entry")
	case len(args) == 2:
		options.Field = args[1]
	}
	if clusters != nil {
		return kply.ExplainInCluster(cmd.Context(), clusters[0], args[0], options)
	}
	return kply.Explain(cmd.Context(), dir, args[0], options)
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
