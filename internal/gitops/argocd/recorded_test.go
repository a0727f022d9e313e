package argocd_test

import (
	"github.com/kply/kply/internal/build"

	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/loader"
)

// TestRecorded holds kply to what Argo CD 3.4.3 gave for each archive, whose
// entry.yaml names the archive's own files by a URL under git.example.
//
// For each unit, want/KIND/NAMESPACE/NAME has its objects, a line of JSON each.
// Where Argo CD failed, a file that ends in .failed has a part of kply's message,
// and where only kply cannot go on, one that ends in .lacking. An Application
// from another repository needs no file.
func TestRecorded(t *testing.T) {
	archives.Run(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		cache := new(loader.Cache)
		cluster, want := renderArchive(t, archive, cache)
		for _, u := range cluster.Units {
			checkUnit(t, &cache.Files, u, want)
		}
		for name := range want {
			t.Errorf("no unit gives %s", name)
		}
	})
}

func renderArchive(t *testing.T, archive *txtar.Archive, cache *loader.Cache) (cluster *gitops.Result, want map[string]string) {
	// The recordings were made with Helm 4.
	controller, err := argocd.New(argocd.Options{Version: "3.5"})
	if err != nil {
		t.Fatal(err)
	}
	options := gitops.Options{
		Controllers: gitops.NewControllers(controller),
		External:    build.External{Helm: helm.NewRenderer()},
		Cache:       cache,
	}
	want = map[string]string{}
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "want/"); ok {
			want[name] = string(file.Data)
		}
	}
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") })
	t.Chdir(t.TempDir())
	dir, err := os.Getwd()
	if err == nil {
		err = txtar.Write(archive, dir)
	}
	if err == nil {
		options.Files, err = snapshot.Disk(snapshot.Options{})
	}
	if err == nil {
		options.Sources = map[string]string{"https://git.example/fleet.git": options.Files.Home()}
		options.Remotes = (&remote.Session{Files: options.Files}).EntryResolver("entry.yaml")
		cluster, err = gitops.Render(t.Context(), []string{"entry.yaml"}, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cluster, want
}

// checkUnit takes the unit's file out of want.
func checkUnit(t *testing.T, texts *source.Set, u *gitops.Unit, want map[string]string) {
	name := u.String()
	if gitops.OnlyLacks(u.Err) {
		name += ".lacking"
	} else if u.Err != nil {
		name += ".failed"
	}
	wanted, ok := want[name]
	delete(want, name)
	switch failure := diag.Resolve(texts, u.Err); {
	case !ok && gitops.OnlyLacks(u.Err) && strings.Contains(u.Err.Error(), "other.example"):
	case !ok:
		t.Errorf("unexpected %s: %v", name, failure)
	case failure != nil:
		if wanted == "" || !strings.Contains(failure.Error(), strings.TrimSpace(wanted)) {
			t.Errorf("%s: got %v, want %s", name, failure, wanted)
		}
	default:
		var got []string
		for _, object := range u.Resources() {
			data, err := emit.JSON(nil, object.Node())
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, string(data))
		}
		if diff := cmp.Diff(canonical(t, u, slices.Collect(strings.Lines(wanted))), canonical(t, u, got)); diff != "" {
			t.Errorf("%s (-Argo CD +kply):\n%s", name, diff)
		}
	}
}

// canonical sorts objects. From generated Applications it takes the empty values that come and go in Argo CD's structs.
func canonical(t *testing.T, u *gitops.Unit, objects []string) []string {
	for i, text := range objects {
		var object any
		if err := json.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		if u.Kind == "ApplicationSet" {
			dropEmpty(object)
		}
		data, _ := json.MarshalIndent(object, "", " ")
		objects[i] = string(data)
	}
	return slices.Sorted(slices.Values(objects))
}

func dropEmpty(value any) (isEmpty bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, below := range value {
			if dropEmpty(below) {
				delete(value, key)
			}
		}
		return len(value) == 0
	case []any:
		for _, item := range value {
			dropEmpty(item)
		}
		return len(value) == 0
	}
	return value == nil || value == "" || value == false
}
