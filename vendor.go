package kply

import (
	"context"

	"github.com/kply/kply/internal/input/remote/vendoring"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// VendorOptions configures Vendor.
type VendorOptions struct {
	// Clusters are vendored beside the folders: the other repositories, the artifacts and the charts that their units need.
	Clusters []Cluster
	// GitOps holds for every cluster, beneath its own.
	GitOps
	// Recursive takes every kustomization under each folder.
	Recursive bool
	// AllowPartial makes a note of each unit that lacks an input other than a remote.
	AllowPartial bool
	// Update moves the pins that the named folders and Clusters use.
	Update bool
	// Check fetches and writes nothing, and fails unless nothing needs to be.
	Check bool
	// External matters little for a folder, since no plugin is run and no chart
	// rendered. Charts are fetched even without Helm, and those of Clusters rendered,
	// but then not with a kustomization's configHome, which can hold programs.
	External External
}

// VendorReport says what Vendor did to one lock.
type VendorReport = vendoring.Report

// Vendor stores the remotes that the kustomizations in dirs need in kply_vendor,
// and pins them in kply.lock, where builds find them. With no dirs and no Clusters
// it takes all that kply.yaml lists, or else all that the nearest lock does, or else
// the working folder and the clusters that it finds.
//
// A unit that is not rendered may hide others. Vendor then stores what the rest
// need, and returns both its reports and an error that names that unit.
// If a fetch fails, it leaves the lock and its folder as they were.
func Vendor(ctx context.Context, dirs []string, options VendorOptions) ([]VendorReport, error) {
	o := Options{External: options.External}
	o.External.Fetch = false
	config := o.plainConfig()
	config.RequireCharts = true

	request := workspace.Request{Dirs: dirs, Here: true, Clusters: clustersOf(options.Clusters), Supplies: options.supplies()}
	if options.Recursive && len(dirs) > 0 {
		request.Roots = dirs
		request.Dirs = nil
		request.NoClusters = true
	}
	return inWorkspace(o, config, func(w *workspace.Workspace, files *snapshot.Snapshot) ([]VendorReport, error) {
		e, err := w.Evaluate(ctx, files, request, nil)
		if err != nil {
			return nil, err
		}
		reports, err := e.Vendor(ctx, workspace.VendorOptions{
			Update:       options.Update,
			Check:        options.Check,
			AllowPartial: options.AllowPartial,
		})
		return reports, joinErrors(err)
	})
}

// joinErrors makes one *Error of the joined errors of several clusters.
func joinErrors(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || len(joined.Unwrap()) == 1 {
		return err
	}
	var all []Diagnostic
	for _, each := range joined.Unwrap() {
		all = append(all, diag.Of(each)...)
	}
	return diag.Failure(diag.Distinct(all), nil)
}
