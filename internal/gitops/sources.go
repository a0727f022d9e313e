package gitops

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/scratch"
)

// sources finds the folders that URLs stand for. It is safe for concurrent use.
type sources struct {
	// checkout is the top of the repository that holds the first entry, or else the working folder.
	checkout string
	// mapped holds absolute folders, by comparable URL.
	mapped  map[string]string
	remotes *remote.Resolver
	// earlier leads from a folder of the working tree to the one that is to be read.
	earlier func(string) string

	ownURLs          memo.Map[struct{}, []string]
	trees            memo.Map[string, *sourcetree.Tree]
	commits, exports memo.Results[revision, string]

	mu       sync.Mutex
	removals []func()
}

func newSources(entry string, options *Options) (*sources, error) {
	home, err := diskpath.Real(".")
	if err != nil {
		return nil, err
	}
	s := &sources{checkout: home, mapped: map[string]string{}, remotes: options.Remotes, earlier: options.Earlier}
	if s.earlier == nil {
		s.earlier = func(path string) string { return path }
	}
	start, err := diskpath.Real(entry)
	if err != nil {
		start = home // The fault is reported when the entry is read.
	} else if !diskpath.IsDir(start) {
		start = filepath.Dir(start)
	}
	if top, ok := gittree.Top(start); ok {
		s.checkout = top
	} else if top, ok := gittree.Top(home); ok {
		s.checkout = top
	}
	if s.remotes == nil {
		s.remotes = (&remote.Session{Fetch: options.Fetch}).EntryResolver(entry, nearestFolder(s.earlier(start)))
	}
	for _, url := range slices.Sorted(maps.Keys(options.Sources)) {
		dir, err := diskpath.Real(options.Sources[url])
		if err != nil || !diskpath.IsDir(dir) {
			return nil, fmt.Errorf("%s is given for %s, but is not a folder", options.Sources[url], redact.URL(url))
		}
		if other := s.mapped[ComparableURL(url)]; other != "" && other != dir {
			return nil, fmt.Errorf("two folders are given for %s", redact.URL(url))
		}
		s.mapped[ComparableURL(url)] = dir
	}
	return s, nil
}

// nearestFolder returns a path, or if that is not there the nearest folder above it.
func nearestFolder(path string) string {
	for _, err := os.Stat(path); err != nil && path != filepath.Dir(path); _, err = os.Stat(path) {
		path = filepath.Dir(path)
	}
	return path
}

func (s *sources) close() {
	for _, remove := range s.removals {
		remove()
	}
}

func (s *sources) scratch(ctx context.Context) (string, error) {
	dir, remove, err := scratch.Dir(ctx, "", "kply-source-")
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removals = append(s.removals, remove)
	return diskpath.Real(dir)
}

// ComparableURL reduces the spellings of one repository's URL, by https or ssh, to its host and path.
func ComparableURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	scheme, rest, hasScheme := strings.Cut(redact.URL(url), "://")
	if !hasScheme {
		rest = strings.Replace(url[strings.IndexByte(url, '@')+1:], ":", "/", 1)
	} else if scheme == "ssh" {
		rest = strings.Replace(rest, ":22/", "/", 1)
	}
	return strings.TrimSuffix(path.Clean(rest), ".git")
}

// folderOf returns the folder that stands for a repository. No URL means the checkout.
func (s *sources) folderOf(ctx context.Context, url string) (dir string, isLocal bool) {
	if dir := s.mapped[ComparableURL(url)]; dir != "" {
		return dir, true
	}
	return s.checkout, url == "" || s.isOwn(ctx, url)
}

// isOwn reports whether a URL is one of the checkout's remotes.
func (s *sources) isOwn(ctx context.Context, url string) bool {
	return slices.Contains(s.ownURLs.Get(struct{}{}, func() (urls []string, keep bool) {
		// git fails if there is no such key, or no repository.
		listed, _ := git.Command{Dir: s.checkout}.List(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
		for _, setting := range listed {
			_, value, _ := strings.Cut(setting, "\n")
			urls = append(urls, ComparableURL(value))
		}
		return urls, ctx.Err() == nil
	}), ComparableURL(url))
}

// tree returns the one Tree for a folder, so that its units share a Builder.
func (s *sources) tree(root, label string) *sourcetree.Tree {
	return s.trees.Get(root, func() (*sourcetree.Tree, bool) { return &sourcetree.Tree{Root: root, Label: label}, true })
}

// Repository is a git repository at a revision, as a unit names it.
type Repository struct {
	// URL is empty for this checkout.
	URL settings.Text
	// Revision is a branch, a tag or a commit. Empty means the default branch.
	Revision settings.Text
	// IsRange tells that Revision is a range of semantic versions, and stands for the highest tag in it.
	IsRange bool
	// NoSubmodules tells that the controller does not check them out.
	NoSubmodules bool
}

// Source is the content of a Repository.
type Source struct {
	*sourcetree.Tree
	// Commit returns the id of the commit, for a working tree that of HEAD, or "" if there is no telling.
	Commit func(context.Context) string
}

// Mapped returns the folder that the user gave for a URL, or nil.
func (r *Run) Mapped(url string) *sourcetree.Tree {
	s := r.renderer.sources
	if dir := s.mapped[ComparableURL(url)]; dir != "" {
		return s.tree(s.earlier(dir), "")
	}
	return nil
}

// Tree returns the Tree of a folder that Remotes has served. Messages show the label in its place.
func (r *Run) Tree(dir, label string) (*sourcetree.Tree, error) {
	dir, err := diskpath.Real(dir)
	if err != nil {
		return nil, err
	}
	return r.renderer.sources.tree(dir, label), nil
}

// Scratch returns a new folder that lasts as long as the rendering.
func (r *Run) Scratch(ctx context.Context) (string, error) { return r.renderer.sources.scratch(ctx) }

// Source finds a repository: in a folder that the user gave for it, in this checkout, or vendored.
func (r *Run) Source(ctx context.Context, repo Repository) (Source, error) {
	if dir, isLocal := r.renderer.sources.folderOf(ctx, repo.URL.Value); isLocal {
		return r.local(ctx, dir, repo)
	}
	return r.vendored(ctx, repo)
}
