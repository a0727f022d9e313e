package remote_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/testing/peer"
)

func TestMovingRefsAreNeverStale(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t)
	for _, text := range []string{"one", "two"} {
		commit := shop.commit(t, "f", text)
		runGit(t, shop.dir, "tag", "--force", "-m", "release", "stable")
		for _, ref := range []string{"", "main", "stable", "refs/heads/main", commit} {
			wantRemote(t, true, shop.url+"?ref="+ref, "f", text)
		}
	}
	// A tag wins over a branch of its name, even one whose commit is cached.
	runGit(t, shop.dir, "tag", "main", "HEAD~1")
	wantRemote(t, true, shop.url+"?ref=main", "f", "one")

	must(t, os.RemoveAll(shop.dir))
	_, err := readRemote(t.Context(), true, shop.url+"?ref=stable", "f")
	wantError(t, err, "cannot fetch "+shop.url+"?ref=stable: git ls-remote failed")
}

func TestSessionsShareTheCache(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t, "f", "text")
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			got, err := readRemote(t.Context(), true, shop.url, "f")
			if err == nil && got != "text" {
				return errors.New("read " + got)
			}
			return err
		})
	}
	must(t, group.Wait())
	onlyMatch(t, filepath.Join(os.Getenv("KPLY_CACHE"), "remotes", "*"))
}

func TestSubmodules(t *testing.T) {
	inSandbox(t)
	library, shop := newUpstream(t, "f", "from the submodule"), newUpstream(t)
	runGit(t, shop.dir, "submodule", "add", library.url, "lib")
	shop.commit(t)
	wantRemote(t, true, shop.url+"//lib", "f", "from the submodule")
	if _, err := readRemote(t.Context(), true, shop.url+"//lib?submodules=false", "f"); !snapshot.IsMissing(err) {
		t.Errorf("without submodules: got %v", err)
	}
}

func TestARefIsNeverAFlag(t *testing.T) {
	inSandbox(t)
	_, err := readRemote(t.Context(), true, newUpstream(t).url+"?ref=--dry-run", "f")
	wantError(t, err, "a ref cannot start with a dash")
}

func TestRunningInAGitHookLeavesItsRepositoryAlone(t *testing.T) {
	inSandbox(t)
	shop, own := newUpstream(t, "f", "theirs"), newUpstream(t, "f", "mine")
	t.Setenv("GIT_DIR", filepath.Join(own.dir, ".git"))
	t.Setenv("GIT_WORK_TREE", own.dir)
	wantRemote(t, true, shop.url, "f", "theirs")
	if branch := runGit(t, own.dir, "branch", "--show-current"); branch != "main" {
		t.Errorf("the hook's repository is on %q", branch)
	}
}

func TestGitFailures(t *testing.T) {
	peer.Require(t, "git")
	inSandbox(t)
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/slow") {
			<-release
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	defer close(release)

	_, err := readRemote(t.Context(), true, strings.Replace(server.URL, "://", "://me:hunter2@", 1)+"/gone/shop", "f")
	wantError(t, err, "not found")
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the password is in %q", err)
	}
	_, err = readRemote(t.Context(), true, server.URL+"/slow/shop?timeout=50ms", "f")
	wantError(t, err, "git ls-remote took longer than 50ms")
}

func TestShortCommitIdIsExplained(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t)
	short := shop.commit(t, "f", "text")[:7]
	_, err := readRemote(t.Context(), true, shop.url+"?ref="+short, "f")
	wantError(t, err, "shortened commit id")
	runGit(t, shop.dir, "tag", short)
	wantRemote(t, true, shop.url+"?ref="+short, "f", "text")
}
