package kply

import (
	"context"
	"errors"
	"fmt"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
)

// VendorOptions configures Vendor.
type VendorOptions struct {
	// Clusters are vendored beside the folders: the other repositories and the charts that their units need.
	Clusters []Cluster
	// AllowPartial makes a note of each unit that lacks an input other than a remote.
	AllowPartial bool
	// Update moves the pins that the named folders and Clusters use.
	Update bool
	// Check fetches and writes nothing, and fails unless nothing needs to be.
	Check bool
	// External matters little for a folder, since no plugin is run and no chart
	// rendered. Charts are pulled even without Helm, and those of Clusters rendered,
	// but then not with a kustomization's configHome, which can hold programs.
	External External
}

// VendorReport says what Vendor did to one lock.
type VendorReport = remote.Report

// Vendor stores the remotes that the kustomizations in dirs need in kply_vendor,
// and pins them in kply.lock, where builds find them. With no dirs and no Clusters
// it takes the working folder, and all that the nearest lock lists.
//
// A unit that is not rendered may hide others. Vendor then stores what the rest
// need, and returns both its reports and an error that names that unit.
func Vendor(ctx context.Context, dirs []string, options VendorOptions) ([]VendorReport, error) {
	v := remote.Vendor{Walk: options.walk, WalkEntry: options.walkEntry(GitOps{}), IsTree: discover.HasKustomization, Update: options.Update, Check: options.Check}
	for _, c := range options.Clusters {
		supplied := len(c.Sources)+len(c.Given)+len(c.Vars) > 0 || c.FluxVersion != "" && c.FluxVersion != flux.DefaultVersion
		v.Entries = append(v.Entries, remote.Entry{Paths: c.Entries, Supplied: supplied, Walk: options.walkEntry(c.GitOps)})
	}
	reports, err := v.Run(ctx, dirs)
	return reports, joinErrors(err)
}

// walkEntry renders a cluster, and so asks for the remotes of all the units that it leads to.
func (o VendorOptions) walkEntry(g GitOps) remote.EntryWalk {
	external := o.External
	external.Helm, external.Fetch = true, false
	r := newRenderer(external, false)
	r.external.IgnoreConfigHome = !o.External.Helm
	return func(ctx context.Context, entries []string, remotes *remote.Resolver) (remote.Walked, error) {
		cluster, err := r.render(ctx, entries, g, gitops.Options{Remotes: remotes})
		walked := remote.Walked{Read: cluster.Reads.Looked()}
		var said []Diagnostic
		for _, u := range cluster.Units {
			if walked.Read = append(walked.Read, u.Reads.Looked()...); u.Err == nil || u.IsLeaf {
				continue
			}
			unit, _ := concludeUnit(ctx, u, cluster.Files, diag.Policy{})
			broken := unit.State == UnitFailed || errors.Is(u.Err, remote.ErrNotVendored)
			if walked.Broken = walked.Broken || broken; broken || !o.AllowPartial {
				said = append(said, unit.whyNotRendered(false)...)
			} else {
				walked.Notes = append(walked.Notes, fmt.Sprintf("%s: %s may need more than is vendored: %s", unit.Location, unit, unit.Errors[0].Message))
			}
		}
		if said != nil {
			walked.Unfinished = &Error{Diagnostics: said}
		}
		return walked, err
	}
}

func (o VendorOptions) walk(ctx context.Context, dir string, remotes *remote.Resolver) ([]string, error) {
	external := o.External
	external.Helm = true
	// The restriction is each build's to choose, and never lifted inside a remote.
	options := Options{LoadAnywhere: true, External: external}.forBuild()
	options.Loader.Remotes, options.External.IgnoreConfigHome = remotes, !o.External.Helm
	options.DeployedElsewhere = true
	// A new Builder has no base cached, so it asks for every remote.
	builder := build.New(options)
	log, err := builder.Load(ctx, dir)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return log.Touched(), diag.Resolve(builder.Files(), err)
}
