package check

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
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
		isMarked := func(at source.Location) bool {
			lines := files.Get(at.File, func() ([]string, bool) { return markedLines(ctx, at.File), true })
			return at.Line > 0 && at.Line <= len(lines) && isSilenced(lines[:at.Line], d.Code)
		}
		return d.Code != "" && (isMarked(d.Location) || slices.ContainsFunc(d.Related, func(r diag.Related) bool { return isMarked(r.Location) }))
	}
}

// markedLines returns the lines of a file that has the mark. It reads the text again, since that of a generator's file is not kept.
func markedLines(ctx context.Context, path string) []string {
	data, _ := budget.From(ctx).ReadFile(path) // What is no file here has no comments.
	if text := string(data); strings.Contains(text, ignoreMark) {
		return strings.Split(text, "\n")
	}
	return nil
}

// isSilenced looks at the last of some lines, at those that it is nested under, and at the comments just above each.
func isSilenced(lines []string, code diag.Code) bool {
	depth, applies := math.MaxInt, true
	for _, line := range slices.Backward(lines) {
		switch text := strings.TrimSpace(line); {
		case text == "":
			applies = false
		case text != "---" && !strings.HasPrefix(text, "#"):
			applies, depth = depthOf(line) < depth, min(depthOf(line), depth)
		}
		before, after, _ := strings.Cut(line, ignoreMark)
		words := strings.Fields(strings.ReplaceAll(after, ",", " "))
		if applies && strings.HasSuffix(strings.TrimSpace(before), "#") && slices.Contains(words, string(code)) {
			return true
		}
	}
	return false
}

// depthOf puts the dash of an item between its key, which may be indented as far, and its content.
func depthOf(line string) int {
	text := strings.TrimLeft(line, " ")
	depth := 2 * (len(line) - len(text))
	if strings.HasPrefix(text, "-") {
		depth++
	}
	return depth
}
