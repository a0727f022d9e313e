package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace/project"
	"github.com/kply/kply/resource"
)

// addCompletions tells the shell what values the flags and the arguments of cmd and its subcommands take.
func addCompletions(cmd *cobra.Command) {
	complete := func(flag string, values cobra.CompletionFunc) {
		_ = cmd.RegisterFlagCompletionFunc(flag, values) // Not every command has every flag.
	}
	offer := func(flag string, words ...string) {
		complete(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
	offerChoices := func(flag *pflag.Flag) {
		if choice, ok := flag.Value.(choiceFlag); ok {
			offer(flag.Name, choice.words...)
		}
	}
	cmd.Flags().VisitAll(offerChoices)
	cmd.PersistentFlags().VisitAll(offerChoices)
	offer("load-restrictor", restrictRootOnly, restrictNone)
	offer("reorder", "legacy", "none")
	offer("flux-version", "2.8", "2.9")
	offer("argocd-version", "3.4", "3.5")
	complete("ignore-warning", completeCodes)
	complete("entry", completeEntries)
	switch cmd.Name() {
	case "explain":
		cmd.ValidArgsFunction = completeObjects
	case "render":
		cmd.ValidArgsFunction = completeEntries
	case "patch":
		offer("output", "yaml", "json", "name")
	}
	for _, subcommand := range cmd.Commands() {
		addCompletions(subcommand)
	}
}

func completeCodes(*cobra.Command, []string, string) (codes []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, rule := range diag.Rules() {
		if !rule.Incomplete {
			codes = append(codes, cobra.CompletionWithDesc(string(rule.Code), rule.Message))
		}
	}
	return codes, cobra.ShellCompDirectiveNoFileComp
}

func completeEntries(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if files, err := snapshot.Disk(snapshot.Options{}); err == nil {
		settings, _ := project.Find(files) // With a faulty file, the shell offers paths.
		for _, entry := range settings.Entries {
			names = append(names, entry.Name)
		}
	}
	return offered(names), cobra.ShellCompDirectiveDefault
}

// completeObjects offers the objects of a folder or an entry. A key press must
// not run what a tree names, so it allows no other program, whatever the flags say.
func completeObjects(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var objects []*resource.Resource
	switch entries, _ := cmd.Flags().GetStringArray("entry"); {
	case len(entries) == 0 && len(args) == 0:
		return nil, cobra.ShellCompDirectiveFilterDirs
	case len(entries) == 0 && len(args) == 1:
		if result, err := kply.Build(cmd.Context(), args[0], kply.Options{LoadAnywhere: true}); err == nil {
			objects = result.Resources()
		}
	case len(args) == 0:
		if rendering, _ := kply.Render(cmd.Context(), entries[:1], kply.RenderOptions{}); rendering != nil {
			for _, u := range rendering.Units {
				objects = append(objects, u.Resources()...)
			}
		}
	}
	var names []string
	for _, object := range objects {
		names = append(names, object.Id().Kind+"/"+object.Id().Name)
	}
	slices.Sort(names)
	return offered(slices.Compact(names)), cobra.ShellCompDirectiveNoFileComp
}

// offered leaves out the words that a shell could take for more than text.
func offered(words []string) []cobra.Completion {
	return slices.DeleteFunc(words, func(word string) bool {
		return strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/.-_:", r)
		})
	})
}
