package workspace

import (
	"math"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// ignoreMark starts a comment that silences the codes after it.
const ignoreMark = "kply:ignore"

// Waiver drops the findings of a code in the files that Path covers, or if that is empty in all.
type Waiver struct {
	Code diag.Code
	// Path is a path or a pattern, absolute or relative to the working folder.
	Path string
}

// waives returns a test for whether one of some Waivers drops a diagnostic.
func waives(files *snapshot.Snapshot, waivers []Waiver) func(diag.Diagnostic) bool {
	paths := make([]glob.Set, len(waivers))
	for i, waiver := range waivers {
		paths[i] = glob.NewSet(files.Home(), waiver.Path)
	}
	return func(d diag.Diagnostic) bool {
		for i, waiver := range waivers {
			if waiver.Code == d.Code && (waiver.Path == "" || d.File != "" && paths[i].Covers(d.File)) {
				return true
			}
		}
		return false
	}
}

// HasIgnoreComment reports whether a comment at one of a diagnostic's places silences it.
func (e *Evaluation) HasIgnoreComment(d diag.Diagnostic) bool {
	isMarked := func(at source.Location) bool {
		lines := e.markedLines(at.File)
		return at.Line > 0 && at.Line <= len(lines) && isSilenced(lines[:at.Line], d.Code)
	}
	isRelatedMarked := func(r diag.Related) bool { return isMarked(r.Location) }
	return d.Code != "" && (isMarked(d.Location) || slices.ContainsFunc(d.Related, isRelatedMarked))
}

// markedLines returns the lines of a file that has the mark. It reads the text again, since that of a generator's file is not kept.
func (e *Evaluation) markedLines(name string) []string {
	return e.ignoreComments.Get(name, func() ([]string, bool) {
		data, _ := e.Files.ReadFile(name) // What is no file here has no comments.
		f, err := yamlread.Decode(new(source.Set), name, data)
		if err != nil || !strings.Contains(f.Text, ignoreMark) {
			return nil, true
		}
		return f.Lines(), true
	})
}

// isSilenced looks at the last of some lines, at those that it is nested under, and at the comments just above each.
func isSilenced(lines []string, code diag.Code) bool {
	depth := math.MaxInt
	applies := true
	for _, line := range slices.Backward(lines) {
		switch text := strings.TrimSpace(line); {
		case text == "":
			applies = false
		case text != "---" && !strings.HasPrefix(text, "#"):
			applies = depthOf(line) < depth
			depth = min(depthOf(line), depth)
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
