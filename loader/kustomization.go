package loader

import (
	"context"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Kustomization reads the kustomization of d, and returns the name of its file too.
func (d *Dir) Kustomization(ctx context.Context, rep *diag.Reporter) (k *settings.Kustomization, name string, err error) {
	d.searched.Do(func() {
		for _, name := range settings.FileNames() {
			if found := d.resolve(name); found.Err == nil && !found.IsDir() {
				d.fileNames = append(d.fileNames, name)
			}
		}
	})
	names := d.fileNames
	switch len(names) {
	case 0:
		return nil, "", d.noKustomization()
	case 1:
		k, err = loadText(ctx, d, &d.loader.cache.kustomizations, settings.Text{Value: names[0]}, rep, parseKustomization)
		return k, names[0], err
	}
	return nil, "", diag.Errorf(source.Pos{}, "%s has more than one kustomization: %s", d.loader.Name(d.Path()), strings.Join(names, ", ")).
		Hint("keep one")
}

func (d *Dir) noKustomization() error {
	for _, name := range settings.FileNames() {
		if found := d.resolve(name); found.Err != nil && !snapshot.IsMissing(found.Err) {
			return d.unreachable(settings.Text{Value: d.loader.Name(d.Path())}, found)
		}
	}
	problem := diag.Errorf(source.Pos{}, "%w", missingError{filepath.Join(d.loader.Name(d.Path()), settings.FileNames()[0])})
	entries, _ := d.files.ReadDir(d.files.ResolveFrom(d.Path(), ".")) // Without them there is just no hint.
	var files, inner []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		} else if d.files.ResolveFrom(d.Path(), filepath.Join(entry.Name(), settings.FileNames()[0])).Err == nil {
			inner = append(inner, entry.Name())
		}
	}
	if near := diag.Nearest(settings.FileNames()[0], files); near != "" {
		return problem.Hint("is " + near + " meant to be it?")
	}
	if inner != nil {
		problem.Hint("these folders in it have one: " + strings.Join(inner[:min(len(inner), 8)], ", "))
	}
	return problem
}

func parseKustomization(f *source.File, rep *diag.Reporter) (*settings.Kustomization, error) {
	root, err := yamlread.Settings(f, rep)
	if err != nil {
		return nil, err
	}
	manifest.WarnJoinedEntries(f, rep, root)
	k, err := settings.Decode(root, rep)
	if err != nil {
		return nil, err
	}
	return k, k.Check()
}

// Tree reads a file of settings, which is one YAML 1.1 document. An empty one is nil.
func (d *Dir) Tree(ctx context.Context, entry settings.Text, rep *diag.Reporter) (*yaml.Node, error) {
	return loadText(ctx, d, &d.loader.cache.trees, entry, rep, yamlread.Settings)
}

// Definitions reads a file under crds.
func (d *Dir) Definitions(ctx context.Context, entry settings.Text, rep *diag.Reporter) (*yaml.Node, error) {
	return loadJSONOrYAML(ctx, d, &d.loader.cache.definitions, entry, '{', rep, readTree)
}

// Schema reads an OpenAPI document.
func (d *Dir) Schema(ctx context.Context, entry settings.Text, rep *diag.Reporter) (*schema.Schema, error) {
	parse := func(f *source.File, isJSON bool, rep *diag.Reporter) (*schema.Schema, error) {
		root, err := readTree(f, isJSON, rep)
		if err != nil {
			return nil, err
		}
		return schema.Parse(root, f.Pos(0, 0))
	}
	return loadJSONOrYAML(ctx, d, &d.loader.cache.schemas, entry, '{', rep, parse)
}

func readTree(f *source.File, isJSON bool, rep *diag.Reporter) (*yaml.Node, error) {
	if isJSON {
		return yamlread.JSON(f, rep)
	}
	return yamlread.Settings(f, rep)
}
