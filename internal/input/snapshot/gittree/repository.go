// Package gittree asks git about a repository on this machine: its refs, its
// objects, and how its working tree differs from a revision.
//
// It writes nothing to the repository, and unless it may fetch, it keeps git off the network.
package gittree

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/support/memo"
)

// Repository is the git repository at the top of a working tree. It is safe for concurrent use.
type Repository struct {
	top   string
	fetch bool

	remotes  memo.Results[struct{}, []remote]
	hidden   memo.Results[struct{}, map[string]bool]
	trees    memo.Results[string, []TreeEntry]
	ignored  memo.Results[string, []string]
	branches memo.Results[struct{}, Branches]

	mu      sync.Mutex
	objects *git.Objects
}

// Open runs nothing yet. The caller must Close the Repository.
func Open(top string, fetch bool) *Repository { return &Repository{top: top, fetch: fetch} }

// Close ends the git that reads objects, if one was started.
func (r *Repository) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects != nil {
		r.objects.Close()
		r.objects = nil
	}
}

// command turns off the settings by which git would trust a cache, or less than
// all that the system knows of a file, to say that nothing has changed.
func (r *Repository) command(stdin string) git.Command {
	return git.Command{Dir: r.top, Stdin: stdin, Offline: !r.fetch, Config: []string{
		"core.fsmonitor=", "core.untrackedCache=false", "core.trustctime=true", "core.checkStat=default",
	}}
}

func (r *Repository) git(ctx context.Context, stdin, subcommand string, args ...string) (string, error) {
	return r.command(stdin).Output(ctx, subcommand, args...)
}

func (r *Repository) list(ctx context.Context, subcommand string, args ...string) ([]string, error) {
	return r.command("").List(ctx, subcommand, args...)
}

// TracksHidden reports whether git tracks a file under an absolute folder whose name starts with a dot.
func (r *Repository) TracksHidden(ctx context.Context, dir string) bool {
	folders, _ := r.hidden.Get(ctx, struct{}{}, func() (map[string]bool, error) {
		names, _ := r.list(ctx, "ls-files", "-z", "--", ":(glob)**/.*/**") // Without an answer there are none.
		folders := map[string]bool{}
		for _, path := range r.paths(names) {
			for dir := filepath.Dir(path); !folders[dir]; dir = filepath.Dir(dir) {
				folders[dir] = true
			}
		}
		return folders, nil
	})
	return folders[dir]
}

// Tracks reports whether git tracks the file at an absolute path.
func (r *Repository) Tracks(ctx context.Context, path string) bool {
	_, err := r.git(ctx, "", "ls-files", "--error-unmatch", "--", ":(literal)"+path)
	return err == nil
}

// Ignored returns those of some absolute paths that git ignores, and does not track.
func (r *Repository) Ignored(ctx context.Context, paths ...string) []string {
	if len(paths) == 0 {
		return nil
	}
	asked := strings.Join(paths, "\x00") + "\x00"
	// It fails if there is none.
	ignored, _ := r.ignored.Get(ctx, asked, func() ([]string, error) { return r.command(asked).List(ctx, "check-ignore", "-z", "--stdin") })
	return ignored
}

func (r *Repository) paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = r.path(name)
	}
	return paths
}

func (r *Repository) path(name string) string { return filepath.Join(r.top, filepath.FromSlash(name)) }

// isCheckedOut reports whether the folder of a submodule is the top of a working tree.
func isCheckedOut(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
