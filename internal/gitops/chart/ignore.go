package chart

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
)

const ignoreFile = ".helmignore"

// ignoreRules are those of a .helmignore. They look like git's, but are not: any
// rule that applies leaves a file out, and one with ! applies to all that it does not match.
type ignoreRules []ignoreRule

type ignoreRule struct {
	pattern                     string
	negated, onlyDirs, anywhere bool
}

func (f folder) readIgnoreRules(ctx context.Context) (ignoreRules, error) {
	rules := ignoreRules{{pattern: "templates/.?*"}}
	if _, err := f.Stat(ignoreFile); err != nil {
		return rules, nil // A chart need not have one.
	}
	text, err := f.bytes(ctx, ignoreFile)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if _, err := path.Match(line, ""); err != nil || strings.Contains(line, "**") {
			return nil, diag.Errorf(f.at, "helm refuses the pattern %q in %s", line, f.Name(ignoreFile))
		}
		var rule ignoreRule
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.onlyDirs = strings.CutSuffix(line, "/")
		rule.pattern, rule.anywhere = strings.TrimPrefix(line, "/"), !strings.Contains(line, "/")
		rules = append(rules, rule)
	}
	return rules, err
}

func (rules ignoreRules) has(name string, isDir bool) bool {
	return slices.ContainsFunc(rules, func(rule ignoreRule) bool {
		subject := name
		if rule.anywhere {
			subject = path.Base(name)
		}
		matches, _ := path.Match(rule.pattern, subject) // The pattern was checked.
		return rule.negated != (matches && (isDir || !rule.onlyDirs))
	})
}
