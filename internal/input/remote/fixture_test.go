package remote_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/vendoring"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/testing/peer"
)

type (
	Vendor = vendoring.Vendor
	Report = vendoring.Report
)

// inSandbox moves the test into an empty folder, with a cache, a home and a git
// configuration of its own.
func inSandbox(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("KPLY_CACHE", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HELM_CONFIG_HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REPOSITORY_CONFIG", "")
	t.Setenv("HELM_REGISTRY_CONFIG", "")
	config := filepath.Join(t.TempDir(), "gitconfig")
	put(t, config, "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
}

func put(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	if target, isLink := strings.CutPrefix(text, "-> "); isLink {
		must(t, os.Symlink(target, name))
		return
	}
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command(peer.Require(t, "git"), append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// upstream is a git repository that a test serves by file://.
type upstream struct{ dir, url string }

// newUpstream commits alternating names and texts. A text "-> x" makes a link.
func newUpstream(t *testing.T, files ...string) upstream {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "shop")
	must(t, os.Mkdir(dir, 0o777))
	runGit(t, dir, "init")
	u := upstream{dir, "file://" + filepath.ToSlash(dir)}
	u.commit(t, files...)
	return u
}

func (u upstream) commit(t *testing.T, files ...string) string {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		put(t, filepath.Join(u.dir, files[i]), files[i+1])
	}
	runGit(t, u.dir, "add", "--force", ".")
	runGit(t, u.dir, "commit", "--allow-empty", "-m", "change")
	return runGit(t, u.dir, "rev-parse", "HEAD")
}

// walkNeeds stands in for a build. A tree is a folder with a file "needs" of
// URLs, and it reads the whole folder that each git URL names.
func walkNeeds(ctx context.Context, tree string, r *remote.Resolver) (read []string, err error) {
	needs, err := os.ReadFile(filepath.Join(tree, "needs"))
	if err != nil {
		return nil, err
	}
	for entry := range strings.FieldsSeq(string(needs)) {
		if remoteurl.IsFile(entry) {
			_, err = r.File(ctx, entry)
		} else {
			repo, _ := remoteurl.ParseRepo(entry)
			var files *snapshot.Snapshot
			if files, err = r.Repo(ctx, repo); err == nil {
				found := files.Resolve(files.Path(repo.Path))
				err = found.Err
				read = append(read, found.Path, files.Path(repo.Path))
			}
		}
		if err != nil {
			return read, err
		}
	}
	return read, nil
}

func vendor(ctx context.Context, v Vendor, trees ...string) ([]Report, error) {
	v.IsTree = func(dir string) bool { _, err := os.Stat(filepath.Join(dir, "needs")); return err == nil }
	v.FindTrees = func(context.Context, string) []string { return nil }
	v.Files = disk()
	defer v.Files.Close()
	if v.Walk == nil {
		v.Walk = walkNeeds
	}
	return v.Run(ctx, trees)
}

func mustVendor(t *testing.T, v Vendor, trees ...string) Report {
	t.Helper()
	reports, err := vendor(t.Context(), v, trees...)
	must(t, err)
	return reports[0]
}

func disk() *snapshot.Snapshot {
	files, err := snapshot.Disk(snapshot.Options{})
	if err != nil {
		panic(err)
	}
	return files
}

// newResolver returns one for the working folder, which knows nothing yet.
func newResolver(mayFetch bool) *remote.Resolver {
	session := &remote.Session{Files: disk()}
	if mayFetch {
		session.Fetcher = fetch.New()
	}
	return session.Resolver(".")
}

// readRemote returns a file of the folder that a git URL names, as a new build sees it.
func readRemote(ctx context.Context, mayFetch bool, entry, name string) (string, error) {
	repo, _ := remoteurl.ParseRepo(entry)
	files, err := newResolver(mayFetch).Repo(ctx, repo)
	if err != nil {
		return "", err
	}
	data, err := files.ReadFile(files.Path(repo.Path + "/" + name))
	return string(data), err
}

func wantRemote(t *testing.T, mayFetch bool, entry, name, want string) {
	t.Helper()
	if got, err := readRemote(t.Context(), mayFetch, entry, name); got != want || err != nil {
		t.Fatalf("%s of %s: got %q and %v, want %q", name, entry, got, err, want)
	}
}

// allFiles returns every file under the working folder.
func allFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		files[name] = string(data)
		return err
	}))
	return files
}

// onlyMatch returns the one path that a pattern matches.
func onlyMatch(t *testing.T, pattern string) string {
	t.Helper()
	matches, _ := filepath.Glob(pattern)
	if len(matches) != 1 {
		t.Fatalf("%s matches %v", pattern, matches)
	}
	return matches[0]
}
