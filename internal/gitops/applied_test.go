package gitops_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/loader"
)

// TestApplied renders the entry.yaml of each archive. The archive's comment has a line for each object.
func TestApplied(t *testing.T) {
	archives.Run(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		cluster := render(t, archive)
		var got strings.Builder
		for _, u := range cluster.Units {
			if u.Err != nil {
				t.Fatalf("%s: %v", u.Id, u.Err)
			}
			for _, applied := range cluster.Applied(u, u.Resources()) {
				fmt.Fprintln(&got, describe(applied))
			}
		}
		if diff := cmp.Diff(strings.TrimSpace(string(archive.Comment)), strings.TrimSpace(got.String())); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	})
}

func render(t *testing.T, archive *txtar.Archive) *gitops.Result {
	t.Chdir(t.TempDir())
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
	files, err := snapshot.Disk(snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	fluxController, err := flux.New(flux.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := gitops.Render(t.Context(), []string{"entry.yaml"}, gitops.Options{
		Controllers: gitops.NewControllers(fluxController, new(argocd.Controller)),
		Files:       files,
		Sources:     map[string]string{"https://git.example/fleet.git": files.Home()},
		Cache:       new(loader.Cache),
	})
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func describe(a gitops.Applied) string {
	methods := map[gitops.Method]string{gitops.Written: "written", gitops.ClientSide: "client", gitops.ServerSide: "server"}
	words := []string{a.Kind + "/" + a.Namespace + "/" + a.Name, methods[a.Method], fmt.Sprintf("%d:%d", a.Phase, a.Wave)}
	for _, trait := range []struct {
		name  string
		holds bool
	}{
		{"to:" + a.Cluster, a.Cluster != ""},
		{"hook", a.IsHook},
		{"transient", a.IsTransient},
		{"notApplied", a.NotApplied.Holds()},
		{"notUpdated", a.NotUpdated.Holds()},
		{"forced", a.Forced.Holds()},
		{"recreated", a.Recreated.Holds()},
		{"notPruned", a.NotPruned.Holds()},
		{"outlivesUnit", a.OutlivesUnit.Holds()},
	} {
		if trait.holds {
			words = append(words, trait.name)
		}
	}
	return strings.Join(words, " ")
}
