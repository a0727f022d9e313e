package diag

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/source"
)

// quotableLines returns the lines of a file, with those blanked that messages may not show.
//
// It judges by the text alone, because the file may not parse. A line is
// withheld if its document is a Secret or a JSON patch of data, or if its
// top-level section speaks of a Secret or has literals that may be one's, unless the
// line plainly holds no value. So is a replacement's sourceValue, a value under a
// key such as password, and what is no YAML, such as an env file or a key.
func quotableLines(f *source.File) []string {
	if strings.Count(f.Text, "\n") > maxQuotedLines {
		return nil
	}
	lines := f.Lines()
	switch {
	case !slices.ContainsFunc(lines, isYAMLEntry):
		return nil
	case containsAny(f.Text, "ecret", "ECRET", "/data", "stringData", "iteral", "=") || hasUnknownData(lines):
		withholdSecrets(lines)
	}
	return lines
}

// maxQuotedLines keeps the refusal of a huge file quick and small.
const maxQuotedLines = 1 << 20

// quoted returns a source line, if a message may show it.
func quoted(f *source.File, number int) string {
	if f == nil {
		return ""
	}
	lines := f.Quotable(quotableLines)
	if number < 1 || number > len(lines) || hasSecretValue(lines[number-1]) {
		return ""
	}
	return lines[number-1]
}

func hasSecretValue(line string) bool {
	// The pattern is slow, and needs one of these.
	return containsAny(strings.ToLower(line), "sourcevalue", "=", "passw", "token", "secret", "key") && patterns().value.MatchString(line)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isYAMLEntry reports whether a line has a key, and is neither a comment nor one of an env file.
func isYAMLEntry(line string) bool {
	key, _, _ := strings.Cut(line+" ", "=")
	return !strings.HasPrefix(strings.TrimSpace(key), "#") && containsAny(key, ": ", `":`)
}

// hasUnknownLiterals reports whether lines have a generator's literals and do not
// start by saying that they are a ConfigMap's. The generator's key may be misspelt.
func hasUnknownLiterals(lines []string) bool {
	// The pattern is slow, and needs one of these.
	first := slices.IndexFunc(lines, func(line string) bool {
		return containsAny(strings.ToLower(line), "literal", "=") && patterns().literals.MatchString(line)
	})
	if first < 0 {
		return false
	}
	for _, line := range slices.Backward(lines[:first+1]) {
		if line != "" && !strings.ContainsAny(line[:1], " \t-#") {
			return !containsAny(strings.ToLower(line), "configmap", "spec:", "patch")
		}
	}
	return true
}

// hasUnknownData reports whether lines have data and do not say that it is a
// ConfigMap's. The kind may be misspelt, or in a patch with a target, anything.
func hasUnknownData(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "data:") }) &&
		!slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "ConfigMap") })
}

type secretPatterns struct{ document, section, sectionStart, literals, value, harmless *regexp.Regexp }

// Compiled on first use, so that start-up does not pay for them.
var patterns = sync.OnceValue(func() secretPatterns {
	return secretPatterns{
		document: regexp.MustCompile(`^\s?["']?(kind["']?\s*:\s*["']?Secret(Generator|List)?\b|stringData\b)|"kind"\s*:\s*"Secret` +
			`|^[\s\[{-]{0,4}(.*,\s*)?["']?path["']?\s*:\s*["']?/(data|stringData)\b`),
		section:      regexp.MustCompile(`(?i:se\w{2,5}[_ -]?gen)|kind["']?\s*:\s*["']?Secret|/(data|stringData)\b|stringData`),
		sectionStart: regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*:\s*$`),
		literals:     regexp.MustCompile(`(?i)\bliterals?\b|^\s*-\s+["']?[\w.]+=`),
		value: regexp.MustCompile(`sourceValue|^\s*(export\s+)?[^\s:=#-][^\s:=]*\s*=` +
			`|(?i:passw(or)?d|token|client[_-]?secret|(api|access|private)[_-]?key)["']?\s*[:=]\s*[^\s{\[]`),
		harmless: regexp.MustCompile(`^[\s-]*(apiVersion|kind|name|namespace|behavior|op|path):[ \t]+[\w./-]*$|^[\s-]*[A-Za-z]+:\s*$`),
	}
})

// withholdSecrets blanks the lines that could hold a Secret's value.
func withholdSecrets(lines []string) {
	p := patterns()
	isSeparator := func(line string) bool { return strings.HasPrefix(line, "---") }
	startsSection := func(line string) bool { return !strings.HasPrefix(line, " ") && p.sectionStart.MatchString(line) }
	// The patterns are slow, and each needs one of these words.
	where := func(pattern *regexp.Regexp) func(string) bool {
		return func(line string) bool {
			return containsAny(strings.ToLower(line), "secret", "data", "gen") && pattern.MatchString(line)
		}
	}
	for _, document := range splitBefore(lines, isSeparator) {
		if slices.ContainsFunc(document, where(p.document)) || hasUnknownData(document) {
			blankValues(document)
			continue
		}
		ofConfigMap := slices.Contains(document, "kind: ConfigMapGenerator")
		for _, section := range splitBefore(document, startsSection) {
			if slices.ContainsFunc(section, where(p.section)) || !ofConfigMap && hasUnknownLiterals(section) {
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
