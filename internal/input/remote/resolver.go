// Package remote serves git repositories, https files, Helm charts and OCI artifacts as local files.
//
// A Resolver takes them from the vendor folder of the nearest lock, verified, and opens a
// connection only if it was told to fetch. Nothing is looked up before the first remote is asked for.
//
// Of the packages below, lock reads what is stored, fetch gets what is not, and vendoring writes the lock and its folder.
package remote

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
)

// ErrNotVendored is the cause of the error for a remote that the lock lacks.
var ErrNotVendored = errors.New("is not vendored")

// Session is what the builds of one Snapshot share: each lock is read once, and each remote verified once.
type Session struct {
	// Files holds the locks and their vendor folders.
	Files *snapshot.Snapshot
	// Fetcher gets what no lock pins. If it is nil, no connection is opened.
	Fetcher *fetch.Fetcher

	used     atomic.Bool
	stores   memo.Results[string, *lock.Store]
	vendored memo.Results[*lock.Pin, *snapshot.Snapshot]
	cached   memo.Map[string, *snapshot.Snapshot]
}

// Resolver serves the remotes of the builds that start in one folder. It is safe for concurrent use.
type Resolver struct {
	session *Session
	// tree is the folder being built, as the user named it. It is empty if the build starts in no folder on disk.
	tree string
	// isEntry means that tree is where a cluster starts, and may be a file.
	isEntry bool
	// store returns nil if no lock applies.
	store func() (*lock.Store, error)
	// vendoring is nil in a build.
	vendoring *Vendoring
	// named is set once a message has named tree.
	named atomic.Bool
}

// Served is the files of a remote, and their version.
type Served struct {
	Files *snapshot.Snapshot
	Pin   lock.Pin
}

// Resolver returns the Resolver for builds of the folder tree.
func (s *Session) Resolver(tree string) *Resolver {
	return &Resolver{session: s, tree: tree, store: sync.OnceValues(func() (*lock.Store, error) { return s.storeFor(tree) })}
}

// EntryResolver returns the Resolver for the cluster that starts at a file or a folder.
func (s *Session) EntryResolver(entry string) *Resolver {
	r := s.Resolver(entry)
	r.isEntry = true
	return r
}

func (s *Session) storeFor(tree string) (*lock.Store, error) {
	s.used.Store(true)
	if tree == "" || !s.Files.IsDisk() {
		return nil, nil
	}
	dir := s.Files.Nearest(s.Files.Real(tree), lock.FileName)
	if dir == "" {
		return nil, nil
	}
	return s.stores.Get(context.Background(), dir, func() (*lock.Store, error) { return lock.Open(s.Files, dir) })
}

// Lock returns the path of the lock that applies, or "" if there is none.
func (r *Resolver) Lock() string {
	store, _ := r.store() // Whoever asks for a remote is told.
	if store == nil {
		return ""
	}
	return store.File()
}

// Record notes that a build depends on the lock, which stands for the content that it pins, or on there being none.
func (r *Resolver) Record(log *reads.Log) {
	log.Inherits(lock.FileName)
	if file := r.Lock(); file != "" {
		log.Read(file)
	}
	// Damage fails a build before it has read any of the content.
	log.Inherits(lock.VendorName)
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

// MayFetch reports whether a request may have to wait for a server.
func (r *Resolver) MayFetch() bool {
	if r.vendoring != nil {
		return r.vendoring.Online
	}
	return r.session.Fetcher != nil
}

// PinOf returns the pin that can serve a request, or nil.
func (r *Resolver) PinOf(request fetch.Request) *lock.Pin {
	store, _ := r.store() // Whoever asks for the remote is told.
	if store == nil {
		return nil
	}
	pin := store.Find(request.Identities()...)
	if folder := request.BaseFolder(); pin != nil && folder != "" && !slices.Contains(pin.Paths, folder) {
		return nil
	}
	return pin
}

func (r *Resolver) serve(ctx context.Context, request fetch.Request) (Served, error) {
	if _, err := r.store(); err != nil {
		return Served{}, err
	}
	switch {
	case r.vendoring != nil:
		return r.vendoring.Serve(ctx, request)
	case r.fetches(request):
		return r.session.fromCache(ctx, request)
	}
	return r.FromVendor(ctx, request)
}

// fetches reports whether a build takes a remote from the network.
func (r *Resolver) fetches(request fetch.Request) bool {
	_, err := r.store()
	return err == nil && r.session.Fetcher != nil && r.PinOf(request) == nil
}

func (s *Session) fromCache(ctx context.Context, request fetch.Request) (Served, error) {
	fetched, err := s.Fetcher.Cached(ctx, request)
	if err != nil {
		return Served{}, err
	}
	files := s.cached.Get(fetched.Dir, func() (*snapshot.Snapshot, bool) { return s.Files.DiskView(fetched.Dir), true })
	return Served{files, fetched.Pin}, nil
}

// FromVendor serves a request from the vendor folder, or fails.
func (r *Resolver) FromVendor(ctx context.Context, request fetch.Request) (Served, error) {
	pin := r.PinOf(request)
	if pin == nil {
		problem := diag.Errorf(source.Pos{}, "%s %w", request, ErrNotVendored)
		if r.tree == "" {
			return Served{}, problem.Hint("build with --fetch")
		}
		return Served{}, problem.Hint("run `" + r.VendorCommand() + "`, or build with --fetch")
	}
	store, _ := r.store() // It has the pin.
	files, err := r.session.vendored.Get(ctx, pin, func() (*snapshot.Snapshot, error) { return store.View(pin) })
	if _, isAltered := errors.AsType[lock.AlteredError](err); isAltered {
		return Served{}, diag.Errorf(source.Pos{}, "%w", err).Hint("restore it from git, or run `" + r.VendorCommand() + "`")
	}
	return Served{files, *pin}, err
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
