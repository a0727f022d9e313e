package diag

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/source"
)

// A quoter finds the source lines that messages may show.
//
// It judges by the text alone, because the file may not parse. A line is
// withheld if its document is a Secret or a JSON patch of data, or if its
// top-level section speaks of a Secret, unless the line plainly holds no value.
// So is a replacement's sourceValue, and what is no YAML, such as an env file or a key.
type quoter struct {
	shown map[*source.File][]string
}

func newQuoter() quoter { return quoter{map[*source.File][]string{}} }

func (q quoter) line(f *source.File, number int) string {
	if f == nil {
		return ""
	}
	lines, ok := q.shown[f]
	if !ok {
		lines = f.Lines()
		switch {
		case !containsAny(f.Text, ": ", ":\n", `":`):
			lines = nil
		case containsAny(f.Text, "ecret", "/data", "stringData") || hasUnknownData(lines):
			withholdSecrets(lines)
		}
		q.shown[f] = lines
	}
	if number < 1 || number > len(lines) || strings.Contains(lines[number-1], "sourceValue") || isAssignment(lines[number-1]) {
		return ""
	}
	return lines[number-1]
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isAssignment reports whether a line is one of an env file.
func isAssignment(line string) bool {
	key, _, found := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	return found && !strings.ContainsAny(key, " \t:")
}

// hasUnknownData reports whether lines have data and do not say that it is a
// ConfigMap's. The kind may be misspelt, or in a patch with a target, anything.
func hasUnknownData(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "data:") }) &&
		!slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "ConfigMap") })
}

type secretPatterns struct{ document, section, sectionStart, harmless *regexp.Regexp }

// Compiled on first use, so that start-up does not pay for them.
var patterns = sync.OnceValue(func() secretPatterns {
	return secretPatterns{
		document: regexp.MustCompile(`^\s?["']?(kind["']?\s*:\s*["']?Secret(Generator|List)?\b|stringData\b)|"kind"\s*:\s*"Secret` +
			`|^[\s\[{-]{0,4}(.*,\s*)?["']?path["']?\s*:\s*["']?/(data|stringData)\b`),
		section:      regexp.MustCompile(`(?i:secretGenerator)|kind["']?\s*:\s*["']?Secret|/(data|stringData)\b|stringData`),
		sectionStart: regexp.MustCompile(`^[a-z][A-Za-z0-9]*:\s*$`),
		harmless:     regexp.MustCompile(`^[\s-]*(apiVersion|kind|name|namespace|behavior|op|path):[ \t]+[\w./-]*$|^[\s-]*[A-Za-z]+:\s*$`),
	}
})

// withholdSecrets blanks the lines that could hold a Secret's value.
func withholdSecrets(lines []string) {
	p := patterns()
	isSeparator := func(line string) bool { return strings.HasPrefix(line, "---") }
	for _, document := range splitBefore(lines, isSeparator) {
		if slices.ContainsFunc(document, p.document.MatchString) || hasUnknownData(document) {
			blankValues(document)
			continue
		}
		for _, section := range splitBefore(document, p.sectionStart.MatchString) {
			if slices.ContainsFunc(section, p.section.MatchString) {
				blankValues(section)
			}
		}
	}
}

func blankValues(lines []string) {
	// Under these keys even "name: x" is a value.
	valuesIndent := -1
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if content != "" && indent <= valuesIndent && !strings.HasPrefix(content, "-") {
			valuesIndent = -1
		}
		if valuesIndent >= 0 || !patterns().harmless.MatchString(line) {
			lines[i] = ""
		}
		for _, key := range []string{"data:", "stringData:", "literals:", "value:"} {
			if valuesIndent < 0 && strings.HasPrefix(strings.TrimLeft(content, "- "), key) {
				valuesIndent = len(line) - len(strings.TrimLeft(content, "- "))
			}
		}
	}
}

func splitBefore(lines []string, starts func(string) bool) [][]string {
	var parts [][]string
	from := 0
	for i, line := range lines {
		if starts(line) {
			parts = append(parts, lines[from:i])
			from = i
		}
	}
	return append(parts, lines[from:])
}
