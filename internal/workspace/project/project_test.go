package project

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/input/snapshot"
)

// version1 has every key of that version. Users have such files, so it is never edited.
const version1 = `version: 1
roots: [apps, "clusters/*"]
exclude: ["**/old"]
entries:
  production:
    path: clusters/a
    sources: {"https://git.example/a/b": ../b}
    given: [given.yaml]
    vars: {REGION: eu}
    fluxVersion: "2.8"
schemas: [apps]
kubeVersion: "1.33"
requireSchemas: true
loadRestrictor: LoadRestrictionsNone
ignore:
- {code: deprecated}
- {code: unmatched-patch, path: apps}
`

// enter makes a repository with a file, and works in a folder below it.
func enter(t *testing.T, text string) (top string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{FileName: text, "given.yaml": "", "apps/x": "", "clusters/a/x": "", "clusters/file": ""} {
		path := filepath.Join(top, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	t.Chdir(filepath.Join(top, "apps"))
	return filepath.ToSlash(top)
}

func disk(t *testing.T, allowed ...string) *snapshot.Snapshot {
	files, err := snapshot.Disk(snapshot.Options{AllowPaths: allowed})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestVersion1Opens(t *testing.T) {
	top := enter(t, version1)
	got, err := Find(disk(t, "../.."))
	if err != nil {
		t.Fatal(err)
	}
	if err := got.Entries[0].Missing["https://git.example/a/b"]; err == nil || !strings.Contains(err.Error(), ":7:42: error: ../b is not a folder") {
		t.Errorf("a source that is not there gives %v", err)
	}
	got.Entries[0].Missing = nil
	up := func(name string) string { return filepath.Join(top, name) }
	want := Project{
		Dir: top, IsRead: true, ListsEntries: true, Roots: []string{up("apps"), up("clusters/a")}, Exclude: []string{top + "/**/old"},
		Entries: []Entry{{
			Name: "production", Paths: []string{up("clusters/a")}, Given: []string{up("given.yaml")}, FluxVersion: "2.8",
			Sources: map[string]string{"https://git.example/a/b": up("../b")}, Vars: map[string]string{"REGION": "eu"},
		}},
		Schemas: []string{up("apps")}, KubeVersion: "1.33", RequireSchemas: true, LoadAnywhere: true,
		Ignore: []Ignore{{Code: "deprecated"}, {"unmatched-patch", top + "/apps"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 ":1: error: expected version: 1",
		"version: 2\nlater: x":             ":1:10: error: this is version 2",
		"version: 1\nroot: []":             `:2:1: error: unknown key "root"`,
		"version: 1\nfetch: true":          `:2:1: error: unknown key "fetch"`,
		"version: 1\nroots: []\nroots: []": ":3:1: error: key is repeated",
		"version: 1\nroots: [../*]":        ":2:9: error: cannot read ../*: it lies outside the repository, which needs --allow-path",
		"version: 1\nschemas: [/]":         ":2:11: error: cannot read /: it lies outside",
		"version: 1\nentries: {a: {path: [apps, ..]}}": ":2:28: error: cannot read ..: it lies outside",
		"version: 1\nroots: [aps]":                     ":2:9: error: aps matches nothing",
		"version: 1\nexclude: ['[']":                   ":2:11: error: expected a path or a pattern",
		"version: 1\nentries: {a: {}}":                 ":2:11: error: the entry a has no path",
		"version: 1\nentries: {a: {path: b, helm: c}}": `:2:24: error: unknown key "helm"`,
		"version: 1\nignore: [{code: deprecate}]":      `:2:17: error: there is no code "deprecate"`,
		"version: 1\nloadRestrictor: none":             ":2:17: error: expected LoadRestrictionsRootOnly",
		"version: 1\n---\nroots: []":                   "error: only the first document is read",
	} {
		t.Run(text, func(t *testing.T) {
			enter(t, text)
			if _, err := Find(disk(t)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestSchemaHasTheKeysOfTheFormat(t *testing.T) {
	var schema struct {
		Properties map[string]struct {
			AdditionalProperties, Items struct{ Properties map[string]json.RawMessage }
		}
	}
	data, err := os.ReadFile("../../../docs/kply.schema.json")
	if err != nil || json.Unmarshal(data, &schema) != nil {
		t.Fatal("cannot read the schema:", err)
	}
	ignore, _ := reflect.TypeFor[file]().FieldByName("Ignore")
	for format, got := range map[reflect.Type][]string{
		reflect.TypeFor[file]():     slices.Sorted(maps.Keys(schema.Properties)),
		reflect.TypeFor[entry]():    slices.Sorted(maps.Keys(schema.Properties["entries"].AdditionalProperties.Properties)),
		reflect.TypeFor[hideRule](): slices.Sorted(maps.Keys(schema.Properties["hide"].Items.Properties)),
		reflect.TypeFor[external](): slices.Sorted(maps.Keys(schema.Properties["external"].Items.Properties)),
		reflect.TypeFor[provider](): slices.Sorted(maps.Keys(schema.Properties["providers"].Items.Properties)),
		ignore.Type.Elem():          slices.Sorted(maps.Keys(schema.Properties["ignore"].Items.Properties)),
	} {
		var want []string
		for field := range format.Fields() {
			if field.Name != "At" {
				want = append(want, strings.ToLower(field.Name[:1])+field.Name[1:])
			}
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("the schema has %q, and the format %q", got, want)
		}
	}
}
