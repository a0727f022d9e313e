package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasExamples(t *testing.T) {
	for queue := []*cobra.Command{new(app).rootCommand("kply")}; len(queue) > 0; queue = queue[1:] {
		cmd := queue[0]
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of itself", cmd.CommandPath())
		}
		queue = append(queue, cmd.Commands()...)
	}
}

// TestEditHelpExamples runs each example of create and edit on a kustomization of its own.
func TestEditHelpExamples(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		for example := range strings.Lines(cmd.Example) {
			dir := t.TempDir()
			const files = "service.yaml jobs/a.yaml generator.yaml transformer.yaml app.conf app.env ../base/a ../components/monitoring/a"
			for name := range strings.FieldsSeq(files) {
				putFile(t, dir, "app/"+name, "")
			}
			switch generator := "[{name: settings, literals: [MODE=old]}]\n"; {
			case strings.Contains(example, "edit add"):
				putFile(t, dir, "app/kustomization.yaml", "")
			case strings.Contains(example, "edit"):
				putFile(t, dir, "app/kustomization.yaml",
					"commonLabels: {team: a, tier: b}\nconfigMapGenerator: "+generator+"secretGenerator: "+generator)
			}
			mustShell(t, filepath.Join(dir, "app"), example)
		}
		for _, subcommand := range cmd.Commands() {
			visit(subcommand)
		}
	}
	visit(new(app).createCommand())
	visit(new(app).editCommand())
}

func TestUnderTheNameKustomize(t *testing.T) {
	for args, want := range map[string]string{
		"edit set image --help": "\n  kustomize edit set image ",
		"completion zsh":        "#compdef kustomize\n",
		"version --short":       "v5.8.1 ",
	} {
		var out strings.Builder
		root := (&app{stdout: &out, stderr: &out}).rootCommand(filepath.Join("bin", "kustomize.exe"))
		root.SetArgs(strings.Fields(args))
		if err := root.Execute(); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v: want %q in:\n%s", args, err, want, &out)
		}
	}
}

func TestListedBuiltinsAreThoseThatABuildKnows(t *testing.T) {
	dir := t.TempDir()
	var known []string
	for _, role := range []string{"generators", "transformers"} {
		putFile(t, dir, "kustomization.yaml", role+": ['{apiVersion: builtin, kind: X, metadata: {name: x}}']")
		out, _ := shell(t, dir, "kply build") // It fails, and names the kinds.
		_, kinds, _ := strings.Cut(out, "expected one of ")
		known = append(known, strings.Split(strings.TrimSpace(kinds), ", ")...)
	}
	slices.Sort(known)
	if got, want := mustShell(t, dir, "kply edit alpha-list-builtin-plugin"), "Builtin plugins:\n\n * "+strings.Join(known, "\n * ")+"\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
