package chartfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const ignoreFile = ".helmignore"

// maxIgnoreRules bounds the time of trying each on every file.
const maxIgnoreRules = 2000

// ignoreRules are those of a .helmignore. They look like git's, but are not: any
// rule that applies leaves a file out, and one with ! applies to all that it does not match.
type ignoreRules []ignoreRule

type ignoreRule struct {
	pattern                     string
	negated, onlyDirs, anywhere bool
}

func (r *Reader) readIgnoreRules(fsys fs.FS) (ignoreRules, error) {
	rules := ignoreRules{{pattern: "templates/.?*"}}
	info, err := fs.Stat(fsys, ignoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return rules, nil
	}
	if err != nil {
		return nil, err
	}
	text, err := r.readFile(fsys, ignoreFile, info)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		number++
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		_, err := path.Match(line, "")
		if err != nil || strings.Contains(line, "**") {
			return nil, fmt.Errorf("helm refuses the pattern on line %d of the chart's %s", number, ignoreFile)
		}
		rules = append(rules, parseIgnoreRule(line))
	}
	if len(rules) > maxIgnoreRules {
		return nil, fmt.Errorf("the chart's %s has more than %d patterns", ignoreFile, maxIgnoreRules)
	}
	return rules, nil
}

func parseIgnoreRule(line string) ignoreRule {
	var rule ignoreRule
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.onlyDirs = strings.CutSuffix(line, "/")
	rule.anywhere = !strings.Contains(line, "/")
	rule.pattern = strings.TrimPrefix(line, "/")
	return rule
}

func (rules ignoreRules) has(name string, isDir bool) bool {
	base := path.Base(name)
	return slices.ContainsFunc(rules, func(rule ignoreRule) bool {
		subject := name
		if rule.anywhere {
			subject = base
		}
		matches, _ := path.Match(rule.pattern, subject) // The pattern was checked.
		return rule.negated != (matches && (isDir || !rule.onlyDirs))
	})
}
