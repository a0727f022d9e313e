package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/vendoring"
	"github.com/kply/kply/internal/support/diag"
)

// VendorOptions says what Vendor does.
type VendorOptions struct {
	// Update and Check are as in vendoring.Vendor.
	Update, Check bool
	// AllowPartial makes a note of each unit that lacks an input other than a remote.
	AllowPartial bool
}

// Vendor stores the remotes that the Scope needs. Where nothing is named or listed, it takes all that the
// nearest lock lists. With no lock either, it takes the working folder and the clusters that are found.
func (e *Evaluation) Vendor(ctx context.Context, options VendorOptions) ([]vendoring.Report, error) {
	dirs, clusters, err := e.vendorScope(ctx)
	if err != nil {
		return nil, err
	}
	v := vendoring.Vendor{
		Files: e.Files, Update: options.Update, Check: options.Check,
		Walk: e.walkFolder, WalkEntry: e.entryWalk(Cluster{}, options), FindTrees: e.findTrees,
		IsTree: func(dir string) bool { return discover.HasKustomization(e.Files, dir) },
	}
	for _, cluster := range clusters {
		if cluster.fault != nil {
			return nil, cluster.fault
		}
		listed := lock.Entry{Paths: cluster.Entries, Supplied: !cluster.isEmpty()}
		v.Entries = append(v.Entries, vendoring.Entry{Entry: listed, Walk: e.entryWalk(cluster, options)})
	}
	return v.Run(ctx, dirs)
}

func (e *Evaluation) vendorScope(ctx context.Context) (dirs []string, clusters []Cluster, err error) {
	scope := e.Scope
	home := e.Files.Home()
	if scope.IsWhole && scope.SettingsFile() == "" {
		if e.Files.Nearest(home, lock.FileName) != "" {
			if !e.request.Supplies.isEmpty() {
				err = errors.New("--source, --given, --var, --flux-version and --argocd-version go with --entry")
			}
			return nil, nil, err
		}
		if scope.Clusters != nil && discover.HasKustomization(e.Files, home) {
			dirs = []string{"."}
		}
		return dirs, scope.Clusters, nil
	}

	found, err := e.Search(ctx)
	if len(found.Unreadable) > 0 {
		err = found.Unreadable[0]
	}
	dirs = slices.Clone(scope.Dirs)
	for _, dir := range found.Dirs {
		dirs = append(dirs, e.Files.Name(dir))
	}
	if err == nil && len(dirs)+len(scope.Clusters) == 0 {
		err = errors.New("there is no kustomization and no entry to vendor")
	}
	return dirs, scope.Clusters, err
}

func (e *Evaluation) findTrees(ctx context.Context, dir string) []string {
	found, _ := discover.SearchTracked(ctx, e.Files, dir) // What cannot be read cannot be built either.
	return found.Dirs
}

// walkFolder uses a new Builder, which has no base cached, and so asks for every remote.
func (e *Evaluation) walkFolder(ctx context.Context, dir string, remotes *remote.Resolver) ([]string, error) {
	options := e.config.Build
	options.DeployedElsewhere = true
	// The restriction is each build's to choose, and never lifted inside a remote.
	builder := e.newBuilder(options, wholeRepository, func(string) *remote.Resolver { return remotes })
	log, err := builder.Load(ctx, dir)
	return log.Touched(), diag.Resolve(e.Texts(), cmp.Or(ctx.Err(), err))
}

// entryWalk renders a cluster, and so asks for the remotes of all the units that it leads to.
func (e *Evaluation) entryWalk(cluster Cluster, options VendorOptions) vendoring.EntryWalk {
	return func(ctx context.Context, entries []string, remotes *remote.Resolver) (vendoring.Walked, error) {
		cluster.Entries = entries
		rendered := e.targetsOf(cluster, e.render(ctx, cluster, remotes))
		walked := vendoring.Walked{Read: rendered.Inputs.Looked()}
		var said []diag.Diagnostic
		for _, unit := range rendered.Units {
			walked.Read = append(walked.Read, unit.Inputs.Looked()...)
			for _, pin := range unit.Unit.Pins {
				walked.Read = append(walked.Read, pin.Reads.Looked()...)
			}
			fetchFailed := errors.Is(unit.err, fetch.ErrFailed)
			if unit.State == StateRendered || unit.Unit.IsLeaf && !fetchFailed {
				continue
			}
			isBroken := unit.State == StateFailed || errors.Is(unit.err, remote.ErrNotVendored) || fetchFailed
			walked.FetchFailed = walked.FetchFailed || fetchFailed
			walked.Broken = walked.Broken || isBroken
			if isBroken || !options.AllowPartial {
				said = append(said, unit.WhyNotRendered()...)
				continue
			}
			first := diag.Of(unit.Err())[0]
			walked.Notes = append(walked.Notes,
				fmt.Sprintf("%s: %s may need more than is vendored: %s", e.Texts().Locate(unit.At), unit.Unit, first.Message))
		}
		walked.Unfinished = diag.Failure(said, nil)
		return walked, rendered.Whole().Err()
	}
}
