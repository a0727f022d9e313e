package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/project"
)

// scope is what a command works on, and how: its flags over kply.yaml.
type scope struct {
	project.Project
	options  kply.Options
	roots    []string
	clusters []kply.Cluster
	ignore   []kply.IgnoreRule
}

// scopeOf takes the roots and the entries of kply.yaml if the command line names none.
// With no such file either, the one root is empty. The entries deleted since a revision, if one is given, count too.
func (a *app) scopeOf(cmd *cobra.Command, flags *buildFlags, entries *entryFlags, named []string, revision string) (s scope, err error) {
	if s.options, err = flags.options(); err != nil {
		return s, err
	}
	if s.Project, err = project.Find(cmd.Context()); err != nil {
		return s, err
	}
	if revision != "" {
		s.AddDeletedEntries(cmd.Context(), revision)
	}
	if !cmd.Flags().Changed("load-restrictor") {
		s.options.LoadAnywhere = s.LoadAnywhere
	}
	s.roots, s.ignore = named, ignoreRules(s.Project)
	names := entries.entries
	if len(named)+len(names) == 0 {
		s.roots, names = s.Roots, s.EntryNames()
	}
	switch nothing := len(s.roots)+len(names) == 0; {
	case nothing && s.Dir != "":
		return s, fmt.Errorf("%s has no roots and no entries", project.FileName)
	case nothing:
		s.roots = []string{""}
	}
	s.clusters, err = entries.clusters(cmd.Context(), a, cmd.Flags(), s.Project, names, len(s.roots) > 0)
	return s, err
}

func ignoreRules(p project.Project) (rules []kply.IgnoreRule) {
	for _, rule := range p.Ignore {
		rules = append(rules, kply.IgnoreRule(rule))
	}
	return rules
}

// addSettings takes from kply.yaml what the flags leave open.
func (f *validationFlags) addSettings(p project.Project, flags *pflag.FlagSet) {
	if !flags.Changed("schema") {
		f.schemas = p.Schemas
	}
	if !flags.Changed("kube-version") {
		f.kubeVersion = p.KubeVersion
	}
	if !flags.Changed("require-schemas") {
		f.requireSchemas = p.RequireSchemas
	}
}
