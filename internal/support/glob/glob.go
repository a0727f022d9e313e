// Package glob matches paths against patterns in which * stays within one name and ** spans any number.
package glob

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether a pattern matches a name, or a folder above it. Both have slashes.
func Covers(pattern, name string) bool {
	for ; !doublestar.MatchUnvalidated(pattern, name); name = path.Dir(name) {
		if above := path.Dir(name); above == name || above == "." {
			return false
		}
	}
	return true
}

// Join returns a pattern that starts at a folder, whose own name may hold any character.
func Join(dir, pattern string) string {
	if filepath.IsAbs(pattern) {
		return filepath.ToSlash(pattern)
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	return path.Join(escape.Replace(filepath.ToSlash(dir)), filepath.ToSlash(pattern))
}

// Set is some patterns. Those that are relative start at a folder, as do the paths that are tried on them.
type Set struct {
	dir      string
	patterns []string
}

// NewSet returns a Set that starts at an absolute folder.
func NewSet(dir string, patterns ...string) Set {
	s := Set{dir: dir}
	for _, pattern := range patterns {
		s.patterns = append(s.patterns, Join(s.dir, pattern))
	}
	return s
}

// Covers reports whether one of the patterns covers a path.
func (s Set) Covers(path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	return slices.ContainsFunc(s.patterns, func(pattern string) bool { return Covers(pattern, filepath.ToSlash(path)) })
}
