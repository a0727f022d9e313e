package yamlpath

import (
	"errors"
	"slices"
	"strings"
)

// Pattern is a Path that stands for many. A step that ends in * matches all that start as it does,
// and a first step of ** any way down from the root.
type Pattern struct {
	steps      Path
	isAnywhere bool
}

// ParsePattern reads a Pattern, which is written as a Path.
func ParsePattern(text string) (Pattern, error) {
	steps, err := Parse(text)
	if err != nil {
		return Pattern{}, err
	}
	p := Pattern{steps: steps}
	if len(steps) > 0 && steps[0].Key == "**" {
		p = Pattern{steps: steps[1:], isAnywhere: true}
	}
	switch {
	case len(p.steps) == 0:
		return Pattern{}, errors.New("expected the path of a field")
	case slices.ContainsFunc(p.steps, func(s Step) bool { return strings.Contains(strings.TrimSuffix(s.Key, "*"), "*") }):
		return Pattern{}, errors.New("a path takes * only at the end of a key, and ** only as its first step")
	}
	return p, nil
}

// Covers reports whether a path is one that p stands for, or leads on from one.
func (p Pattern) Covers(path Path) bool {
	for ; len(path) >= len(p.steps); path = path[1:] {
		if slices.EqualFunc(p.steps, path[:len(p.steps)], Step.standsFor) {
			return true
		}
		if !p.isAnywhere {
			break
		}
	}
	return false
}

func (s Step) standsFor(other Step) bool {
	if len(s.Selector) > 0 {
		return !slices.ContainsFunc(s.Selector, func(f Field) bool { return !slices.Contains(other.Selector, f) })
	}
	if prefix, isOpen := strings.CutSuffix(s.Key, "*"); isOpen {
		return strings.HasPrefix(other.Key, prefix)
	}
	return s.Key == other.Key
}
