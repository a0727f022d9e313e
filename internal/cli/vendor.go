package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/project"
	"github.com/kply/kply/internal/support/glob"
)

func (a *app) vendorCommand() *cobra.Command {
	var options kply.VendorOptions
	cmd := &cobra.Command{
		Use:   "vendor [DIR...] [--entry PATH]...",
		Short: "Store remote bases, files and charts, so that builds need no network",
		Long: `Fetch the git bases, https files and Helm charts that each DIR needs into
kply_vendor/, and pin them in kply.lock. Commit both. Kustomization files stay as
they are, and pins stay where they are until --update.

With --entry, do the same for a cluster of Flux or Argo CD: render it, and store
the other repositories and the charts that its units need.

With neither, take the roots and entries of kply.yaml, or else the working folder
and all that the nearest lock lists.
The flags for Helm and plugins are accepted, but seldom needed.`,
		Example: `  kply vendor overlays/production overlays/staging
  kply vendor --update overlays/staging
  kply vendor --entry clusters/production
  kply vendor --check`,
	}
	cmd.Flags().BoolVar(&options.Update, "update", false, "move the pins to what their refs, URLs and version ranges name now")
	cmd.Flags().BoolVar(&options.Check, "check", false, "fetch and write nothing, and fail if anything is missing, altered or unused")
	cmd.MarkFlagsMutuallyExclusive("check", "update")
	cmd.Flags().BoolVar(&options.AllowPartial, "allow-partial", false, "succeed although some units lack an input, such as a Secret; they are still named")
	var recursive bool
	cmd.Flags().BoolVar(&recursive, "recursive", false, "take every kustomization under each DIR")
	var entries entryFlags
	entries.addTo(cmd.Flags())
	flags := externalFlags{cmd: cmd}
	flags.addProgramsTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, dirs []string) (err error) {
		if options.External, err = flags.options(); err != nil {
			return err
		}
		if dirs, options.Clusters, err = a.vendorScope(cmd, &entries, dirs, recursive); err != nil {
			return err
		}
		reports, err := kply.Vendor(cmd.Context(), dirs, options)
		for _, report := range reports {
			a.summarizeVendoring(report)
		}
		return err
	}
	return cmd
}

// vendorScope returns the folders and the clusters to vendor.
func (a *app) vendorScope(cmd *cobra.Command, entries *entryFlags, dirs []string, recursive bool) ([]string, []kply.Cluster, error) {
	p, err := project.Find(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	names := entries.entries
	switch {
	case len(dirs)+len(names) == 0 && p.Dir != "":
		dirs, names, recursive = p.Roots, p.EntryNames(), true
	case len(dirs) == 0 && recursive:
		dirs = []string{"."}
	}
	if recursive {
		var found []string
		for _, root := range dirs {
			more, err := discover.Kustomizations(root)
			if err != nil {
				return nil, nil, err
			}
			found = append(found, slices.DeleteFunc(more, glob.NewSet(p.Exclude...).Covers)...)
		}
		if len(found)+len(names) == 0 {
			return nil, nil, errors.New("there is no kustomization and no entry to vendor")
		}
		dirs = found
	}
	clusters, err := entries.clusters(cmd.Context(), a, cmd.Flags(), p, names, true)
	return dirs, clusters, err
}

func (a *app) summarizeVendoring(report kply.VendorReport) {
	for _, change := range report.Changes {
		a.summarize("%s", onOneLine(change))
	}
	for _, note := range report.Notes {
		a.say(kply.SeverityNote, onOneLine(note))
	}
	for _, tree := range report.Unwalked {
		a.summarize("removed nothing, because %s cannot be loaded; `kply vendor` with no folder tells why", onOneLine(tree))
	}
	if report.Lock == "" {
		a.summarize("there is nothing to vendor")
	} else {
		a.summarize("%s pins %s", onOneLine(report.Lock), counted(report.Remotes, "remote"))
	}
}
