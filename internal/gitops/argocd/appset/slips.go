package appset

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// adviseOnSlip is for a pattern that matches nothing. That may be meant for the day when it does, unless
// it would match one of some paths but for a slip in one of its names.
func (s *set) adviseOnSlip(at source.Pos, p pattern, paths []string) {
	written := strings.Split(p.text, "/")
	for _, name := range paths {
		for segment := range strings.SplitSeq(name, "/") {
			i := slices.IndexFunc(written, func(each string) bool { return diag.IsSlip(each, segment) })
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

// alike returns the paths that a pattern's search has passed over.
func (s *set) alike(ctx context.Context, spec gitSpec, p pattern) []string {
	segments := strings.Split(p.text, "/")
	first := slices.IndexFunc(segments, func(segment string) bool { return strings.ContainsAny(segment, "*?[{") })
	if first < 0 {
		return nil
	}
	for i := first; i < len(segments); i++ {
		if segments[i] != "**" {
			segments[i] = "*"
		}
	}
	_, names, _ := s.search(ctx, spec, pattern{p.syntax, path.Join(segments...)}) // What cannot be searched gives no hint.
	return names
}
