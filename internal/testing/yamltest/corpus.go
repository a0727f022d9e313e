package yamltest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Corpus returns the maps in the readable YAML files of the corpus.
func Corpus(t testing.TB) []*yaml.Node {
	var files source.Set
	var documents []*yaml.Node
	err := filepath.WalkDir(peer.RequireCorpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(path)
		roots, _ := yamlread.Documents(files.Add(path, string(text)), new(diag.Reporter))
		documents = append(documents, slices.DeleteFunc(roots, func(root *yaml.Node) bool { return !node.IsMap(root) })...)
		return err
	})
	if err != nil || len(documents) == 0 {
		t.Fatalf("found %d documents: %v", len(documents), err)
	}
	return documents
}
