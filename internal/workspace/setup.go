package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace/project"
)

// Draft is a kply.yaml that says what kply has found.
type Draft struct {
	// File is where it belongs, as messages show that.
	File string
	Text []byte
	// Names are those of its entries.
	Names []string
	Notes []diag.Diagnostic
}

// DraftSettings fails if the repository has a kply.yaml.
func (w *Workspace) DraftSettings(ctx context.Context, files *snapshot.Snapshot) (Draft, error) {
	if dir := files.Nearest(files.Home(), project.FileName); dir != "" {
		return Draft{}, diag.Errorf(source.Pos{}, "%s exists already", files.Name(filepath.Join(dir, project.FileName))).
			Hint("edit it, or remove it to start again")
	}
	e, err := w.Evaluate(ctx, files, Request{}, nil)
	if err != nil {
		return Draft{}, err
	}

	draft := Draft{File: files.Name(filepath.Join(e.Top(), project.FileName))}
	var entries []project.Entry
	names := shortNames(e.Scope.Clusters, files, e.Top())
	for i, cluster := range e.Scope.Clusters {
		e.Render(ctx, cluster)
		e.Release(cluster)
		entry := project.Entry{Name: names[i]}
		for _, path := range cluster.Entries {
			fromTop, _ := snapshot.Within(e.Top(), files.Abs(path))
			entry.Paths = append(entry.Paths, filepath.ToSlash(fromTop))
		}
		entries = append(entries, entry)
	}
	draft.Names = names
	draft.Notes = e.NoteStrays(ctx)
	draft.Text = project.Draft(entries)
	return draft, ctx.Err()
}

// shortNames names each cluster by the last part of its path, or where two share that by all of it.
func shortNames(clusters []Cluster, files *snapshot.Snapshot, top string) []string {
	short := func(c Cluster) string {
		name := filepath.Base(files.Abs(c.Name))
		return strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	}
	counts := map[string]int{}
	for _, cluster := range clusters {
		counts[short(cluster)]++
	}
	var names []string
	for _, cluster := range clusters {
		name := short(cluster)
		if counts[name] > 1 {
			name, _ = snapshot.Within(top, files.Abs(cluster.Name))
		}
		names = append(names, filepath.ToSlash(name))
	}
	return names
}

// OnlyCluster returns the cluster of a command that takes one.
func (e *Evaluation) OnlyCluster(ctx context.Context) (Cluster, error) {
	var names []string
	for _, cluster := range e.Scope.Clusters {
		names = append(names, cluster.Name)
	}
	const most = 20
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}

	switch {
	case len(names) == 1:
		return e.Scope.Clusters[0], nil
	case len(names) > 1 && e.Scope.Origin == Listed:
		return Cluster{}, fmt.Errorf("name one cluster: %s has %s", project.FileName, strings.Join(names, ", "))
	case len(names) > 1:
		return Cluster{}, fmt.Errorf("name one cluster: kply finds %s", strings.Join(names, ", "))
	}
	hint := "name the file or folder that one starts from"
	if chart := e.FirstChart(ctx); chart != "" {
		hint += ", or a chart such as " + chart
	}
	none := diag.Errorf(source.Pos{}, "kply finds no cluster of Flux or Argo CD here").Hint(hint)
	return Cluster{}, diag.Failure(slices.Concat(e.NoteStrays(ctx), diag.Of(none)), nil)
}
