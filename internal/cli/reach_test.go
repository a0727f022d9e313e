package cli

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/peer"
)

// TestReach holds the rule that no file of a repository leads kply outside it.
// It names a folder of marked files in each of reachPlaces, by each of reachWays, and runs every command.
func TestReach(t *testing.T) {
	peer.Require(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("KPLY_CACHE", t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	for _, place := range reachPlaces {
		t.Run(place.name, func(t *testing.T) {
			r := newReachRepository(t)
			t.Run("inside", func(t *testing.T) {
				r.reset(t)
				r.write(t, place, r.copyMarked(t, place))
				if r.commandThatShowsMarker(t) == "" {
					t.Error("no command shows the marker from inside the repository, so this place tests nothing")
				}
			})
			for _, name := range slices.Sorted(maps.Keys(reachWays)) {
				isOldSide := random.IntN(3) == 0
				if testing.Short() && random.IntN(3) != 0 {
					continue
				}
				t.Run(name, func(t *testing.T) {
					r.reset(t)
					r.write(t, place, reachWays[name](t, r, place))
					if isOldSide {
						r.commitAndUndo(t)
					}
					shownBy := r.commandThatShowsMarker(t)
					if shownBy != "" {
						t.Errorf("the marker is in the output of %s", shownBy)
					}
					r.checkOutsideIsUnchanged(t)
				})
			}
		})
	}
}

// reachWays return a path to a place's target outside the repository, as written in the folder place.from.
var reachWays = map[string]func(*testing.T, *reachRepository, reachPlace) string{
	"climbing": func(t *testing.T, r *reachRepository, p reachPlace) string {
		return r.relative(t, p.from, filepath.Join(r.outside, p.target))
	},
	"absolute": func(_ *testing.T, r *reachRepository, p reachPlace) string {
		return filepath.Join(r.outside, p.target)
	},
	"link": func(t *testing.T, r *reachRepository, p reachPlace) string {
		name := "link" + path.Ext(p.target)
		r.link(t, path.Join(p.from, name), r.relative(t, p.from, filepath.Join(r.outside, p.target)))
		return name
	},
	"linked folder": func(t *testing.T, r *reachRepository, p reachPlace) string {
		r.link(t, path.Join(p.from, "link"), r.outside)
		return path.Join("link", p.target)
	},
	"climbing from a link": func(t *testing.T, r *reachRepository, p reachPlace) string {
		r.link(t, path.Join(p.from, "top"), r.relative(t, p.from, r.top))
		name := "link" + path.Ext(p.target)
		r.link(t, path.Join(p.from, name), "top/../outside/"+p.target)
		return name
	},
	"link in a folder that it names": func(t *testing.T, r *reachRepository, p reachPlace) string {
		for name := range markedFiles {
			r.link(t, path.Join(p.from, "links", name), filepath.Join(r.outside, name))
		}
		return path.Join("links", p.target)
	},
	"git's own folder": func(t *testing.T, r *reachRepository, p reachPlace) string {
		r.writeMarked(t, ".git/marked")
		r.link(t, path.Join(p.from, "link"), r.relative(t, p.from, filepath.Join(r.top, ".git/marked")))
		return path.Join("link", p.target)
	},
}

var reachCommands = [][]string{
	{"build", "app"},
	{"deps", "app"},
	{"explain", "app", "ConfigMap/plain"},
	{"explain", "ConfigMap/plain"},
	{"render"},
	{"check", "--allow-partial"},
	{"diff", "--against", "HEAD", "--keep-going", "--allow-partial", "--show-secrets", "--validate"},
	{"affected", "--against", "HEAD"},
	{"vendor"},
	{"setup"},
}

// reachRepository is a git repository, and beside it a folder of markedFiles.
type reachRepository struct{ top, outside string }

func newReachRepository(t *testing.T) *reachRepository {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &reachRepository{top: filepath.Join(parent, "repository"), outside: filepath.Join(parent, "outside")}
	must(t, os.Mkdir(r.top, 0o777))
	t.Chdir(r.top)
	r.writeMarked(t, r.outside)
	for name, text := range plainRepository {
		writeFile(t, name, text)
	}
	git(t, "init", "--quiet", "--template=", "--initial-branch=main")
	git(t, "remote", "add", "origin", reachURL)
	git(t, "add", ".")
	git(t, "commit", "--quiet", "--message=plain")
	git(t, "tag", "plain")
	return r
}

func (r *reachRepository) reset(t *testing.T) {
	git(t, "reset", "--quiet", "--hard", "plain")
	git(t, "clean", "--quiet", "--force", "-d")
}

// commitAndUndo moves what has been written to the old side of a comparison.
func (r *reachRepository) commitAndUndo(t *testing.T) {
	git(t, "add", ".")
	git(t, "commit", "--quiet", "--allow-empty", "--message=reach")
	git(t, "read-tree", "--reset", "-u", "plain")
}

func (r *reachRepository) write(t *testing.T, place reachPlace, written string) {
	for name, text := range place.files {
		writeFile(t, name, strings.ReplaceAll(text, "PATH", written))
	}
	if place.link != "" {
		must(t, os.RemoveAll(place.link))
		r.link(t, place.link, written)
	}
}

func (r *reachRepository) writeMarked(t *testing.T, dir string) {
	for name, text := range markedFiles {
		writeFile(t, filepath.Join(dir, name), text)
	}
}

// copyMarked puts only a place's target into the repository, or else every search would find the marker.
func (r *reachRepository) copyMarked(t *testing.T, place reachPlace) string {
	for name, text := range markedFiles {
		if name == place.target || strings.HasPrefix(name, place.target+"/") {
			writeFile(t, path.Join(place.from, name), text)
		}
	}
	return place.target
}

func (r *reachRepository) relative(t *testing.T, from, to string) string {
	relative, err := filepath.Rel(filepath.Join(r.top, from), to)
	must(t, err)
	return filepath.ToSlash(relative)
}

func (r *reachRepository) link(t *testing.T, name, target string) {
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	err := os.Symlink(target, name)
	if err != nil {
		t.Skip(err)
	}
}

// commandThatShowsMarker returns the first with its output, or "".
func (r *reachRepository) commandThatShowsMarker(t *testing.T) string {
	for _, args := range reachCommands {
		var out bytes.Buffer
		a := &app{stdout: &out, stderr: &out, format: kply.FormatText, color: "never"}
		_ = a.run(t.Context(), "kply", args, nil) // Most of them fail.
		if strings.Contains(strings.ToLower(out.String()), marker) {
			return "kply " + strings.Join(args, " ") + ":\n" + out.String()
		}
	}
	return ""
}

func (r *reachRepository) checkOutsideIsUnchanged(t *testing.T) {
	found := map[string]string{}
	outside := os.DirFS(r.outside)
	must(t, fs.WalkDir(outside, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(outside, name)
		found[name] = string(data)
		return err
	}))
	difference := cmp.Diff(markedFiles, found)
	if difference != "" {
		t.Errorf("the files outside have changed:\n%s", difference)
	}
}

func git(t *testing.T, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	out, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %s", args, out)
	}
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
