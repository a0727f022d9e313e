package flux

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/yaml/yamlread"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/source"
)

// maxCopied is how many bytes one tree of copies may come to.
const maxCopied = 256 << 20

// copyRule is an entry of an artifact's copy.
type copyRule struct {
	At       source.Pos `key:"-"`
	From, To settings.Text
	Exclude  []settings.Text
	Strategy settings.Text
}

// copying is one cp from a source into a new tree. from may be a glob.
type copying struct {
	at       source.Pos
	tree     *snapshot.Snapshot
	from, to string
	exclude  []string
	strategy string
	// asNamed makes to the name of the copy, even if from is a folder.
	asNamed bool
}

// generate makes a tree of copies, once for all the units that use it.
func (c *Controller) generate(ctx context.Context, run *gitops.Run, ref reference, copies []copying) (*snapshot.Snapshot, error) {
	key := []byte(ref.String())
	for _, each := range copies {
		base, _ := doublestar.SplitPattern(each.from)
		if !each.isGlob() {
			base = each.from
		}
		run.DependOn(each.tree, base)
		key = fmt.Appendf(key, "\n%p %q %q %q %q", each.tree, each.from, each.to, each.exclude, each.strategy)
	}
	return c.generated.Get(ctx, string(key), func() (*snapshot.Snapshot, error) {
		// No folder on disk has such a path, so nothing that is read from it passes for a file of the repository.
		root := filepath.Join(string(filepath.Separator)+"(artifacts)", url.PathEscape(ref.Namespace.Value), url.PathEscape(ref.key()))
		w := treeWriter{key: ref.key(), files: run.Assemble(root, ref.key()+"//")}
		for _, each := range copies {
			if err := w.copy(ctx, each); err != nil {
				return nil, diag.At(each.at, err)
			}
		}
		return w.files.View().Ignoring(func(string) (bool, error) { return false, nil }), nil
	})
}

func (c copying) isGlob() bool { return !c.asNamed && strings.ContainsAny(c.from, "*?[{") }

// treeWriter fills a tree that is not in use yet.
type treeWriter struct {
	// key is what --source takes for the tree.
	key   string
	files *snapshot.Assembly
	size  int64
}

func (w *treeWriter) copy(ctx context.Context, c copying) error {
	if !slices.Contains([]string{"", "Overwrite", "Merge"}, c.strategy) {
		return gitops.Lackf(c.at, "kply does not copy with the strategy %s", c.strategy).
			Hint("give the artifact's folder with --source " + w.key + "=DIR")
	}
	base := path.Clean("./" + c.from)
	pattern := "**"
	if c.isGlob() {
		base, pattern = doublestar.SplitPattern(base)
	}
	matched := false
	err := c.tree.Walk(c.tree.Path(base), func(file string, entry fs.DirEntry, err error) error {
		name, _ := c.tree.FromRoot(file)
		switch {
		case snapshot.IsMissing(err):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case !entry.Type().IsRegular():
			return nil
		}
		below, _ := snapshot.Within(c.tree.Path(base), file)
		below = filepath.ToSlash(below)
		if !glob.Covers(pattern, below) {
			return nil
		}
		matched = true
		if c.excludes(name, below) {
			return nil
		}
		return w.write(c, file, w.destination(c, base, below))
	})
	if err == nil && !matched {
		return fmt.Errorf("%s matches no file of the source", c.from)
	}
	return err
}

// excludes tries each pattern on the name in the source, and on the name below the start of from.
func (c copying) excludes(name, below string) bool {
	return slices.ContainsFunc(c.exclude, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return glob.Covers(pattern, name) || glob.Covers(pattern, below)
	})
}

// destination follows cp: a folder goes into to, and so does a file if to is a folder.
func (w *treeWriter) destination(c copying, base, below string) string {
	if c.isGlob() || c.asNamed {
		return path.Join(c.to, below)
	}
	if below == "." && !strings.HasSuffix(c.to, "/") && !w.files.IsDir(c.to) {
		return c.to
	}
	return path.Join(c.to, path.Base(base), below)
}

func (w *treeWriter) write(c copying, file, name string) error {
	found := c.tree.Resolve(file)
	w.size += found.Size()
	if w.size > maxCopied {
		return fmt.Errorf("the copies come to more than %d MiB", maxCopied>>20)
	}
	if c.strategy == "Merge" {
		if earlier, err := w.files.ReadFile(name); err == nil {
			return w.merge(c, file, name, earlier)
		}
	}
	if err := w.files.Copy(name, c.tree, found); err != nil {
		return fmt.Errorf("cannot copy %s: %w", c.tree.Name(file), err)
	}
	return nil
}

func (w *treeWriter) merge(c copying, file, name string, earlier []byte) error {
	data, err := c.tree.ReadFile(file)
	if err == nil {
		data, err = mergedYAML(earlier, data)
	}
	if err != nil {
		return fmt.Errorf("cannot merge %s into %s: %w", c.tree.Name(file), name, err)
	}
	return w.files.Write(name, string(data))
}

// mergedYAML merges two files as Helm merges values.
func mergedYAML(below, above []byte) ([]byte, error) {
	merged := values.Map{}
	for _, data := range [][]byte{below, above} {
		text, err := yamlread.Decode(new(source.Set), "", slices.Clone(data))
		var over values.Map
		if err == nil {
			over, err = values.Read(text, new(diag.Reporter).Spending(budget.New(budget.Aside)))
		}
		if err != nil {
			return nil, errors.New("both must be YAML maps")
		}
		merged = merged.Overlaid(over)
	}
	return sigsyaml.Marshal(merged.Plain(nil))
}
