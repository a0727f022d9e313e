package loader

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/matchcost"
	"github.com/kply/kply/internal/support/source"
)

// Glob returns, sorted, the files and kustomization folders that an entry of
// resources matches. An entry that is no pattern is returned as it is.
func (d *Dir) Glob(entry settings.Text, rep *diag.Reporter) ([]settings.Text, error) {
	if !isPattern(entry.Value) || filepath.IsAbs(entry.Value) || isURL(entry.Value) || d.resolve(entry.Value).Err == nil {
		return []settings.Text{entry}, nil
	}
	if _, err := path.Match(entry.Value, ""); err != nil {
		return nil, diag.Errorf(entry.At, "%s is neither a path nor a valid pattern", entry.Value)
	}
	matches := []string{"."}
	var search matchcost.Search
	for segment := range strings.SplitSeq(path.Clean(entry.Value), "/") {
		var err error
		matches, err = d.matchSegment(matches, segment, &search)
		if err != nil {
			return nil, diag.At(entry.At, err)
		}
	}
	var entries []settings.Text
	slices.Sort(matches)
	for _, match := range matches {
		if d.mayBeResource(match) {
			entries = append(entries, settings.Text{Value: match, At: entry.At})
		}
	}
	if entries == nil {
		return nil, diag.Errorf(entry.At, "%s matches no file", entry.Value)
	}
	rep.Warn(diag.NotPortable, entry.At, "it does not expand the pattern %s", entry.Value).Hint("list the files one by one")
	return entries, nil
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

func isURL(text string) bool {
	_, isRepo := remoteurl.ParseRepo(text)
	return isRepo || remoteurl.IsFile(text)
}

func (d *Dir) matchSegment(parents []string, segment string, search *matchcost.Search) ([]string, error) {
	var matches []string
	for _, parent := range parents {
		if !isPattern(segment) {
			matches = append(matches, path.Join(parent, segment))
			continue
		}
		dir := d.resolve(parent)
		d.log.Matched(dir.Path, segment)
		children, err := d.files.ReadDir(dir)
		if err != nil && !snapshot.IsMissing(err) {
			return nil, diag.Errorf(source.Pos{}, "cannot search %s: %w", parent, err)
		}
		if err := search.List(parent, children); err != nil {
			return nil, err
		}
		for _, child := range children {
			// As in a shell, hidden names are matched only on purpose.
			if ok, _ := path.Match(segment, child.Name()); ok && (child.Name()[0] != '.' || segment[0] == '.') {
				matches = append(matches, path.Join(parent, child.Name()))
			}
		}
	}
	return matches, nil
}

// mayBeResource leaves out of a pattern's matches what surely was not meant: the
// kustomization itself, and folders that have none. What cannot be read stays,
// so that the build fails and does not go without it.
func (d *Dir) mayBeResource(match string) bool {
	switch found := d.resolve(match); {
	case found.Err != nil:
		return !snapshot.IsMissing(found.Err)
	case found.Path == d.Path():
		return false
	case !found.IsDir():
		return !slices.Contains(settings.FileNames(), path.Base(match))
	}
	return slices.ContainsFunc(settings.FileNames(), func(name string) bool {
		return !snapshot.IsMissing(d.resolve(path.Join(match, name)).Err)
	})
}
