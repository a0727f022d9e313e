package gittree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/support/git"
)

// remote is one URL of a git remote.
type remote struct{ name, url string }

func (r *Repository) listRemotes(ctx context.Context) []remote {
	remotes, _ := r.remotes.Get(ctx, struct{}{}, func() (remotes []remote, _ error) {
		// git fails if there is no such key, or no repository.
		settings, _ := r.list(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
		for _, setting := range settings {
			key, url, _ := strings.Cut(setting, "\n")
			name := key[len("remote."):strings.LastIndexByte(key, '.')]
			remotes = append(remotes, remote{name, url})
		}
		return remotes, nil
	})
	return remotes
}

// RemoteURLs returns the URLs of all remotes.
func (r *Repository) RemoteURLs(ctx context.Context) (urls []string) {
	for _, each := range r.listRemotes(ctx) {
		urls = append(urls, each.url)
	}
	return urls
}

// remoteNames puts upstream and origin first. In a fork, upstream is where changes are aimed.
func (r *Repository) remoteNames(ctx context.Context) []string {
	var names []string
	for _, each := range r.listRemotes(ctx) {
		if !slices.Contains(names, each.name) {
			names = append(names, each.name)
		}
	}
	rank := func(name string) int { return -slices.Index([]string{"origin", "upstream"}, name) }
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

// Commit returns the id of the commit that a ref names, or "".
// A clone may have a branch only under the name of its remote.
func (r *Repository) Commit(ctx context.Context, ref string) (string, error) {
	id, err := r.commit(ctx, ref)
	if id != "" || err != nil {
		return id, err
	}
	for _, name := range r.remoteNames(ctx) {
		id, err = r.commit(ctx, "refs/remotes/"+name+"/"+strings.TrimPrefix(ref, "refs/heads/"))
		if id != "" || err != nil {
			break
		}
	}
	return id, err
}

// commit returns the id of the commit that a revision names, or "".
func (r *Repository) commit(ctx context.Context, revision string) (string, error) {
	found, err := r.object(ctx, revision+"^{commit}")
	if errors.Is(err, git.ErrNoObject) {
		return "", nil
	}
	return found.ID, err
}

// Tags returns the names of all tags. Without an answer from git there are none.
func (r *Repository) Tags(ctx context.Context) []string {
	tags, _ := r.git(ctx, "", "tag", "--list")
	return strings.Fields(tags)
}

// NewestTag returns the one of some tags whose commit was made last.
func (r *Repository) NewestTag(ctx context.Context, tags []string) string {
	if len(tags) == 1 {
		return tags[0]
	}
	dates := map[string]int{}
	for _, tag := range tags {
		date, _ := r.git(ctx, "", "log", "-1", "--no-show-signature", "--format=%ct", "refs/tags/"+tag, "--")
		dates[tag], _ = strconv.Atoi(strings.TrimSpace(date)) // Without an answer it is the oldest.
	}
	return slices.MaxFunc(tags, func(a, b string) int { return dates[a] - dates[b] })
}

// CurrentBranch returns the branch that is checked out, or "" if HEAD is detached.
func (r *Repository) CurrentBranch(ctx context.Context) string {
	// To start git costs a fifth of a small rendering. But a linked working tree has no .git/HEAD, and a reftable only a stub.
	data, err := os.ReadFile(filepath.Join(r.top, ".git", "HEAD"))
	head := strings.TrimPrefix(string(data), "ref: ")
	if err != nil || strings.HasPrefix(head, "refs/heads/.") {
		head, _ = r.git(ctx, "", "symbolic-ref", "--quiet", "HEAD") // It fails if HEAD is detached.
	}
	branch, isBranch := strings.CutPrefix(strings.TrimSpace(head), "refs/heads/")
	if !isBranch {
		return ""
	}
	return branch
}

// Branches is what the refs of a repository tell of its branches.
type Branches struct {
	// Default is the default branch of the remote, and DefaultRef its name here, such as origin/main.
	// They are empty if there is no telling.
	Default, DefaultRef string

	// byRef gives the branch that each way to write a local or a remote one means.
	byRef map[string]string
}

// Named returns the branch that a revision such as origin/main... names, or "".
func (b Branches) Named(revision string) string {
	ref, _ := cutMergeBase(revision)
	return b.byRef[ref]
}

// Branches looks at the refs. Without an answer from git there are no branches.
func (r *Repository) Branches(ctx context.Context) Branches {
	branches, _ := r.branches.Get(ctx, struct{}{}, func() (Branches, error) { return r.listBranches(ctx), nil })
	return branches
}

func (r *Repository) listBranches(ctx context.Context) Branches {
	branches := Branches{byRef: map[string]string{}}
	listing, _ := r.git(ctx, "", "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
	heads := map[string]string{}
	for line := range strings.Lines(listing) {
		ref, target, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		short, branch := splitRef(ref)
		if target != "" {
			heads[short], branch = splitRef(target)
		}
		branches.byRef[ref] = branch
		branches.byRef[short] = branch
	}

	for _, name := range r.remoteNames(ctx) {
		// A clone that CI has made lacks the remote's HEAD.
		for _, ref := range []string{heads[name+"/HEAD"], name + "/main", name + "/master"} {
			if branches.byRef[ref] != "" {
				branches.Default = branches.byRef[ref]
				branches.DefaultRef = ref
				return branches
			}
		}
	}
	return branches
}

// splitRef gives origin/main and main for refs/remotes/origin/main, and main twice for refs/heads/main.
func splitRef(ref string) (short, branch string) {
	if short, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, branch, _ = strings.Cut(short, "/")
		return short, branch
	}
	branch = strings.TrimPrefix(ref, "refs/heads/")
	return branch, branch
}
