package argocd

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const skipMarker = "+argocd:skip-file-rendering"

type directoryOptions struct {
	Recurse, DisableExtensionFilter bool
	Include, Exclude                settings.Text
	Jsonnet                         jsonnetOptions
}

func (o directoryOptions) isEmpty() bool {
	return !o.Recurse && !o.DisableExtensionFilter && o.Include.Value+o.Exclude.Value == "" && o.Jsonnet.isEmpty()
}

func (o directoryOptions) reads(name string) bool {
	return o.DisableExtensionFilter || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
}

// directory reads the plain files of the folder.
func (s *openSource) directory(ctx context.Context) ([]*resmap.ResMap, error) {
	var options directoryOptions
	if s.Directory != nil {
		options = *s.Directory
	}
	includes := s.matcher(options.Include, true, s.run.Report)
	excludes := s.matcher(options.Exclude, false, s.run.Report)
	found := listing{options: options}
	programs := &jsonnetPrograms{openSource: s, jsonnetOptions: options.Jsonnet}
	var parts []*resmap.ResMap
	var errs []error
	err := fs.WalkDir(s.folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !options.Recurse:
			found.subfolders = append(found.subfolders, name)
			return fs.SkipDir
		case entry.IsDir(), !options.reads(name):
			return nil
		}
		if excluded, err := excludes(name); excluded || err != nil {
			found.excluded = append(found.excluded, name)
			return err
		}
		if included, err := includes(name); !included {
			found.notIncluded = append(found.notIncluded, name)
			return err
		}
		found.read = append(found.read, name)
		documents, err := s.readManifests(ctx, name, programs)
		if err == nil {
			var objects []*resmap.ResMap
			objects, err = s.separately(resource.Step{Action: "path", At: s.Path.At}, documents)
			parts = append(parts, objects...)
		}
		errs = append(errs, diag.At(s.Path.At, err))
		return ctx.Err()
	})
	found.objects = len(parts)
	s.advise(found)
	return parts, errors.Join(append(errs, err)...)
}

// matcher compiles a glob in which * crosses slashes. A bad one matches nothing, as in Argo CD.
func (s *openSource) matcher(pattern settings.Text, unset bool, rep *diag.Reporter) func(name string) (bool, error) {
	if pattern.Value == "" {
		return func(string) (bool, error) { return unset, nil }
	}
	compiled, err := matchcost.CompileGobwas(pattern.Value, new(matchcost.Meter))
	if errors.Is(err, matchcost.ErrTooCostly) {
		return func(string) (bool, error) { return false, diag.At(pattern.At, err) }
	}
	if err != nil {
		rep.Warn(diag.IgnoredSetting, pattern.At, "this is no valid pattern, and matches nothing")
		return func(string) (bool, error) { return false, nil }
	}
	return func(name string) (bool, error) {
		matches, err := compiled.Match(name)
		if errors.Is(err, matchcost.ErrCrashes) {
			return false, diag.Errorf(pattern.At, "this pattern makes Argo CD crash").
				Hint("close each {, and put something between it and the }")
		}
		return matches, diag.At(pattern.At, err)
	}
}

// readManifests returns the documents of a file, and none of one that Argo CD passes over.
func (s *openSource) readManifests(ctx context.Context, name string, programs *jsonnetPrograms) ([]*yaml.Node, error) {
	if mode, err := s.folder.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !mode.IsRegular() {
		return nil, nil
	}
	file, err := s.folder.Text(ctx, settings.Text{Value: "./" + name, At: s.Path.At})
	if err != nil || strings.Contains(file.Text, skipMarker) {
		return nil, err
	}
	switch path.Ext(name) {
	case ".jsonnet":
		if !s.argo.Enables("jsonnet") {
			return nil, nil
		}
		return programs.evaluate(ctx, name)
	case ".json":
		if !json.Valid([]byte(file.Text)) || !strings.HasPrefix(strings.TrimSpace(file.Text), "{") {
			return nil, diag.Errorf(file.Pos(0, 0), "expected one JSON object").
				Hint("if this is no manifest, name it under directory.exclude")
		}
		return yamlread.AsKubernetes(file, s.run.Report)
	}
	report := s.run.Report.Fork()
	documents, err := yamlread.AsKubernetes(file, report)
	if bad := slices.IndexFunc(documents, func(document *yaml.Node) bool { return checkKind(document) != nil }); bad >= 0 {
		err = checkKind(documents[bad])
		documents = documents[:bad]
	}
	// A file that is no manifest from its start, such as a chart's values, is passed over.
	isAbsent := func(key string) bool { return !strings.Contains(file.Text, key) }
	failsAtOnce := err != nil && len(documents) == 0 && report.Overspent() == nil
	if failsAtOnce && slices.ContainsFunc([]string{"apiVersion:", "kind:", "metadata:"}, isAbsent) {
		return nil, nil
	}
	s.run.Report.Join(report)
	return documents, err
}

func checkKind(document *yaml.Node) error {
	if kind := node.Get(document, "kind"); node.Text(kind) != "" && kind.Tag == node.TagString {
		return nil
	}
	if !node.IsMap(document) {
		return diag.Errorf(secret.PlaceOfKindless(document), "expected a Kubernetes object, found %s", node.Describe(document))
	}
	return diag.Errorf(secret.PlaceOfKindless(document), "object has no kind")
}

// separately opens lists, and puts each object into a ResMap of its own. Only
// their namespaces, which are not settled yet, tell whether two are the same.
func (s *openSource) separately(step resource.Step, documents []*yaml.Node) ([]*resmap.ResMap, error) {
	var parts []*resmap.ResMap
	for _, document := range documents {
		roots := []*yaml.Node{document}
		switch items := node.Get(document, "items"); {
		case node.IsList(items):
			roots = items.Content
		case items != nil && node.IsNull(items) && node.Get(document, "spec") == nil && node.Get(document, "status") == nil:
			continue
		}
		for _, root := range roots {
			part := s.run.NewObjects()
			if err := errors.Join(checkKind(root), part.Append(step, new(resource.Resource).WithNode(root))); err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	return parts, nil
}
