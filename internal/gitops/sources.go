package gitops

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/redact"
)

// sources finds the folders that URLs stand for. It is safe for concurrent use.
type sources struct {
	files *snapshot.Snapshot
	// checkout is the top of the repository that holds the first entry, or else the working folder.
	checkout string
	// mapped holds absolute folders, by comparable URL.
	mapped map[string]string
	views  memo.Map[viewKey, *snapshot.Snapshot]
}

type viewKey struct{ root, label, commit string }

func newSources(entry string, options Options) *sources {
	files := options.Files
	s := &sources{checkout: CheckoutOf(files, entry), mapped: map[string]string{}}
	s.files = files.AssumeRepository(s.checkout)
	for url, dir := range options.Sources {
		s.mapped[ComparableURL(url)] = dir
	}
	return s
}

// CheckoutOf returns the folder that stands for a cluster's own repository.
func CheckoutOf(files *snapshot.Snapshot, entry string) string {
	return cmp.Or(files.Top(files.Real(entry)), files.Top(files.Home()), files.Home())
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
	if url == "" {
		return s.checkout, true
	}
	isSame := func(own string) bool { return ComparableURL(own) == ComparableURL(url) }
	return s.checkout, slices.ContainsFunc(s.files.Repository(s.checkout).RemoteURLs(ctx), isSame)
}

// view returns the one view for a key, so that its units share a Builder.
func (s *sources) view(key viewKey, open func() *snapshot.Snapshot) *snapshot.Snapshot {
	return s.views.Get(key, func() (*snapshot.Snapshot, bool) { return open(), true })
}

func (s *sources) workingTree(dir string) *snapshot.Snapshot {
	return s.view(viewKey{root: dir}, func() *snapshot.Snapshot { return s.files.ViewOrPresent(dir) })
}

// Repository is a git repository at a revision, as a unit names it.
type Repository struct {
	// URL is empty for this checkout.
	URL settings.Text
	// Revision is a branch, a tag or a commit. Empty means the default branch.
	Revision settings.Text
	// IsRange means that Revision is a range of semantic versions, and stands for the highest tag in it.
	IsRange bool
	// FullRef, if set, is the one ref that the controller takes Revision for, such as refs/heads/main.
	FullRef string
	// NoSubmodules means that the controller does not check them out.
	NoSubmodules bool
	Rules        versions.Rules
}

// Source is the content of a Repository, or of an artifact.
type Source struct {
	Tree *snapshot.Snapshot
	// Commit returns the id of the commit, for a working tree that of HEAD, for an artifact its digest, or "" if it is unknown.
	Commit func(context.Context) string
	// Tag is the one that a range has led to, if the source is vendored or fetched.
	Tag string
}

// Mapped returns a view of the folder that the user gave for a URL, or nil.
func (r *Run) Mapped(url string) *snapshot.Snapshot {
	s := r.renderer.sources
	if dir := s.mapped[ComparableURL(url)]; dir != "" {
		return s.workingTree(dir)
	}
	return nil
}

// Served returns a view of a folder of what Remotes has served. Messages show the label in its place.
func (r *Run) Served(files *snapshot.Snapshot, name, label string) (*snapshot.Snapshot, error) {
	dir := files.Resolve(files.Path(name))
	if dir.Err != nil {
		return nil, cannotRead(label, dir.Err)
	}
	key := viewKey{root: dir.Path, label: label}
	return r.renderer.sources.view(key, func() *snapshot.Snapshot { return files.View(dir.Path, label) }), nil
}

// Assemble starts a source that is made of the files of others.
func (r *Run) Assemble(root, label string) *snapshot.Assembly {
	return r.renderer.Files.Assemble(root, label)
}

// Source finds a repository: in a folder that the user gave for it, in this checkout, or vendored.
func (r *Run) Source(ctx context.Context, repo Repository) (Source, error) {
	if dir, isLocal := r.renderer.sources.folderOf(ctx, repo.URL.Value); isLocal {
		return r.local(ctx, dir, repo)
	}
	return r.vendored(ctx, repo)
}
