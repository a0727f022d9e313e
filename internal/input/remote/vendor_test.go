package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diskpath"
)

func TestPinsMoveOnlyOnUpdate(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t, "a/f", "a1", "b/f", "b1", "unused/f", "big")
	put(t, "one/needs", shop.url+"//a")
	put(t, "two/needs", shop.url+"//b")
	mustVendor(t, Vendor{}, "one")
	if _, err := readRemote(t.Context(), false, shop.url+"//b", "f"); !errors.Is(err, remote.ErrNotVendored) {
		t.Fatalf("another folder of the repository: got %v", err)
	}

	shop.commit(t, "a/f", "a2", "b/f", "b2")
	mustVendor(t, Vendor{}, "two")
	wantRemote(t, false, shop.url+"//a", "f", "a1")
	wantRemote(t, false, shop.url+"//b", "f", "b1")
	wantRemote(t, true, shop.url+"//b", "f", "b1")

	mustVendor(t, Vendor{Update: true}, "one")
	wantRemote(t, false, shop.url+"//a", "f", "a2")
	wantRemote(t, false, shop.url+"//b", "f", "b2")
	mustVendor(t, Vendor{Check: true})
	if unused, _ := filepath.Glob("kply_vendor/*/unused"); len(unused) > 0 {
		t.Error("a folder that no tree reads was vendored")
	}
}

func TestPinnedCommitFromAServerThatServesOnlyTips(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t, "f", "old")
	put(t, "needs", shop.url)
	mustVendor(t, Vendor{})
	shop.commit(t, "f", "new")
	runGit(t, ".", "config", "--global", "protocol.version", "0")
	must(t, os.RemoveAll(lock.VendorName))
	mustVendor(t, Vendor{})
	wantRemote(t, false, shop.url, "f", "old")
}

func TestPruning(t *testing.T) {
	inSandbox(t)
	first, second := newUpstream(t, "f", "1"), newUpstream(t, "f", "2")
	put(t, "one/needs", first.url)
	put(t, "two/needs", second.url)
	mustVendor(t, Vendor{}, "one", "two")
	must(t, os.RemoveAll(first.dir))
	must(t, os.RemoveAll(second.dir))

	// The remotes change hands, and only one tree is vendored again.
	put(t, "one/needs", "")
	put(t, "two/needs", first.url)
	_, err := vendor(t.Context(), Vendor{Check: true})
	wantError(t, err, "would have removed "+second.url)
	if report := mustVendor(t, Vendor{}, "one"); !slices.Equal(report.Changes, []string{"removed " + second.url}) {
		t.Errorf("changes: %q", report.Changes)
	}
	wantRemote(t, false, first.url, "f", "1")

	put(t, "two/needs", "file:///not/vendored "+first.url)
	if report := mustVendor(t, Vendor{}, "one"); !slices.Equal(report.Unwalked, []string{"two"}) {
		t.Errorf("unwalked: %q", report.Unwalked)
	}
	wantRemote(t, false, first.url, "f", "1")

	must(t, os.RemoveAll("two"))
	mustVendor(t, Vendor{}, "one")
	if left, _ := filepath.Glob("kply_vendor/[^.]*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAlteredContentIsRefusedAndRestored(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t, "a/f", "text", "a/g", "more")
	put(t, "needs", shop.url+"//a")
	mustVendor(t, Vendor{})
	dir, good := onlyMatch(t, "kply_vendor/shop-*"), allFiles(t)
	outside := filepath.Join(t.TempDir(), "f")
	put(t, outside, "text")
	for want, alter := range map[string]func(){
		"a/f was changed":         func() { put(t, dir+"/a/f", "other") },
		"a/new was added":         func() { put(t, dir+"/a/new", "") },
		"a/g is missing":          func() { must(t, os.Remove(dir+"/a/g")) },
		"a/f is not a plain file": func() { must(t, os.Remove(dir+"/a/f")); put(t, dir+"/a/f", "-> "+outside) },
	} {
		alter()
		_, err := readRemote(t.Context(), true, shop.url+"//a", "f")
		wantError(t, err, want)
		_, err = vendor(t.Context(), Vendor{Check: true})
		wantError(t, err, want)
		report, aside := mustVendor(t, Vendor{}), filepath.Join(lock.VendorName, ".set-aside")
		if holdsWork := want != "a/g is missing"; diskpath.IsDir(aside) != holdsWork || (len(report.Notes) == 1) != holdsWork {
			t.Errorf("after %q: set aside: %t, with the notes %q", want, diskpath.IsDir(aside), report.Notes)
		}
		mustVendor(t, Vendor{Check: true})
		must(t, os.RemoveAll(aside))
		if diff := cmp.Diff(good, allFiles(t)); diff != "" {
			t.Fatalf("after %q:\n%s", want, diff)
		}
	}
}

// countdown is a context that is cancelled at the nth time anyone asks.
type countdown struct {
	context.Context
	left *atomic.Int32
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestInterruptionLeavesTheOldStateWhole(t *testing.T) {
	inSandbox(t)
	first, second := newUpstream(t, "f", "old"), newUpstream(t, "f", "old")
	put(t, "needs", first.url+" "+second.url)
	mustVendor(t, Vendor{})
	first.commit(t, "f", "new")
	second.commit(t, "f", "new")
	for steps := int32(0); ; steps++ {
		ctx := countdown{t.Context(), new(atomic.Int32)}
		ctx.left.Store(steps)
		if _, err := vendor(ctx, Vendor{Update: true}); err == nil {
			break
		}
		wantRemote(t, false, first.url, "f", "old")
		wantRemote(t, false, second.url, "f", "old")
	}
	wantRemote(t, false, second.url, "f", "new")
	mustVendor(t, Vendor{Check: true})
}

func TestConcurrentVendorsLoseNothing(t *testing.T) {
	inSandbox(t)
	var trees []string
	for i := range 3 {
		trees = append(trees, fmt.Sprint("tree", i))
		put(t, trees[i]+"/needs", newUpstream(t, "f", trees[i]).url)
	}
	var group errgroup.Group
	for _, tree := range trees {
		group.Go(func() error { _, err := vendor(t.Context(), Vendor{}, tree); return err })
	}
	must(t, group.Wait())
	if report := mustVendor(t, Vendor{Check: true}, trees...); report.Remotes != len(trees) {
		t.Errorf("the lock pins %d remotes", report.Remotes)
	}
}

func TestVendorFolderSurvivesGit(t *testing.T) {
	inSandbox(t)
	shop := newUpstream(t, "v2/f.env", "a\nb\n", "v2/dos", "a\r\n", "v2/.gitignore", "*\n", "v2/x.kply", "x",
		"v2/.gitattributes", "*.txt eol=crlf\n", "v2/shared", "-> ../lib/shared", "lib/shared", "s", "current", "-> v2")
	put(t, "needs", shop.url+"//current")
	put(t, ".gitignore", "*.env\nv2/\n")
	put(t, ".gitattributes", "* text=auto eol=crlf\n")
	mustVendor(t, Vendor{})
	runGit(t, ".", "init")
	runGit(t, ".", "add", ".")
	runGit(t, ".", "commit", "-m", "vendor")
	clone := t.TempDir()
	runGit(t, ".", "clone", "-c", "core.autocrlf=true", "-c", "core.symlinks=false", ".", clone)
	must(t, os.RemoveAll(shop.dir))

	t.Chdir(clone)
	if text, _ := os.ReadFile(lock.FileName); !strings.Contains(string(text), "\r\n") {
		t.Fatal("the checkout has no CRLF")
	}
	for name, want := range map[string]string{"f.env": "a\nb\n", "dos": "a\r\n", ".gitignore": "*\n", "x.kply": "x", "shared": "s"} {
		wantRemote(t, false, shop.url+"//current", name, want)
	}
	mustVendor(t, Vendor{Check: true})
	mustVendor(t, Vendor{})
	if status := runGit(t, ".", "status", "--porcelain"); status != "" {
		t.Errorf("vendoring again changed:\n%s", status)
	}
}

func TestLinksDoNotLeadOutside(t *testing.T) {
	inSandbox(t)
	private := filepath.Join(t.TempDir(), "private")
	put(t, private, "private")
	shop := newUpstream(t, "f", "text", "absolute", "-> "+private, "up", "-> ..", "config", "-> .git/config")
	for _, fetch := range []bool{true, false} {
		if !fetch {
			put(t, "needs", shop.url)
			mustVendor(t, Vendor{})
		}
		wantRemote(t, fetch, shop.url, "f", "text")
		for _, name := range []string{"absolute", "up", "config", ".git"} {
			if _, err := readRemote(t.Context(), fetch, shop.url, name); !snapshot.IsMissing(err) {
				t.Errorf("%s with fetch=%v: got %v", name, fetch, err)
			}
		}
	}

	put(t, lock.FileName, allFiles(t)[lock.FileName]+"    links:\n      out: "+private+"\n")
	_, err := readRemote(t.Context(), false, shop.url, "out")
	wantError(t, err, `link "out" leads to nothing inside`)

	must(t, os.RemoveAll(lock.VendorName))
	put(t, lock.VendorName, "-> "+filepath.Dir(private))
	_, err = vendor(t.Context(), Vendor{})
	wantError(t, err, "must be a folder")
}

func TestFilesArePinnedWithoutTheirCredentials(t *testing.T) {
	inSandbox(t)
	var body atomic.Value
	body.Store("one")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.Path != "/all.yaml" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, body.Load(), r.URL.Query().Get("v"))
	}))
	defer server.Close()
	site := strings.Replace(server.URL, "://", "://me:hunter2@", 1)
	a, b := site+"/all.yaml?token=hunter2&v=a", site+"/all.yaml?token=hunter2&v=b"
	put(t, "needs", a+" "+b)
	mustVendor(t, Vendor{})
	for name, text := range allFiles(t) {
		if name != "needs" && strings.Contains(name+text, "hunter2") {
			t.Errorf("%s holds the password", name)
		}
	}
	body.Store("two")
	for address, want := range map[string]string{a: "onea", b: "oneb"} {
		if got, err := newResolver(false).File(t.Context(), address); string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}

	must(t, os.RemoveAll(lock.VendorName))
	_, err := vendor(t.Context(), Vendor{})
	wantError(t, err, server.URL+"/all.yaml is no longer what kply.lock pins")
	mustVendor(t, Vendor{Update: true})

	_, err = newResolver(true).File(t.Context(), site+"/gone.yaml?token=hunter2")
	wantError(t, err, "cannot fetch "+server.URL+"/gone.yaml: the server answered 404 Not Found")
}

func TestWhereANewLockGoes(t *testing.T) {
	for _, c := range []struct{ tree, from, want string }{
		{"plain/app", ".", "kply.lock"},
		{"../../plain/app", "locked/app", "../../plain/app/kply.lock"},
		{"repo/app", ".", "repo/kply.lock"},
		{".", "locked/app", "../kply.lock"},
	} {
		inSandbox(t)
		shop := newUpstream(t, "f", "text")
		for _, tree := range []string{"plain/app", "repo/app", "locked/app"} {
			put(t, tree+"/needs", shop.url)
		}
		put(t, "locked/"+lock.FileName, "version: 1")
		runGit(t, "repo", "init")
		t.Chdir(c.from)
		if got := mustVendor(t, Vendor{}, c.tree).Lock; filepath.ToSlash(got) != c.want {
			t.Errorf("%s from %s: got %s, want %s", c.tree, c.from, got, c.want)
		}
	}
}

func TestATreeWithNoRemotesLeavesNoFiles(t *testing.T) {
	inSandbox(t)
	put(t, "app/needs", "")
	before := allFiles(t)
	mustVendor(t, Vendor{}, "app")
	if diff := cmp.Diff(before, allFiles(t)); diff != "" {
		t.Error(diff)
	}
}
