package build

import (
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/parallel"
)

// Loading has one goroutine for each processor at most, and takes charts in order. So where it would
// wait for one server after another, the remotes are first asked for at once. The Resolver keeps each answer, a failure too.

func (l *loading) mayFetch() bool { return l.dir.Remotes().MayFetch() && l.dir.Snapshot().IsDisk() }

func (l *loading) prefetchEntries(ctx context.Context, names []settings.Text) {
	if !l.mayFetch() {
		return
	}
	urls := slices.DeleteFunc(slices.Clone(names), func(name settings.Text) bool {
		return !strings.Contains(name.Value, ":") && !strings.HasPrefix(name.Value, "github.com/")
	})
	parallel.EachWaiting(len(urls), func(i int) {
		repo, isRepo := remoteurl.ParseRepo(urls[i].Value)
		switch isFolder := l.dir.IsFolder(ctx, urls[i]); {
		case isFolder && isRepo:
			_, _ = l.dir.Remotes().Repo(ctx, repo)
		case !isFolder && remoteurl.IsFile(urls[i].Value):
			_, _ = l.dir.Remotes().File(ctx, urls[i].Value)
		}
	})
}

func (l *loading) prefetchCharts(ctx context.Context, charts []helm.Chart) {
	if len(charts) < 2 || !l.options.External.allowsHelm() || !l.mayFetch() {
		return
	}
	placed := make([]helm.Chart, len(charts))
	for i, chart := range charts {
		placed[i] = l.placeChart(chart)
	}
	l.options.External.Helm.Prefetch(ctx, placed)
}
