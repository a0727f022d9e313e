package appset

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// adviseOnTypo is for a pattern that matches nothing. That may be meant for the day when it does, unless
// it would match one of some paths but for a typo in one of its names.
func (s *set) adviseOnTypo(at source.Pos, p pattern, paths []string) {
	written := strings.Split(p.text, "/")
	for _, name := range paths {
		for segment := range strings.SplitSeq(name, "/") {
			i := slices.IndexFunc(written, func(each string) bool { return diag.IsTypo(each, segment) })
			if i < 0 {
				continue
			}
			meant := pattern{p.syntax, path.Join(slices.Replace(slices.Clone(written), i, i+1, segment)...)}
			if meant.matches(name) {
				s.run.Advice.Warn(diag.IgnoredSetting, at, "this pattern matches nothing").Hint(fmt.Sprintf("did you mean %q?", meant.text))
				return
			}
		}
	}
}

// alike returns the paths that a pattern's search has passed over, or would have found from a folder of nearly the same name.
func (s *set) alike(ctx context.Context, spec gitSpec, root *gitops.Folder, p pattern) []string {
	if root == nil {
		return nil
	}
	segments := strings.Split(p.text, "/")
	isFixed := true
	for i, segment := range segments {
		isFixed = isFixed && !strings.ContainsAny(segment, "*?[{")
		switch {
		case isFixed:
			segments[i] = nameIn(root, path.Join(".", path.Join(segments[:i]...)), segment)
		case segment != "**":
			segments[i] = "*"
		}
	}
	_, names, _ := s.search(ctx, spec, pattern{p.syntax, path.Join(segments...)}) // What cannot be searched gives no hint.
	return names
}

// nameIn returns what a name is a typo for, if a folder has that and not the name.
// It lists the folder only then, since the unit depends on that.
func nameIn(root *gitops.Folder, dir, name string) string {
	if _, err := fs.Stat(root.FS(), path.Join(dir, name)); err == nil {
		return name
	}
	entries, _ := root.Entries(dir)
	for _, entry := range entries {
		if diag.IsTypo(name, entry.Name()) {
			return entry.Name()
		}
	}
	return name
}
