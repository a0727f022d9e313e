package argocd

import (
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/yaml/yamlread"

	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// valueFile is where a file that helm reads is found.
type valueFile struct {
	// root is that of a repository. If it is nil, the file is at a URL or in the published chart.
	root *gitops.Folder
	name string
}

func isPattern(name string) bool { return !remoteurl.IsFile(name) && strings.ContainsAny(name, "*?[") }

// readValueFiles reads each file once. One that is named on its own keeps that place, even if a pattern matches it.
func (s *openSource) readValueFiles(ctx context.Context, o helmOptions) (merged values.Map, err error) {
	located := make([]valueFile, len(o.ValueFiles))
	named := map[string]bool{}
	for i, written := range o.ValueFiles {
		located[i], err = s.locate(ctx, written)
		if err != nil {
			return nil, err
		}
		named[located[i].String()] = true
	}
	var errs []error
	seen := map[string]bool{}
	for i, wanted := range located {
		at := o.ValueFiles[i].At
		matches, err := s.match(wanted)
		if errors.Is(err, matchcost.ErrTooCostly) { // Any other bad pattern matches nothing.
			return nil, diag.At(at, err)
		}
		if matches == nil && !o.IgnoreMissingValueFiles && (wanted.root != nil || s.published != nil) {
			errs = append(errs, diag.Errorf(at, "found no values file %s", wanted).Hint("if it may be absent, set ignoreMissingValueFiles"))
		}
		for _, name := range matches {
			file := valueFile{wanted.root, name}
			if seen[file.String()] || file != wanted && named[file.String()] {
				continue
			}
			seen[file.String()] = true
			over, err := s.readValues(ctx, file)
			errs = append(errs, diag.Via(at, err))
			merged = merged.Overlaid(over)
		}
	}
	return merged, errors.Join(errs...)
}

func (s *openSource) readValues(ctx context.Context, f valueFile) (values.Map, error) {
	text, err := s.text(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.helmVersion.ReadValues(text, s.run.Report.Fork()) // Its warnings are about kustomize.
}

// text leaves an error without a place.
func (s *openSource) text(ctx context.Context, f valueFile) (*source.File, error) {
	if f.root != nil {
		return f.root.Text(ctx, settings.Text{Value: "./" + f.name})
	}
	data, err := s.read(ctx, f, source.Pos{})
	if err != nil {
		return nil, err
	}
	name := f.String()
	if s.published != nil && !remoteurl.IsFile(f.name) {
		name = s.published.Name(f.name)
	}
	return yamlread.Decode(s.run.Files(), name, slices.Clone(data))
}

func (s *openSource) readFileParameter(ctx context.Context, written settings.Text) ([]byte, error) {
	file, err := s.locate(ctx, written)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, file, written.At)
}

// String returns what messages call f.
func (f valueFile) String() string {
	if f.root != nil {
		return f.root.Name(f.name)
	}
	return redact.Text(f.name)
}

// locate follows a path from the chart, with a slash from the repository's root, or with $REF from that of another source.
func (s *openSource) locate(ctx context.Context, written settings.Text) (file valueFile, err error) {
	first, rest, _ := strings.Cut(written.Value, "/")
	ref, isRef := s.refs[first]
	if isRef {
		written.Value = "/" + rest
	} else if strings.HasPrefix(first, "$") && s.Sources != nil {
		return file, diag.Errorf(written.At, "no source has the ref %s", first[1:]).
			Hint(diag.DidYouMean(first, slices.Sorted(maps.Keys(s.refs))))
	}
	written, err = s.substitute(ctx, written)
	if err != nil || remoteurl.IsFile(written.Value) {
		return valueFile{name: written.Value}, err
	}
	if scheme, _, isURL := strings.Cut(written.Value, "://"); isURL {
		return file, gitops.Lackf(written.At, "this file is read by a plugin of helm for %s, which kply cannot run", scheme).
			Hint("render, check and diff go on without this Application under --allow-partial")
	}
	file.name = path.Join(".", written.Value)
	if !path.IsAbs(written.Value) && s.folder != nil {
		file.name = path.Join(s.Path.Value, written.Value)
	}
	if !filepath.IsLocal(file.name) {
		return file, diag.Errorf(written.At, "%s lies outside the repository", written.Value)
	}
	repository := s.repository
	if isRef {
		repository, err = s.referenced(ctx, ref)
		if err != nil {
			return file, diag.Also(err, written.At, "a file of it is named here")
		}
	}
	if repository.Tree != nil {
		file.root, err = s.run.Open(ctx, repository.Tree, settings.Text{At: written.At})
	}
	return file, err
}

func (s *openSource) referenced(ctx context.Context, ref sourceSpec) (gitops.Source, error) {
	if ref.Chart.Value != "" {
		return gitops.Source{}, diag.Errorf(ref.Ref.At, "a source with a chart cannot be referred to")
	}
	repository, err := s.argo.Repository(ctx, ref.RepoURL, ref.TargetRevision)
	if err == nil && s.folder != nil && ref.RepoURL.Value == s.RepoURL.Value && ref.TargetRevision.Value != s.TargetRevision.Value &&
		repository.Commit(ctx) != s.repository.Commit(ctx) {
		err = diag.Errorf(ref.TargetRevision.At.Or(ref.At),
			"Argo CD cannot take a chart and its values from two revisions of one repository")
	}
	return repository, err
}

// match returns the names of the files that are there, in the order in which helm gets them.
func (s *openSource) match(f valueFile) (names []string, err error) {
	switch {
	case remoteurl.IsFile(f.name):
		return []string{f.name}, nil
	case f.root == nil && s.published == nil:
	case f.root == nil:
		if err := matchcost.CheckGlob(f.name); err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(s.published.Files)) {
			if name == f.name || isPattern(f.name) && doublestar.MatchUnvalidated(f.name, name) {
				names = append(names, name)
			}
		}
	case isPattern(f.name):
		return matchcost.Glob(f.root.FS(), f.name, func(files fs.FS, pattern string) ([]string, error) {
			return doublestar.Glob(files, pattern, doublestar.WithNoFollow())
		})
	default:
		if _, err := f.root.Stat(f.name); !errors.Is(err, fs.ErrNotExist) {
			names = []string{f.name}
		}
	}
	return names, nil
}

func (s *openSource) read(ctx context.Context, f valueFile, at source.Pos) ([]byte, error) {
	if f.root != nil {
		return f.root.Bytes(ctx, settings.Text{Value: "./" + f.name, At: at})
	}
	if remoteurl.IsFile(f.name) {
		data, err := s.run.Remotes().File(ctx, f.name)
		return data, diag.At(at, err)
	}
	if s.published == nil {
		return nil, nil // The chart is missing, and that is reported.
	}
	data, ok := s.published.Files[f.name]
	if !ok {
		return nil, diag.Errorf(at, "the chart has no file %s", f.name)
	}
	return data, nil
}
