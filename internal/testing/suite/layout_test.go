package suite

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
)

// TestImportsRunOneWay checks what each public package reaches, also through internal ones.
func TestImportsRunOneWay(t *testing.T) {
	// kyaml has a process-wide schema, and the others slow every start.
	banned := []string{"sigs.k8s.io/kustomize/", "k8s.io/api/", "k8s.io/client-go/kubernetes", "k8s.io/client-go/rest"}
	for name, above := range map[string][]string{
		"resource":     {"", "/loader", "/transformers", "/resmap"},
		"resmap":       {"", "/loader", "/transformers"},
		"transformers": {"", "/loader"},
		"loader":       {"", "/transformers"},
		"cmd/kply":     nil,
	} {
		out := goCommand(t, "list", "-deps", "./"+name)
		for imported := range strings.FieldsSeq(out) {
			rest, own := strings.CutPrefix(imported, module)
			if own && slices.Contains(above, rest) || slices.ContainsFunc(banned, func(prefix string) bool { return strings.HasPrefix(imported, prefix) }) {
				t.Errorf("%s reaches %s", name, imported)
			}
		}
	}
}

// layers lists the groups under internal and the public packages, lowest first.
// The public ones that internal/input needs stand below it.
func layers() []string {
	return strings.Fields(`support yaml kube kustomize resource helm input resmap loader transformers build gitops workspace
		review check inspect edit report kply lsp cli cmd testing`)
}

func layerOf(path string) string {
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(path, module), "/"), "internal/")
	first, _, _ := strings.Cut(rest, "/")
	return cmp.Or(first, "kply")
}

func TestGroupsImportOnlyLowerOnes(t *testing.T) {
	out := goCommand(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(out) {
		paths := strings.Fields(line)
		own := slices.Index(layers(), layerOf(paths[0]))
		if own < 0 {
			t.Errorf("%s is in no group", paths[0])
		}
		for _, imported := range paths[1:] {
			if !strings.HasPrefix(imported, module) {
				continue
			}
			// The two dialects of merging are never blended, so neither group imports the other.
			blended := layerOf(paths[0]) == "kustomize" && layerOf(imported) == "kube"
			if blended || slices.Index(layers(), layerOf(imported)) > own {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

// A Snapshot must be the only way to a file, or a revision and unsaved text would not be seen, and the repository's boundary not kept.
func TestNothingAboveASnapshotTouchesTheDisk(t *testing.T) {
	out := goCommand(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	banned := []string{"os", "os/exec", "io/ioutil", module + "/internal/support/diskpath", module + "/internal/support/git"}
	for line := range strings.Lines(out) {
		paths := strings.Fields(line)
		if !slices.Contains([]string{"loader", "gitops", "workspace", "review", "check", "inspect"}, layerOf(paths[0])) {
			continue
		}
		for _, imported := range paths[1:] {
			if slices.Contains(banned, imported) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestTopLevelFolders(t *testing.T) {
	entries, err := os.ReadDir(top)
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{"cmd", "docs", "examples", "internal", "loader", "resmap", "resource", "transformers", "dist"}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(allowed, entry.Name()) {
			t.Errorf("%s is not part of the layout", entry.Name())
		}
	}
}
