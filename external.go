package kply

import (
	"io"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/build/helm"
)

// External says what a build may use besides its own files and its vendored
// remotes. The zero value allows nothing. Charts, plugins and repositories need
// the folders to be on disk.
type External struct {
	// AllowPaths holds the files and folders outside the repository that its files may name.
	AllowPaths []string
	// Fetch gets from the network, through the user's cache, the remotes that no lock pins.
	Fetch bool

	// Charts lets a build render charts with kply's own engine. Render, and all that compares, checks or explains, always do.
	Charts bool
	// Helm lets a build without Charts run the helm program, as kustomize does. To Render and the others,
	// it means that a HelmRelease whose chart is not at hand is a lacking unit, and no ordinary object.
	Helm bool
	// HelmCommand is a program to run in place of helm, or of kply's own engine. It also pulls the charts of helmCharts.
	HelmCommand string
	// HelmKubeVersion and HelmAPIVersions hold for the charts that do not set their own.
	HelmKubeVersion string
	HelmAPIVersions []string
	// HelmDebug runs helm with --debug.
	HelmDebug bool

	// Plugins runs exec plugins, and with Exec, KRM exec functions too. A tree,
	// or a remote base of it, can then run any program.
	Plugins, Exec bool
	// Env holds NAME=VALUE pairs for KRM functions.
	Env []string

	// Log, if not nil, gets the standard error of KRM functions that succeed, and
	// of helm under HelmDebug. Several goroutines may write to it at once.
	Log io.Writer
}

func (e External) configure(options *build.Options) {
	options.External.Functions = function.Options{Plugins: e.Plugins, Exec: e.Exec, Env: e.Env, Log: e.Log}
	options.External.Cluster = helm.Cluster{KubeVersion: e.HelmKubeVersion, APIVersions: e.HelmAPIVersions}
	// A configHome can hold programs.
	options.External.IgnoreConfigHome = !e.Helm
	if !e.Charts && !e.Helm {
		return
	}
	options.External.Helm = helm.NewRenderer()
	if !e.Charts || e.HelmCommand != "" {
		options.External.Helm.Program = &helm.Program{Command: e.HelmCommand, Debug: e.HelmDebug, Log: e.Log}
	}
}
