package appset

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

type gitSpec struct {
	At                 source.Pos    `key:"-"`
	RepoURL            settings.Text `key:"repoURL"`
	Revision           settings.Text
	Directories, Files []pathEntry
	PathParamPrefix    string
	Values             settings.Pairs
}

type pathEntry struct {
	Path    settings.Text
	Exclude bool
}

// found is a file or a folder of a repository, and the pattern that matched it.
type found struct {
	root *gitops.Folder
	at   source.Pos
}

func (s *set) git(ctx context.Context, generator *yaml.Node) ([]row, error) {
	spec, err := gitops.Decode[gitSpec](generator, s.run.Report)
	if err != nil {
		return nil, err
	}
	ofFolders := len(spec.Directories) > 0
	if !ofFolders && len(spec.Files) == 0 {
		return nil, errors.New("expected directories or files for the git generator")
	}
	matches, err := s.find(ctx, spec, ofFolders)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(matches)) {
		own := []row{{matches[name].at, parameters{}}}
		dir := name
		file := ""
		if !ofFolders {
			own, err = s.readRows(ctx, name, matches[name])
			if err != nil {
				return nil, err
			}
			dir = path.Dir(name)
			file = path.Base(name)
		}
		for _, r := range own {
			s.addPath(r.parameters, spec.PathParamPrefix, dir, file)
			if err := s.addValues(r.parameters, spec.Values); err != nil {
				return nil, diag.Also(err, r.at, "the parameters come from here")
			}
		}
		rows = append(rows, own...)
		if err := s.count(ctx, 0, len(rows)); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// find returns what any entry matches and none excludes, by its path.
func (s *set) find(ctx context.Context, spec gitSpec, ofFolders bool) (map[string]found, error) {
	entries := spec.Files
	if ofFolders {
		entries = spec.Directories
	}
	matches := map[string]found{}
	var exclusions []pattern
	var exclusionsAt []source.Pos
	for _, entry := range entries {
		p, err := s.newPattern(entry.Path, ofFolders)
		if err != nil {
			return nil, err
		}
		if entry.Exclude {
			exclusions = append(exclusions, p)
			exclusionsAt = append(exclusionsAt, entry.Path.At)
			continue
		}
		root, names, err := s.search(ctx, spec, p)
		if err != nil {
			return nil, diag.At(entry.Path.At, err)
		}
		if names == nil {
			s.adviseOnTypo(entry.Path.At, p, s.alike(ctx, spec, root, p))
		}
		for _, name := range names {
			matches[name] = found{root, entry.Path.At}
		}
	}
	included := slices.Sorted(maps.Keys(matches))
	for i, p := range exclusions {
		if !slices.ContainsFunc(included, p.matches) {
			s.adviseOnTypo(exclusionsAt[i], p, included)
		}
	}
	maps.DeleteFunc(matches, func(name string, _ found) bool {
		return slices.ContainsFunc(exclusions, func(p pattern) bool { return p.matches(name) })
	})
	return matches, nil
}

// readRows gives one row for a file, even an empty one, and one for each item of a list.
func (s *set) readRows(ctx context.Context, name string, in found) ([]row, error) {
	root, err := in.root.Tree(ctx, settings.Text{Value: "./" + name, At: in.at}, s.run.Report)
	if err == nil {
		root, err = yamlread.AsYAML11(root, s.run.Report)
	}
	if err != nil {
		return nil, diag.Also(err, in.at, "the file is matched here")
	}
	items := []*yaml.Node{root}
	if node.IsList(root) {
		items = root.Content
	}
	rows, err := rowsOf(items)
	for i := range rows {
		rows[i].at = rows[i].at.Or(in.at)
		if s.GoTemplate || err != nil {
			continue
		}
		var flat map[string]string
		flat, err = flatten(rows[i], s.run.Report)
		clear(rows[i].parameters)
		for key, value := range flat {
			rows[i].parameters[key] = value
		}
	}
	return rows, diag.Also(err, in.at, "the file is matched here")
}

// addPath adds the parameters that describe a folder, and a file in it if there is one.
func (s *set) addPath(p parameters, prefix, dir, file string) {
	parts := parameters{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(dir, "/")
	if s.GoTemplate {
		parts["path"], parts["segments"] = dir, segments
		if prefix == "" {
			p["path"] = parts
		} else {
			p[prefix] = parameters{"path": parts}
		}
		return
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	p[name] = dir
	for key, value := range parts {
		p[name+"."+key] = value
	}
	for i, segment := range segments {
		p[name+"["+strconv.Itoa(i)+"]"] = segment
	}
}
