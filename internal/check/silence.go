package check

import (
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/memo"
)

// ignoreMark starts a comment that silences the codes after it.
const ignoreMark = "kply:ignore"

// Rule drops the findings of a code in the files that Path covers, or if that is empty in all.
type Rule struct {
	Code diag.Code
	// Path is a path or a pattern, absolute or relative to the working folder.
	Path string
}

// Silencer returns a test for whether a rule or a comment silences a warning or a note.
func Silencer(ctx context.Context, rules []Rule) func(diag.Diagnostic) bool {
	paths := make([]glob.Set, len(rules))
	for i, rule := range rules {
		paths[i] = glob.NewSet(rule.Path)
	}
	var files memo.Map[string, []string]
	return func(d diag.Diagnostic) bool {
		for i, rule := range rules {
			if rule.Code == d.Code && (rule.Path == "" || d.File != "" && paths[i].Covers(d.File)) {
				return true
			}
		}
		// The text is read again, since that of a generator's file is not kept.
		lines := files.Get(d.File, func() ([]string, bool) {
			data, _ := budget.From(ctx).ReadFile(d.File) // What is no file here has no comments.
			if text := string(data); strings.Contains(text, ignoreMark) {
				return strings.Split(text, "\n"), true
			}
			return nil, true
		})
		return d.Code != "" && d.Line > 0 && d.Line <= len(lines) && isSilenced(lines[:d.Line], d.Code)
	}
}

// isSilenced looks at the last of some lines, and at the lines of comment just above it.
func isSilenced(lines []string, code diag.Code) bool {
	for i, line := range slices.Backward(lines) {
		if i < len(lines)-1 && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			break
		}
		before, after, _ := strings.Cut(line, ignoreMark)
		words := strings.Fields(strings.ReplaceAll(after, ",", " "))
		if strings.HasSuffix(strings.TrimSpace(before), "#") && slices.Contains(words, string(code)) {
			return true
		}
	}
	return false
}
