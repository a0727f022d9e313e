package project

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/matchcost"
)

func (r *reader) entryPaths(written []settings.Text) (paths []string) {
	for _, path := range written {
		found, err := r.resolve(path)
		switch {
		case err != nil:
			r.errs = append(r.errs, err)
			continue
		case path.Value == "":
			r.errs = append(r.errs, diag.Errorf(path.At, "expected a path"))
			continue
		case snapshot.IsMissing(found.Err):
			r.errs = append(r.errs, diag.Errorf(path.At, "%s does not exist", path.Value))
		}
		paths = append(paths, snapshot.Join(r.Dir, path.Value))
	}
	return paths
}

// resolve fails only for a path that leaves the repository.
func (r *reader) resolve(written settings.Text) (snapshot.Entry, error) {
	found := r.files.ResolveFrom(r.Dir, written.Value)
	if errors.Is(found.Err, snapshot.ErrOutside) {
		return found, r.outside(written)
	}
	return found, nil
}

func (r *reader) pattern(written settings.Text) string {
	if err := matchcost.CheckGlob(written.Value); err != nil {
		r.errs = append(r.errs, diag.At(written.At, err))
		// The settings of an earlier revision are used even if they have faults, so it gives way to one that covers nothing.
		return glob.Join(r.Dir, FileName+"/nothing")
	}
	if written.Value == "" || !doublestar.ValidatePattern(written.Value) {
		r.errs = append(r.errs, diag.Errorf(written.At, "expected a path or a pattern, found %q", written.Value))
	}
	return glob.Join(r.Dir, written.Value)
}

// expand returns what some patterns match. One that matches nothing is a mistake that would hide things.
func (r *reader) expand(patterns []settings.Text, onlyFolders bool) (paths []string) {
	for _, pattern := range patterns {
		r.pattern(pattern)
		matches, err := r.match(pattern, onlyFolders)
		switch {
		case errors.Is(err, snapshot.ErrOutside):
			r.errs = append(r.errs, err)
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, matchcost.ErrTooCostly):
			r.errs = append(r.errs, diag.Errorf(pattern.At, "cannot tell what %.200s matches: %w", pattern.Value, err))
		case len(matches) == 0:
			r.errs = append(r.errs, diag.Errorf(pattern.At, "%s matches nothing", pattern.Value))
		}
		paths = append(paths, matches...)
	}
	return paths
}

func (r *reader) match(pattern settings.Text, onlyFolders bool) (paths []string, err error) {
	base, rest := doublestar.SplitPattern(path.Clean(filepath.ToSlash(pattern.Value)))
	if rest == "." || rest == ".." || rest == "" {
		base = path.Join(base, rest)
		rest = "."
	}
	start := r.files.ResolveFrom(r.Dir, base)
	if !strings.ContainsAny(rest, `*?[{\`) {
		// The folder above a path that is allowed may not be.
		start = r.files.ResolveFrom(r.Dir, path.Join(base, rest))
		rest = "."
	}
	if errors.Is(start.Err, snapshot.ErrOutside) {
		return nil, r.outside(pattern)
	}

	names := []string{"."}
	if start.Err != nil {
		return nil, start.Err
	}
	if rest != "." {
		names, err = matchcost.Glob(r.files.FS(start.Path), rest, func(files fs.FS, pattern string) ([]string, error) {
			return doublestar.Glob(files, pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		})
	}
	for _, name := range names {
		found := r.files.ResolveFrom(r.Dir, filepath.Join(start.Path, name))
		if errors.Is(found.Err, snapshot.ErrOutside) {
			return nil, r.outside(pattern)
		}
		if found.IsDir() || !onlyFolders {
			paths = append(paths, found.Path)
		}
	}
	if errors.Is(err, snapshot.ErrOutside) {
		return nil, r.outside(pattern)
	}
	return paths, err
}

func (r *reader) outside(written settings.Text) error {
	return diag.Errorf(written.At, "cannot read %s: %w", written.Value, snapshot.ErrOutside).
		Hint("a pull request could have written this path, so only a flag can allow it")
}
