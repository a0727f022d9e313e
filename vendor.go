package kply

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// VendorOptions configures Vendor.
type VendorOptions struct {
	// Update moves the pins that the named folders use.
	Update bool
	// Check fetches and writes nothing, and fails unless nothing needs to be.
	Check bool
	// External matters little, since no plugin is run and no chart rendered. Charts
	// are pulled even without Helm, but then not with a kustomization's configHome,
	// which can hold programs.
	External External
}

// VendorReport says what Vendor did to one lock.
type VendorReport = remote.Report

// Vendor stores the remotes that the kustomizations in dirs need in kply_vendor,
// and pins them in kply.lock, where builds find them. With no dirs it takes the
// working folder, and all folders that the nearest lock lists.
func Vendor(ctx context.Context, dirs []string, options VendorOptions) ([]VendorReport, error) {
	reports, err := remote.Vendor{Walk: options.walk, IsTree: hasKustomization, Update: options.Update, Check: options.Check}.Run(ctx, dirs)
	return reports, asError(err)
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

func hasKustomization(dir string) bool {
	return slices.ContainsFunc(settings.FileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}
