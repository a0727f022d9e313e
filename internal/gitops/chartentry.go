package gitops

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// ChartKind is that of the unit which stands for an entry that is a chart. Its definition is in no file and no cluster.
const ChartKind = "Chart"

// ChartEntry is the spec of such a unit.
type ChartEntry struct {
	// Root is the absolute folder of the chart's repository, and Path leads from there to the chart.
	Root   string
	Path   settings.Text
	Values []*yaml.Node
}

// Tree returns the files of the chart's repository.
func (e ChartEntry) Tree(run *Run) *snapshot.Snapshot {
	return run.renderer.sources.workingTree(e.Root)
}

func (r *renderer) isChart(entry snapshot.Entry) bool {
	has := func(name string) bool { return r.sources.files.Exists(entry.Path, name) }
	return entry.IsDir() && has(chartfiles.Metadata) && !slices.ContainsFunc(settings.FileNames(), has)
}

// addChartEntry makes a unit for a chart. Its release has the name of its folder.
func (r *renderer) addChartEntry(ctx context.Context, entry snapshot.Entry) error {
	r.Reads.Resolved(entry)
	for _, name := range settings.FileNames() {
		r.Reads.Consulted(filepath.Join(entry.Path, name))
	}
	dir := r.entryBuilder().At(entry.Path)
	metadata, err := dir.Text(ctx, settings.Text{Value: chartfiles.Metadata})
	r.Reads.Read(filepath.Join(entry.Path, chartfiles.Metadata))
	if err != nil {
		return err
	}
	root := cmp.Or(r.sources.files.Top(entry.Path), r.Checkout)
	path, isInside := snapshot.Within(root, entry.Path)
	if !isInside {
		root = entry.Path
		path = "."
	}

	id := Id{Kind: ChartKind, Namespace: r.namespaceFor(entry.Path), Name: releaseName(filepath.Base(entry.Path))}
	at := metadata.Pos(1, 0)
	text := func(value string) *yaml.Node { return node.String(at, value) }
	definition := node.Map(at,
		text("kind"), text(id.Kind),
		text("metadata"), node.Map(at, text("name"), text(id.Name), text("namespace"), text(id.Namespace)),
		text("spec"), node.Map(at,
			text("root"), text(root),
			text("path"), text(filepath.ToSlash(path)),
			text("values"), node.List(at, r.Values...),
		),
	)
	r.chartEntries = append(r.chartEntries, Definition{
		Id:         id,
		Object:     new(resource.Resource).WithNode(definition),
		controller: r.ChartEntries,
	})
	return nil
}

// releaseName makes a name that Helm takes of that of a folder.
func releaseName(folder string) string {
	const longest = 53
	words := strings.FieldsFunc(strings.ToLower(folder), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	name := strings.Join(words, "-")
	return cmp.Or(strings.TrimSuffix(name[:min(len(name), longest)], "-"), "chart")
}

// namespaceFor returns where a chart is most likely installed: with the controller whose units its templates define, or else in default.
func (r *renderer) namespaceFor(dir string) string {
	files := r.sources.files
	templates := filepath.Join(dir, "templates")
	r.Reads.Consulted(templates)
	namespace := "default"
	// What cannot be read fails the unit.
	_ = fs.WalkDir(files.FS(dir), "templates", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := files.ReadFile(filepath.Join(dir, name))
		for _, kind := range r.Controllers.Kinds() {
			if kind.IsWrittenIn(string(text)) {
				namespace = kind.UsualNamespace
				return fs.SkipAll
			}
		}
		return nil
	})
	return namespace
}
