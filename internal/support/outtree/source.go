package outtree

import (
	"slices"
	"strings"
)

// Source is what a run makes its outputs from: the entries of a cluster, or the folder where builds start.
type Source struct {
	// Repository tells it from others, if that is known.
	Repository string
	// Paths start at the top of the repository.
	Paths []string
	// Exists reports whether the repository has such a path.
	Exists func(path string) bool
}

// isGone reports whether this run shows that a path of an origin is no more.
func (s Source) isGone(from origin, path string) bool {
	return from.Repository == s.Repository && !s.Exists(path)
}

// overlaps reports whether a path is one of the run's, lies in one, or holds one.
func (s Source) overlaps(path string) bool {
	return slices.ContainsFunc(s.Paths, func(own string) bool { return holds(own, path) || holds(path, own) })
}

func (s Source) covers(path string) bool {
	return slices.ContainsFunc(s.Paths, func(own string) bool { return own == path })
}

func holds(dir, path string) bool {
	return dir == path || dir != "." && strings.HasPrefix(path, dir+"/")
}

// mayReplace reports whether an output was made from this Source, at least in part, or from one that is gone.
func (s Source) mayReplace(from origin) bool {
	return slices.ContainsFunc(from.Paths, s.overlaps) || s.hasSeenAll(from)
}

// hasSeenAll reports whether this run has looked at all that is left of an origin.
func (s Source) hasSeenAll(from origin) bool {
	return !slices.ContainsFunc(from.Paths, func(path string) bool { return !s.covers(path) && !s.isGone(from, path) })
}
