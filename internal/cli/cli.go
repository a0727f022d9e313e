// Package cli is the command line: flags in, text and an exit status out.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/cli/watchdog"
	"github.com/kply/kply/internal/input/remote/fetch"
)

// app is what the commands of one run share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// stdinRead means that some flag has taken standard input.
	stdinRead bool
	// format is the value of --diagnostics.
	format kply.Format
	// color is the value of --color.
	color string
	// diagnosticsAreResult means that they have gone to standard output.
	diagnosticsAreResult bool
	// gathered holds the diagnostics for a format that is one document.
	gathered []kply.Diagnostic
	// allowPaths holds the values of --allow-path.
	allowPaths []string
	// stackTrace is the value of --stack-trace.
	stackTrace bool
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	holdCollectorBack()
	ctx, dog := watchdog.Start(context.Background(), watchdogOptions(os.Args[1:]))
	defer dog.Flush()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: dog.Stderr, format: kply.FormatText, color: "auto"}
	status := a.run(ctx, os.Args[0], os.Args[1:], dog.Verdict)
	a.flushReport()
	return int(status)
}

// watchdogOptions goes by the words of a command line, since the watchdog starts before they are parsed.
func watchdogOptions(args []string) watchdog.Options {
	hasFlag := func(name string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, name) })
	}
	isBuild := len(args) > 0 && args[0] == "build"
	return watchdog.Options{ShowCrashes: hasFlag("--stack-trace"), OwnCodeOnly: isBuild && !hasFlag("--validate")}
}

// run runs a command line. Given the watchdog's verdict it only reads the flags, which tell how to report that.
func (a *app) run(ctx context.Context, program string, args []string, verdict error) exitStatus {
	root := a.rootCommand(program, args...)
	root.SetArgs(args)
	if verdict != nil {
		root.PersistentPreRunE = func(*cobra.Command, []string) error { return verdict }
	} else {
		ctx = fetch.WithProgress(untilSignal(ctx), a.showFetches)
	}
	cmd, err := root.ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return status
	}
	a.reportError(err)
	return failureStatus(cmd, args)
}

// rootCommand has only the subcommand that some arguments start with, if they do. The others would cost every run a twentieth of its start.
func (a *app) rootCommand(program string, args ...string) *cobra.Command {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	root := &cobra.Command{
		Use:   name,
		Short: "Show what kustomize, Flux and Argo CD will give a cluster, and find mistakes first",
		Example: `  kply build overlays/production
  kply render clusters/production
  kply check
  kply explain overlays/production Deployment/web spec.replicas
  kply diff --against main...`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if plugin, ok := strings.CutPrefix(name, "kubectl-"); ok {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl " + plugin}
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	formats := oneOf(&a.format, kply.FormatText, kply.FormatJSON, kply.FormatGitHub, kply.FormatSARIF)
	root.PersistentFlags().Var(formats, "diagnostics", "`format` of errors and warnings: text, json, github or sarif")
	root.PersistentFlags().Var(oneOf(&a.color, "auto", "always", "never"), "color", "`when` to use colours: auto, always or never")
	root.PersistentFlags().StringArrayVar(&a.allowPaths, "allow-path", nil,
		"let the repository name this `path` outside itself, and all in it")
	root.PersistentFlags().BoolVar(&a.stackTrace, "stack-trace", false, "print a stack trace if kply itself fails")
	commands := a.commands()
	if len(args) > 0 && commands[args[0]] != nil {
		root.AddCommand(commands[args[0]]())
	} else {
		for _, command := range commands {
			root.AddCommand(command())
		}
	}
	a.addVersionFlag(root)
	if len(root.Commands()) > 1 {
		addCompletions(root)
	}
	a.refuseRepeatedFlags(root)
	return root
}

// commands returns what makes each, by its name.
func (a *app) commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"build": a.buildCommand, "render": a.renderCommand, "check": a.checkCommand, "explain": a.explainCommand,
		"diff": a.diffCommand, "affected": a.affectedCommand, "deps": a.depsCommand, "lsp": a.lspCommand,
		"setup": a.setupCommand, "vendor": a.vendorCommand, "create": a.createCommand, "edit": a.editCommand,
		"patch": a.patchCommand, "plan": a.planCommand, "last-applied": a.lastAppliedCommand,
		"version": a.versionCommand, "completion": a.completionCommand,
	}
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return err
}

// answer is a result of the library.
type answer interface {
	WriteAs(w io.Writer, format kply.Format) error
}

func (a *app) printAs(result answer, format kply.Format) error {
	return result.WriteAs(a.stdout, a.colored(format, a.stdout))
}
