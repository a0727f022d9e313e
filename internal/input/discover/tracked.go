package discover

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/git"
)

// Among returns, sorted, the folders of those files that are kustomizations
// under one of the roots, and are not vendored.
func Among(files, roots []string) []string {
	var dirs []string
	names := settings.FileNames()
	for _, file := range files {
		dir := filepath.Dir(file)
		if slices.Contains(names, filepath.Base(file)) && slices.ContainsFunc(roots, func(root string) bool {
			below, inside := diskpath.NameIn(root, dir)
			return inside && !slices.Contains(strings.Split(below, "/"), remote.VendorName)
		}) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Hidden returns the kustomizations in hidden folders under root that git tracks.
// That tells a team's .deploy from a tool's .cache. Outside a repository there are none.
func Hidden(ctx context.Context, root string) []string {
	if !hasHiddenFolder(root) {
		return nil // A run may have hundreds of roots, and git is slow to start.
	}
	files, _ := git.Command{Dir: root}.List(ctx, "ls-files", "-z", "--", ":(glob)**/.*/**")
	for i, file := range files {
		files[i] = filepath.Join(root, file)
	}
	return slices.DeleteFunc(Among(files, []string{root}), IsGone)
}

func hasHiddenFolder(root string) (found bool) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error { // Search reports the errors.
		if found = err == nil && name != "." && isHiddenFolder(entry); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isHiddenFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && strings.HasPrefix(entry.Name(), ".")
}
