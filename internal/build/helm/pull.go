package helm

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// pull returns a view of the folder that holds the folder of a chart in a repo.
func (r *Renderer) pull(ctx context.Context, c Chart) (*snapshot.Snapshot, error) {
	if name := c.Name.Value; !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		return nil, diag.Errorf(c.Name.At, "the name of a chart in a repo cannot be a path").Hint("move all but its last part to repo")
	}
	return c.Remotes.Chart(ctx, r.asRemote(c))
}

// Prefetch gets at once the charts of one kustomization that Prepare would fetch one by one.
func (r *Renderer) Prefetch(ctx context.Context, charts []Chart) {
	var remotes []Chart
	homes := map[string]bool{}
	for _, c := range charts {
		home := c.Absolute(c.folder())
		pulled, _ := c.Reads.InPulled(home)
		isAbsent := pulled == nil && !homes[home] && snapshot.IsMissing(c.Snapshot.ResolveFrom(c.Root, home).Err)
		// Only Prepare can tell whether a configHome may be read.
		if isAbsent && c.Repo.Value != "" && c.ConfigHome.Value == "" && c.check() == nil {
			remotes = append(remotes, c)
			homes[home] = true
		}
	}
	parallel.EachWaiting(len(remotes), func(i int) {
		_, _ = r.pull(ctx, remotes[i]) // Prepare gets the same answer.
	})
}

// asRemote leaves the download to kply, unless the user has named a program, which may have mirrors or plugins of its own.
func (r *Renderer) asRemote(c Chart) fetch.Chart {
	chart := fetch.Chart{Repo: c.Repo.Value, Name: c.Name.Value, Version: c.Version.Value, Devel: c.Devel, ConfigHome: c.ConfigHome.Value}
	if r.Program == nil || r.Program.Command == "" {
		return chart
	}
	chart.Pull = func(ctx context.Context, version, dir string) error {
		return r.Program.inScratch(ctx, c.ConfigHome.Value, func(_ string, run runner) error {
			_, err := run(append(c.pullArgs(version), "--untar", "--untardir="+dir)...)
			return err
		})
	}
	return chart
}

func (c Chart) pullArgs(version string) []string {
	args := []string{"pull", c.Name.Value, "--repo=" + c.Repo.Value}
	if strings.HasPrefix(c.Repo.Value, "oci://") {
		args = []string{"pull", strings.TrimSuffix(c.Repo.Value, "/") + "/" + c.Name.Value}
	}
	return withSwitch(withValue(args, "--version", version), "--devel", c.Devel)
}
