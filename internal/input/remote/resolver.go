// Package remote turns git bases, https files and Helm charts into local files.
//
// A Resolver serves them from the vendor folder of the nearest lock, verified,
// and opens a connection only if it was told to fetch. Vendor writes that folder.
// Nothing is looked up before the first remote is asked for.
package remote

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
)

// ErrNotVendored is the cause of the error for a remote that the lock lacks.
var ErrNotVendored = errors.New("is not vendored")

// Resolver serves the remotes of the builds that start in one folder. It is safe
// for concurrent use.
type Resolver struct {
	session *Session
	// tree is the folder being built, as the user named it. It is empty if the
	// build starts in no folder on disk.
	tree string
	// isEntry tells that tree is where a cluster starts, and may be a file.
	isEntry bool
	store   func() (*store, error)
	// vendoring is set while Vendor walks a tree.
	vendoring *vendoring
	// named is set once a message has named tree.
	named atomic.Bool
}

// Session is what the builds of one Snapshot share: each lock is read once, and each remote verified once.
type Session struct {
	// Files holds the locks and their vendor folders.
	Files *snapshot.Snapshot
	// Fetcher gets what no lock pins. If it is nil, no connection is opened.
	Fetcher *Fetcher

	used     atomic.Bool
	stores   memo.Results[string, *store]
	vendored memo.Results[*pin, *snapshot.Snapshot]
}

// Fetcher fetches each remote once, into the user's cache, for any number of Sessions. The zero Fetcher is ready for use.
type Fetcher struct {
	folders memo.Results[caller, origin]
	files   memo.Results[string, []byte]
}

// Resolver returns the Resolver for builds of the folder tree.
func (s *Session) Resolver(tree string) *Resolver {
	return &Resolver{session: s, tree: tree, store: sync.OnceValues(func() (*store, error) {
		s.used.Store(true)
		if tree == "" || !s.Files.IsDisk() {
			return nil, nil
		}
		dir := s.Files.Nearest(s.Files.Real(tree), LockName)
		if dir == "" {
			return nil, nil
		}
		return s.stores.Get(context.Background(), dir, func() (*store, error) { return openStore(s.Files, dir) })
	})}
}

// EntryResolver returns the Resolver for the cluster that starts at a file or a folder.
func (s *Session) EntryResolver(entry string) *Resolver {
	r := s.Resolver(entry)
	r.isEntry = true
	return r
}

// Lock returns the path of the lock that applies, or "" if there is none.
func (r *Resolver) Lock() string {
	if s, _ := r.store(); s != nil {
		return s.lockFile()
	}
	return ""
}

// Record notes that a build depends on the lock, which stands for the content that it pins, or on there being none.
func (r *Resolver) Record(log *reads.Log) {
	log.Inherits(LockName)
	if lock := r.Lock(); lock != "" {
		log.Read(lock)
	}
	// Damage fails a build before it has read any of the content.
	log.Inherits(VendorName)
}

// Interchangeable reports whether what was built with other holds for r too.
// It looks for no lock before some build has met a remote.
func (r *Resolver) Interchangeable(other *Resolver) bool {
	return r == other || !r.session.used.Load() || r.Lock() == other.Lock()
}

// Tree returns the folder being built, as messages show it.
func (r *Resolver) Tree() string {
	if !filepath.IsAbs(r.tree) {
		return r.tree
	}
	return r.session.Files.Name(r.session.Files.Real(r.tree))
}

// NamedTree reports whether some error of r's holds only for its own tree.
func (r *Resolver) NamedTree() bool { return r.named.Load() }

// Repo returns a view of a repository. It may hold no more than a build of repo.Path reads.
func (r *Resolver) Repo(ctx context.Context, repo remoteurl.Repo) (*snapshot.Snapshot, error) {
	served, err := r.resolve(ctx, repoRequest(repo))
	return served.files, err
}

// Chart returns a view of the folder that holds the chart's folder.
func (r *Resolver) Chart(ctx context.Context, chart Chart) (*snapshot.Snapshot, error) {
	served, err := r.resolve(ctx, chartRequest(chart))
	return served.files, err
}

// File returns the bytes of an http or https URL.
func (r *Resolver) File(ctx context.Context, address string) ([]byte, error) {
	request := fileRequest(address)
	if r.session.Fetcher != nil && r.pinOf(request) == nil {
		if _, err := r.store(); err != nil {
			return nil, err
		}
		data, err := r.session.Fetcher.files.Get(ctx, address, func() ([]byte, error) { return download(ctx, address) })
		if err != nil {
			return nil, request.cannotFetch(err)
		}
		return slices.Clone(data), nil
	}
	served, err := r.resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	files := served.files
	// It is the only file there, and the lock does not promise its name.
	entries, err := files.ReadDir(files.Resolve(files.Root()))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".DS_Store" })
	if err != nil || len(entries) != 1 {
		return nil, diag.Errorf(source.Pos{}, "%s does not list one file for %s", LockName, request)
	}
	return files.FS(files.Root()).ReadFile(entries[0].Name())
}

// IsRepo tells what an http or https URL is that could be a file or a repository.
// As in kustomize, it is a file if the server has objects there. If it is
// neither, the answer picks the error that is more likely to help.
func (r *Resolver) IsRepo(ctx context.Context, address string, repo remoteurl.Repo, hasObjects func([]byte) bool) bool {
	file := fileRequest(address)
	switch {
	case r.pinOf(repoRequest(repo)) != nil:
		return true
	case r.pinOf(file) != nil:
		return false
	}
	if data, err := r.File(ctx, address); err == nil && hasObjects(data) {
		return false
	}
	if files, err := r.Repo(ctx, repo); err != nil || !files.Resolve(files.Path(repo.Path)).IsDir() {
		return repo.Ref != "" || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.id.File))
	}
	if r.vendoring != nil {
		r.vendoring.forget(file.id) // It was the repository's web page.
	}
	return true
}

// pinOf returns the pin that can serve a request, or nil.
func (r *Resolver) pinOf(request request) *pin {
	s, _ := r.store()
	if s == nil {
		return nil
	}
	p := s.lock.find(request.id)
	if p == nil || p.Git != "" && !p.Source && !slices.Contains(p.Paths, request.repo.Path) {
		return nil
	}
	return p
}

func (r *Resolver) resolve(ctx context.Context, request request) (origin, error) {
	if _, err := r.store(); err != nil {
		return origin{}, err
	}
	if r.vendoring != nil {
		return r.vendoring.resolve(ctx, r, request)
	}
	if r.session.Fetcher != nil && r.pinOf(request) == nil {
		return r.session.Fetcher.folders.Get(ctx, request.caller(), func() (origin, error) {
			dir, fetched, err := fetchCached(ctx, request)
			return origin{r.session.Files.DiskView(dir), fetched}, err
		})
	}
	return r.fromVendor(ctx, request)
}

func (r *Resolver) fromVendor(ctx context.Context, request request) (origin, error) {
	p := r.pinOf(request)
	if p == nil {
		problem := diag.Errorf(source.Pos{}, "%s %w", request, ErrNotVendored)
		if r.tree == "" {
			return origin{}, problem.Hint("build with --fetch")
		}
		return origin{}, problem.Hint("run `" + r.VendorCommand() + "`, or build with --fetch")
	}
	s, _ := r.store()
	files, err := r.session.vendored.Get(ctx, p, func() (*snapshot.Snapshot, error) { return s.open(p) })
	if _, isAltered := errors.AsType[alteredError](err); isAltered {
		return origin{}, diag.Errorf(source.Pos{}, "%w", err).Hint("restore it from git, or run `" + r.VendorCommand() + "`")
	}
	return origin{files, *p}, err
}

// VendorCommand spells the command that vendors the tree, for a POSIX shell.
func (r *Resolver) VendorCommand() string {
	r.named.Store(true)
	tree := r.Tree()
	if strings.HasPrefix(tree, "-") {
		tree = "./" + tree
	}
	if strings.ContainsAny(tree, " \t\n\"'$&()*;<>?[]`{|}!#~") {
		tree = "'" + strings.ReplaceAll(tree, "'", `'\''`) + "'"
	}
	if r.isEntry {
		return "kply vendor --entry " + tree
	}
	return "kply vendor " + tree
}
