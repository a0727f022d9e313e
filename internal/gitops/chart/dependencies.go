package chart

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// dependency is an entry of a chart's list of them, or of its lock.
type dependency struct {
	name, repository settings.Text
	version          string
}

// addDependencies adds those that the chart's own charts folder lacks, as helm dependency build would.
func (r *reading) addDependencies(ctx context.Context, chart Chart, f folder, tree *snapshot.Snapshot) error {
	wanted, err := dependenciesOf(ctx, chart, f)
	if err != nil || len(wanted) == 0 {
		return diag.Via(f.at, err)
	}
	if r.depth++; r.depth > maxDepth {
		return diag.Errorf(f.at, "dependencies are nested more than %d deep, or form a cycle", maxDepth)
	}
	defer func() { r.depth-- }()
	present, added := subchartsOf(chart), map[[3]string]bool{}
	var errs []error
	for i, d := range wanted {
		// Under several aliases, one chart is listed several times.
		id := [3]string{d.name.Value, d.repository.Value, d.version}
		if present[d.name.Value] || added[id] {
			continue
		}
		added[id] = true
		subchart, err := r.dependency(ctx, d, f, tree)
		// The others are still looked for, so that one run names all that are not vendored.
		if errs = append(errs, err); r.reader.Exhausted() {
			break
		}
		for name, data := range subchart {
			chart["charts/dependency-"+strconv.Itoa(i)+"/"+name] = data
		}
	}
	return diag.Via(f.at, errors.Join(errs...))
}

func (r *reading) dependency(ctx context.Context, d dependency, f folder, tree *snapshot.Snapshot) (Chart, error) {
	switch dir, isLocal := strings.CutPrefix(d.repository.Value, "file://"); {
	case isLocal:
		home, _ := tree.FromRoot(f.Path())
		name := path.Join(home, dir)
		if path.IsAbs(dir) || name == ".." || strings.HasPrefix(name, "../") {
			return nil, diag.Errorf(d.repository.At, "the dependency %s lies outside the source", d.name.Value)
		}
		return r.inTree(ctx, tree, settings.Text{Value: name, At: d.repository.At})
	case dir == "":
		return nil, diag.Errorf(d.name.At, "the dependency %s has no repository, and is not in the folder charts", d.name.Value)
	}
	plain := r.PlainHTTP != nil && r.PlainHTTP(d.repository.Value)
	return r.published(ctx, Published{Repo: d.repository, Name: d.name, Version: d.version, PlainHTTP: plain})
}

// dependenciesOf returns what a chart lists, at the versions of its lock if it has one.
func dependenciesOf(ctx context.Context, chart Chart, f folder) ([]dependency, error) {
	list := func(file string) (listed []dependency, err error) {
		if chart[file] == nil {
			return nil, nil
		}
		root, err := f.Tree(ctx, settings.Text{Value: file}, new(diag.Reporter)) // Its warnings are about kustomize.
		for _, item := range node.Items(node.Get(root, "dependencies")) {
			listed = append(listed, dependency{textIn(item, "name"), textIn(item, "repository"), node.Text(item, "version")})
		}
		return listed, err
	}
	file, lockFile := metadataFile, "Chart.lock"
	if chart["requirements.yaml"] != nil {
		file, lockFile = "requirements.yaml", "requirements.lock"
	}
	wanted, err := list(file)
	if err != nil {
		return nil, err
	}
	locked, err := list(lockFile)
	for i, d := range wanted {
		if j := slices.IndexFunc(locked, func(l dependency) bool { return l.name.Value == d.name.Value }); j >= 0 {
			wanted[i].version = cmp.Or(locked[j].version, d.version)
			locked = slices.Delete(locked, j, j+1)
		}
	}
	return wanted, err
}

func textIn(entry *yaml.Node, key string) settings.Text {
	return settings.Text{Value: node.Text(entry, key), At: source.Of(node.Get(entry, key)).Or(source.Of(entry))}
}

// subchartsOf returns the names of the charts in a chart's folder charts. One that is broken is left for helm to report.
func subchartsOf(chart Chart) map[string]bool {
	names := map[string]bool{}
	var archives chartfiles.Reader
	for file, data := range chart {
		if isPacked, _ := path.Match("charts/[^_.]*.tgz", file); isPacked {
			subchart, _ := archives.Archive(data)
			names[Chart(subchart).Metadata().Name] = true
		} else if isMetadata, _ := path.Match("charts/[^_.]*/"+metadataFile, file); isMetadata {
			names[Chart{metadataFile: data}.Metadata().Name] = true
		}
	}
	return names
}
