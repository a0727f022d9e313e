package flux

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/support/memo"
)

// IgnoreFile is the name of the files of ignore rules, which may lie in any folder of a source.
const IgnoreFile = remote.SourceIgnore

const alwaysIgnored = ".git/ .gitignore .gitmodules .gitattributes"

// isUsuallyIgnored applies the rules that hold only while a source has none of its own.
// As patterns, they would cost a quarter of a rendering.
func isUsuallyIgnored(segments []string, isDir bool) bool {
	for i, name := range segments {
		switch name {
		case ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml", "codeship-services.yml", "codeship-steps.yml",
			".goreleaser.yml", ".sops.yaml", ".flux.yaml":
			return true
		case ".github", ".circleci":
			return isDir || i < len(segments)-1
		}
		if slices.Contains([]string{".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".zip"}, path.Ext(name)) || strings.HasSuffix(name, ".tar.gz") {
			return true
		}
	}
	return false
}

type artifactKey struct {
	tree           *sourcetree.Tree
	ignore, sparse string
}

// artifact returns a tree as source-controller packs it. ignore and sparse are the source's spec.ignore and spec.sparseCheckout.
func (c *Controller) artifact(tree *sourcetree.Tree, ignore string, sparse ...string) *sourcetree.Tree {
	return c.artifacts.Get(artifactKey{tree, ignore, strings.Join(sparse, "\n")}, func() (*sourcetree.Tree, bool) {
		rules := &ignoreRules{
			tree: tree, sparse: sparse, last: patterns(strings.Split(ignore, "\n"), nil),
			always: patterns(strings.Fields(alwaysIgnored), nil),
		}
		rules.hasOwn = sync.OnceValue(rules.searchOwn)
		packed := *tree
		var answers memo.Map[string, bool]
		packed.Ignores = func(name string) bool {
			return answers.Get(name, func() (bool, bool) { return rules.ignores(name), true })
		}
		return &packed, true
	})
}

// ignoreRules reads the files of rules only as they are needed, since a cluster may use little of a large repository.
type ignoreRules struct {
	tree         *sourcetree.Tree
	always, last []gitignore.Pattern
	sparse       []string
	hasOwn       func() bool
	// byFolder holds the rules of a folder after those of the folders above it.
	byFolder memo.Map[string, []gitignore.Pattern]
}

// ignores takes a name that ends in a slash for a folder's.
func (r *ignoreRules) ignores(name string) bool {
	name, isDir := strings.CutSuffix(name, "/")
	segments := strings.Split(name, "/")
	return !r.isCheckedOut(name) || gitignore.NewMatcher(slices.Concat(r.inFolder(path.Dir(name)), r.last)).Match(segments, isDir) ||
		isUsuallyIgnored(segments, isDir) && !r.hasOwn()
}

func (r *ignoreRules) isCheckedOut(name string) bool {
	return len(r.sparse) == 0 || slices.ContainsFunc(r.sparse, func(dir string) bool {
		dir = path.Clean("/" + dir)
		return dir == "/" || strings.HasPrefix("/"+name+"/", dir+"/")
	})
}

func (r *ignoreRules) inFolder(dir string) []gitignore.Pattern {
	return r.byFolder.Get(dir, func() ([]gitignore.Pattern, bool) {
		if dir == "." {
			return slices.Concat(r.always, r.read(dir, nil)), true
		}
		return slices.Concat(r.inFolder(path.Dir(dir)), r.read(dir, strings.Split(dir, "/"))), true
	})
}

func (r *ignoreRules) read(dir string, domain []string) []gitignore.Pattern {
	const largest = 1 << 20
	name := path.Join(dir, IgnoreFile)
	file := r.tree.Path(name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest || !r.isCheckedOut(name) {
		return nil
	}
	data, _ := os.ReadFile(file) // source-controller too passes over a file that it cannot open.
	return patterns(strings.Split(string(data), "\n"), domain)
}

func (r *ignoreRules) searchOwn() bool {
	found := len(r.last) > 0
	_ = fs.WalkDir(os.DirFS(r.tree.Root), ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be read has no rules.
		switch {
		case found:
			return fs.SkipAll
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err == nil && entry.IsDir():
			found = len(r.read(name, nil)) > 0
		}
		return nil
	})
	return found
}

func patterns(lines, domain []string) []gitignore.Pattern {
	var parsed []gitignore.Pattern
	for _, line := range lines {
		if line = strings.TrimSuffix(line, "\r"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			parsed = append(parsed, gitignore.ParsePattern(line, domain))
		}
	}
	return parsed
}
