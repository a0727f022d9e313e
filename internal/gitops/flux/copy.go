package flux

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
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
	tree     *sourcetree.Tree
	from, to string
	exclude  []string
	strategy string
	// asNamed makes to the name of the copy, even if from is a folder.
	asNamed bool
}

// generate makes a tree of copies, once for all the units that use it.
func (c *Controller) generate(ctx context.Context, run *gitops.Run, ref reference, copies []copying) (*sourcetree.Tree, error) {
	key := []byte(ref.String())
	for _, each := range copies {
		base, _ := doublestar.SplitPattern(each.from)
		if !each.isGlob() {
			base = each.from
		}
		run.DependOn(each.tree, base)
		key = fmt.Appendf(key, "\n%p %q %q %q %q", each.tree, each.from, each.to, each.exclude, each.strategy)
	}
	return c.generated.Get(ctx, string(key), func() (_ *sourcetree.Tree, err error) {
		w := treeWriter{run: run, tree: &sourcetree.Tree{
			Label: ref.key() + "//", Originals: map[string]string{}, Ignores: func(string) (bool, error) { return false, nil },
		}}
		if w.tree.Root, err = run.Scratch(ctx); err != nil {
			return nil, err
		}
		for _, each := range copies {
			if err := w.copy(ctx, each); err != nil {
				return nil, diag.At(each.at, err)
			}
		}
		return w.tree, nil
	})
}

func (c copying) isGlob() bool { return !c.asNamed && strings.ContainsAny(c.from, "*?[{") }

// treeWriter fills a tree that is not in use yet.
type treeWriter struct {
	run  *gitops.Run
	tree *sourcetree.Tree
	size int64
}

func (w *treeWriter) copy(ctx context.Context, c copying) error {
	if !slices.Contains([]string{"", "Overwrite", "Merge"}, c.strategy) {
		return gitops.Lackf(c.at, "kply does not copy with the strategy %s", c.strategy).
			Hint("give the artifact's folder with --source " + strings.TrimSuffix(w.tree.Label, "//") + "=DIR")
	}
	base, pattern := path.Clean("./"+c.from), "**"
	if c.isGlob() {
		base, pattern = doublestar.SplitPattern(base)
	}
	matched := false
	err := filepath.WalkDir(c.tree.Path(base), func(file string, entry fs.DirEntry, err error) error {
		name, _ := c.tree.Name(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		below, _ := diskpath.NameIn(c.tree.Path(base), file)
		if !glob.Covers(pattern, below) {
			return nil
		}
		if has, err := c.tree.Has(file, entry); !has {
			return err
		}
		if matched = true; c.excludes(name, below) {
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
	if below == "." && !strings.HasSuffix(c.to, "/") && !diskpath.IsDir(w.tree.Path(c.to)) {
		return c.to
	}
	return path.Join(c.to, path.Base(base), below)
}

func (w *treeWriter) write(c copying, file, name string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if w.size += info.Size(); w.size > maxCopied {
		return fmt.Errorf("the copies come to more than %d MiB", maxCopied>>20)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	target := w.tree.Path(name)
	name, _ = w.tree.Name(target)
	original := w.run.Name(c.tree, file)
	if earlier, err := os.ReadFile(target); err == nil && c.strategy == "Merge" {
		if data, err = mergedYAML(earlier, data); err != nil {
			return fmt.Errorf("cannot merge %s into %s: %w", original, name, err)
		}
		original = w.tree.Label + name // Its lines are now those of neither file.
	}
	w.tree.Originals[name] = original
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return fmt.Errorf("cannot copy %s to %s, which lies below a file", original, name)
	}
	return os.WriteFile(target, data, 0o600)
}
