package appset

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
)

// syntax is one of the ways in which a git generator matches paths.
type syntax int

const (
	// folderGlob is path.Match, on folders.
	folderGlob syntax = iota
	// pathspec is git's: * crosses slashes, and a folder stands for all of its files.
	pathspec
	// fileGlob takes its place under the option for new globbing.
	fileGlob
)

type pattern struct {
	syntax
	text string
}

type searchKey struct {
	url, revision string
	pattern
}

type searchResult struct {
	root  *gitops.Folder
	names []string
}

func (s *set) newPattern(written settings.Text, ofFolders bool) (pattern, error) {
	if err := matchcost.CheckGlob(written.Value); err != nil {
		return pattern{}, diag.At(written.At, err)
	}
	switch text := written.Value; {
	case ofFolders:
		if _, err := path.Match(text, ""); err != nil || path.Clean("/" + text)[1:] != text {
			s.run.Report.Warn(diag.IgnoredSetting, written.At, "this pattern can match no folder").
				Hint("write it as in apps/*, with no ./ or / at either end")
		}
		return pattern{folderGlob, text}, nil
	case s.newGlobbing():
		return pattern{fileGlob, path.Join(".", text)}, nil
	case strings.HasPrefix(text, ":"):
		return pattern{}, gitops.Lackf(written.At, "kply does not follow git's magic pathspecs").
			Hint("write a plain pattern, and exclude: true to leave files out")
	case text == "" || !fs.ValidPath(path.Clean(text)):
		return pattern{}, diag.Errorf(written.At, "expected a path inside the repository, relative to its root")
	}
	return pattern{pathspec, path.Clean(written.Value)}, nil
}

func (p pattern) matches(name string) (ok bool) {
	switch p.syntax {
	case folderGlob:
		ok, _ = path.Match(p.text, name) // A bad pattern matches nothing.
	case fileGlob:
		ok, _ = doublestar.Match(p.text, name)
	case pathspec:
		// No name holds NUL, and path.Match lets a star cross it.
		ok, _ = path.Match(strings.NewReplacer("/", "\x00", "[!", "[^").Replace(p.text), strings.ReplaceAll(name, "/", "\x00"))
		ok = ok || p.text == "." || strings.HasPrefix(name+"/", p.text+"/")
	}
	return ok
}

// start returns the deepest path that holds all the matches.
func (p pattern) start() string {
	if i := strings.IndexAny(p.text, `*?[{\`); i >= 0 {
		return path.Dir(p.text[:i] + "x")
	}
	return path.Clean(p.text)
}

// search returns the names that match in a generator's repository.
// It lists no more than it must, since the unit depends on all that it lists.
func (s *set) search(ctx context.Context, spec gitSpec, p pattern) (*gitops.Folder, []string, error) {
	key := searchKey{spec.RepoURL.Value, spec.Revision.Value, p}
	if known, ok := s.searches[key]; ok || !fs.ValidPath(p.start()) {
		return known.root, known.names, nil
	}
	spec.RepoURL.At = spec.RepoURL.At.Or(spec.At)
	repository, err := s.argo.Repository(ctx, spec.RepoURL, spec.Revision)
	if err != nil {
		return nil, nil, err
	}
	root, err := s.run.Open(ctx, repository.Tree, settings.Text{Value: ".", At: spec.At})
	if err != nil {
		return nil, nil, err
	}
	var names []string
	err = fs.WalkDir(root.FS(), p.start(), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			return nil
		case err != nil:
			return err
		case p.syntax == folderGlob && entry.IsDir() && name != ".":
			return s.visitFolder(root, p, name, &names)
		case p.syntax != folderGlob && !entry.IsDir() && p.matches(name):
			names = append(names, name)
		}
		return context.Cause(ctx)
	})
	if err == nil {
		s.searches[key] = searchResult{root, names}
	}
	return root, names, err
}

func (s *set) visitFolder(root *gitops.Folder, p pattern, name string, matches *[]string) error {
	if strings.Contains("/"+name, "/.") && !s.hiddenFolders() {
		return fs.SkipDir
	}
	if p.matches(name) && hasFile(root, name) {
		*matches = append(*matches, name)
	}
	if strings.Count(name, "/") >= strings.Count(p.text, "/") {
		return fs.SkipDir
	}
	return nil
}

// hasFile tells a folder that git can hold from one that is left over on disk.
func hasFile(root *gitops.Folder, dir string) bool {
	entries, err := root.Entries(dir)
	return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return hasFile(root, dir+"/"+e.Name()) })
}
