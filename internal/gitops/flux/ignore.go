package flux

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/memo"
)

// IgnoreFile is the name of the files of ignore rules, which may lie in any folder of a source.
const IgnoreFile = lock.SourceIgnore

const alwaysIgnored = ".git/ .gitignore .gitmodules .gitattributes"

// isUsuallyIgnored applies the rules that hold only while a source has none of its own.
// As patterns, they would cost a quarter of a rendering.
func isUsuallyIgnored(segments []string, isDir bool) bool {
	for i, name := range segments {
		switch name {
		case ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml", "codeship-services.yml",
			"codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml":
			return true
		case ".github", ".circleci":
			return isDir || i < len(segments)-1
		}
		extensions := []string{".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".zip"}
		if slices.Contains(extensions, path.Ext(name)) || strings.HasSuffix(name, ".tar.gz") {
			return true
		}
	}
	return false
}

type artifactKey struct {
	tree           *snapshot.Snapshot
	ignore, sparse string
}

// artifact returns a tree as source-controller packs it. ignore and sparse are the source's spec.ignore and spec.sparseCheckout.
func (c *Controller) artifact(run *gitops.Run, tree *snapshot.Snapshot, ignore string, sparse ...string) *snapshot.Snapshot {
	// Rules in any folder turn the usual ones off.
	run.Watch(tree, IgnoreFile)
	return c.artifacts.Get(artifactKey{tree, ignore, strings.Join(sparse, "\n")}, func() (*snapshot.Snapshot, bool) {
		rules := &ignoreRules{
			tree: tree, sparse: sparse, last: patterns(strings.Split(ignore, "\n"), nil),
			always: patterns(strings.Fields(alwaysIgnored), nil),
		}
		rules.hasOwn = sync.OnceValues(rules.searchOwn)
		var answers memo.Results[string, bool]
		return tree.Ignoring(func(name string) (bool, error) {
			return answers.Get(context.Background(), name, func() (bool, error) { return rules.ignores(name) })
		}), true
	})
}

// ignoreRules reads the files of rules only as they are needed, since a cluster may use little of a large repository.
type ignoreRules struct {
	tree         *snapshot.Snapshot
	always, last []gitignore.Pattern
	sparse       []string
	hasOwn       func() (bool, error)
	// byFolder holds the rules of a folder after those of the folders above it.
	byFolder memo.Results[string, []gitignore.Pattern]
}

// ignores takes a name that ends in a slash for a folder's.
func (r *ignoreRules) ignores(name string) (bool, error) {
	name, isDir := strings.CutSuffix(name, "/")
	if !r.isCheckedOut(name) {
		return true, nil
	}
	segments := strings.Split(name, "/")
	rules, err := r.inFolder(path.Dir(name))
	if err != nil {
		return false, err
	}
	// Most sources have no rules of their own, and patterns are slow.
	if strings.Contains(name, ".git") {
		rules = slices.Concat(r.always, rules)
	}
	switch {
	case gitignore.NewMatcher(slices.Concat(rules, r.last)).Match(segments, isDir):
		return true, nil
	case !isUsuallyIgnored(segments, isDir):
		return false, nil
	}
	hasOwn, err := r.hasOwn()
	return !hasOwn && err == nil, err
}

func (r *ignoreRules) isCheckedOut(name string) bool {
	return len(r.sparse) == 0 || slices.ContainsFunc(r.sparse, func(dir string) bool {
		dir = path.Clean("/" + dir)
		return dir == "/" || strings.HasPrefix("/"+name+"/", dir+"/")
	})
}

func (r *ignoreRules) inFolder(dir string) ([]gitignore.Pattern, error) {
	return r.byFolder.Get(context.Background(), dir, func() ([]gitignore.Pattern, error) {
		if dir == "." {
			return r.read(dir, nil)
		}
		above, err := r.inFolder(path.Dir(dir))
		if err != nil {
			return nil, err
		}
		own, err := r.read(dir, strings.Split(dir, "/"))
		return slices.Concat(above, own), err
	})
}

func (r *ignoreRules) read(dir string, domain []string) ([]gitignore.Pattern, error) {
	const largest = 1 << 20
	name := path.Join(dir, IgnoreFile)
	file := r.tree.Resolve(r.tree.Path(name))
	switch {
	case !file.IsFile() || !r.isCheckedOut(name): // There is none, or its whole folder is closed to kply.
		return nil, nil
	case file.Size() > largest:
		return nil, snapshot.Undecided("the source's " + name + " is larger than 1 MiB")
	}
	data, err := r.tree.ReadFile(file.Path)
	if err != nil {
		return nil, snapshot.Undecided(fmt.Sprintf("the source's %s cannot be read: %v", name, err))
	}
	return patterns(strings.Split(string(data), "\n"), domain), nil
}

// searchOwn reports whether the source has any rule. A file that cannot be read matters only if no other has one.
func (r *ignoreRules) searchOwn() (found bool, undecided error) {
	found = len(r.last) > 0
	// A folder that cannot be listed has no rules.
	_ = fs.WalkDir(r.tree.FS(r.tree.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case found:
			return fs.SkipAll
		case err == nil && entry.IsDir():
			own, err := r.read(name, nil)
			found = len(own) > 0
			undecided = cmp.Or(undecided, err)
		}
		return nil
	})
	if found {
		return true, nil
	}
	return false, undecided
}

func patterns(lines, domain []string) []gitignore.Pattern {
	var parsed []gitignore.Pattern
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			parsed = append(parsed, gitignore.ParsePattern(line, domain))
		}
	}
	return parsed
}
